export { combineShards } from './combine';
export { xxHash64 } from './xx-hash';
