import type { Slice } from '../../../engine/core/memory/slice.ts';

export interface SvdSettings {
  rank: number;
  maxIter: number;
  learningRate: number;
  regParam: number;
  seed: number;
}

/** Of all the users, or of all the items. */
export interface SideParameters {
  factors: Slice<'f32'>;
  biases: Slice<'f32'>;
}

export interface ItemParameters extends SideParameters {
  implied: Slice<'f32'>;
}
