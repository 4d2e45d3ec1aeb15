import type { Slice } from '../../../engine/memory/slice.ts';

export interface SvdSettings {
  rank: number;
  maxIter: number;
  learningRate: number;
  regParam: number;
  seed: number;
}

export interface Parameters {
  factors: Slice<'f32'>;
  biases: Slice<'f32'>;
}

export interface ItemParameters extends Parameters {
  implied: Slice<'f32'>;
}
