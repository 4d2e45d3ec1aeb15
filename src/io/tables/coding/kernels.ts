import type { Heap } from '../../../engine/core/memory/heap.ts';
import { defineKernels, type Address } from '../../../engine/core/memory/kernels.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import code from './assembly/kernels.ts?wasm';

export type Bytes = Slice<'u8'>;

/** The functions of assembly/kernels.ts, which describes them. */
interface Kernels {
  combineShards(tables: Address, inputs: Address, inputCount: number, ...outputsAndLength: number[]): void;
  xxHash64(start: Address, length: number): bigint;
}

export const kernelsOf = defineKernels<Kernels>(code);

export function checksumOf(heap: Heap, { offset, length }: Bytes): string {
  return BigInt.asUintN(64, kernelsOf(heap).xxHash64(offset, length)).toString(16).padStart(16, '0');
}
