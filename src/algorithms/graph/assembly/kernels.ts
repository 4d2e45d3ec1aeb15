export * from './breadth-first';
export * from './k-core';
export * from './label-propagation';
export * from './labels';
export * from './page-rank';
export * from './stepping';
export * from './triangles';
export * from './union-find';
