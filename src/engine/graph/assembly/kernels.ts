export * from './adjacency';
export * from './lists';
export * from './messages';
export * from './sums';
