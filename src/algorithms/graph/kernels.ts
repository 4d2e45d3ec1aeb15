import { defineKernels, type Address } from '../../engine/core/memory/kernels.ts';
import code from './assembly/kernels.ts?wasm';

/** The exports of assembly/kernels.ts. They are documented, and their array parameters named, in that folder. */
interface Kernels {
  updateRankRange(
    start: number,
    end: number,
    damping: number,
    evenReset: number,
    source: number,
    sourceReset: number,
    ...arrays: Address[]
  ): void;
  uniteEnds(sourceCount: number, targetCount: number, ...arrays: Address[]): void;
  labelByRoot(start: number, end: number, parents: Address, labels: Address): void;
  peel(k: number, from: number, to: number, queued: number, ...arrays: Address[]): number;
  extraScratchWords(): number;
  listAbove(first: number, last: number, packsHubs: boolean, ...arrays: Address[]): void;
  countTrianglesAt(corner: number, ...arrays: Address[]): void;
}

export const kernelsOf = defineKernels<Kernels>(code);
