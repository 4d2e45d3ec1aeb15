import { defineKernels, type Address } from '../core/memory/kernels.ts';
import code from './assembly/kernels.ts?wasm';

/** The functions of assembly/kernels.ts, which describes them. */
interface Kernels {
  fillMirrors(values: Address, vertices: Address, count: number, mirrors: Address): void;
  sumGroups(offsets: Address, targets: number, sources: Address, mirrors: Address, sums: Address): void;
  sumWeightedGroups(...groups: [...Parameters<Kernels['sumGroups']>, weights: Address]): void;
  addToMasters(vertices: Address, sums: Address, start: number, end: number, totals: Address): void;
  clearDoubles(array: Address, start: number, end: number): void;

  countBySource(sources: Address, edges: number, counts: Address): void;
  subtractSkipped(offsets: Address, targets: number, sources: Address, skipped: Address, counts: Address): void;
  placeBySource(...groups: [...Parameters<Kernels['subtractSkipped']>, placedTargets: Address, origins: Address]): void;
  appendGroups(first: number, last: number, ...partitionAndLists: Address[]): void;
  dropDuplicates(first: number, last: number, starts: Address, ends: Address, neighbors: Address, seen: Address): void;
}

export const graphKernels = defineKernels<Kernels>(code);
