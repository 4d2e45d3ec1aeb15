import { defineKernels, type Address } from '../../engine/core/memory/kernels.ts';
import code from './assembly/kernels.ts?wasm';

/** The functions of assembly/kernels.ts, which describes them and names their arrays. */
interface Kernels {
  settleRanks(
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
  closeTriangles(corner: number, ...arrays: Address[]): void;
}

export const kernelsOf = defineKernels<Kernels>(code);
