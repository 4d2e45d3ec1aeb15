import { defineKernels, type Address } from '../../core/memory/kernels.ts';
import code from './assembly/states.ts?wasm';

type Sum = (rows: number, groups: number, ...arrays: Address[]) => void;
type Extreme = (rows: number, isMax: boolean, ...arrays: Address[]) => void;

export const stateKernels = defineKernels<{
  countValues(rows: number, ...arrays: Address[]): void;
  sumInts: Sum;
  sumFloats: Sum;
  sumDoubles: Sum;
  sumMagnitudes(rows: number, ...arrays: Address[]): number;
  sumLongs(rows: number, ...arrays: Address[]): boolean;
  extremeInts: Extreme;
  extremeLongs: Extreme;
  extremeDoubles: Extreme;
  addRowsToMoments(rows: number, ...arrays: Address[]): void;
}>(code);
