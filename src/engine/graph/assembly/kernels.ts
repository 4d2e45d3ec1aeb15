export * from './adjacency';
export * from './lists';
export * from './sums';
