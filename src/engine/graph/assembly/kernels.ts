export * from './lists';
export * from './sums';
