import { defineKernels, type Address } from '../../engine/core/memory/kernels.ts';
import code from './assembly/kernels.ts?wasm';

/** The exports of assembly/kernels.ts. They are documented, and their array parameters named, in that folder. */
interface Kernels {
  multiplyChanges(start: number, end: number, ...arrays: Address[]): void;
  blendIterates(start: number, end: number, ...arrays: Address[]): void;
  invertWeights(start: number, end: number, weights: Address): number;
  totalScore(start: number, end: number, scores: Address): number;
  scaleScores(start: number, end: number, total: number, ...arrays: Address[]): number;
  updateRanks(start: number, end: number, factor: number, reset: number, ...arrays: Address[]): void;
  plantRoots(first: number, last: number, parents: Address): void;
  copyParents(count: number, ...arrays: Address[]): void;
  uniteEnds(first: number, last: number, ...arrays: Address[]): void;
  labelByRoot(start: number, end: number, parents: Address, labels: Address): void;
  findLeastMembers(first: number, last: number, labels: Address, least: Address): void;
  nameGroups(first: number, last: number, width: number, ...arrays: Address[]): void;
  pushLevel(first: number, last: number, level: number, ...arrays: Address[]): void;
  pullLevel(first: number, last: number, level: number, ...arrays: Address[]): number;
  measureFrontier(first: number, last: number, level: number, ...arrays: Address[]): void;
  depthsToDistances(first: number, last: number, depths: Address, distances: Address): void;
  chooseNearest(first: number, last: number, threshold: number, ...arrays: Address[]): number;
  followChosen(first: number, last: number, ...arrays: Address[]): number;
  startPeeling(count: number, ...arrays: Address[]): void;
  queueLevel(k: number, listed: number, queued: number, ...arrays: Address[]): number;
  cutShares(from: number, queued: number, shareSize: number, maxShares: number, ...arrays: Address[]): number;
  findLiveNeighbors(from: number, to: number, ...arrays: Address[]): number;
  lowerDegrees(k: number, count: number, queued: number, ...arrays: Address[]): number;
  peel(k: number, from: number, to: number, queued: number, ...arrays: Address[]): number;
  extraScratchWords(): number;
  rankByDegree(vertexCount: number, ...arrays: Address[]): void;
  listAbove(first: number, last: number, vertexCount: number, packsHubs: boolean, ...arrays: Address[]): void;
  countTriangles(first: number, last: number, ...arrays: Address[]): number;
  addCounts(length: number, counts: Address, totals: Address): void;
  orderByVertex(first: number, last: number, ...arrays: Address[]): void;
  voteTableSlots(labels: number): number;
  vote(
    first: number,
    last: number,
    moved: number,
    turn: number,
    subRounds: number,
    allTouchedAt: number,
    ...arrays: Address[]
  ): number;
  applyMoves(count: number, turn: number, ...arrays: Address[]): void;
}

export const kernelsOf = defineKernels<Kernels>(code);
