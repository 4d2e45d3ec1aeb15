export * from './page-rank';
export * from './peel';
export * from './triangles';
export * from './union-find';
