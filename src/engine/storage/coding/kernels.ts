import type { Heap } from '../../memory/heap.ts';
import { defineKernels } from '../../memory/kernels.ts';
import type { Slice } from '../../memory/slice.ts';
import code from '../assembly/kernels.ts?wasm';

export type Bytes = Slice<'u8'>;

interface Kernels {
  combineShards(
    this: void,
    tables: number,
    inputs: number,
    count: number,
    a: number,
    b: number,
    c: number,
    length: number,
  ): void;
  xxHash64(start: number, length: number): bigint;
}

export const kernelsOf = defineKernels<Kernels>(code);

export function checksumOf(heap: Heap, { offset, length }: Bytes): string {
  return BigInt.asUintN(64, kernelsOf(heap).xxHash64(offset, length)).toString(16).padStart(16, '0');
}
