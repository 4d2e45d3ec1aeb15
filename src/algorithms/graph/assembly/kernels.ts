export * from './k-core';
export * from './labels';
export * from './page-rank';
export * from './triangles';
export * from './union-find';
