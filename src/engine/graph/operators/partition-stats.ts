// Statistics that compare the graph's vertex cut with an edge cut of it. In the edge cut a vertex has one home, and a
// copy in the home of each neighbour. Those are noted as bits, so the edges are read where they lie and never listed.
import type { Block } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import { allocateArray, allocateZeros } from '../../data/columns/scratch.ts';
import { countBits } from '../../data/ids/ranked-set.ts';
import { placementKeys } from '../edges/placement-keys.ts';
import { defineGraphOperator } from '../graph.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import type { StrategyName } from '../partitions/strategies.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';

/** What the vertex cut costs. */
export interface PartitionStats {
  strategy: StrategyName;
  edgesPerPartition: number[];
  /** How many vertices each partition has a copy of. */
  mirrorsPerPartition: number[];
  /** The mean number of partitions that hold a copy of a vertex, among the vertices that have an edge. */
  replicationFactor: number;
  /** The other way to cut: each vertex in one partition, by a hash of its id, with all of its edges. */
  edgeCut: {
    /** Edges whose ends are in two partitions, and which both must store. */
    cutEdges: number;
    edgesPerPartition: number[];
    /** Counting the ghost copy that a partition needs of each neighbour elsewhere. */
    replicationFactor: number;
  };
}

/** More homes than this take several passes, so that a vertex never needs more than 16 bytes. */
const HOMES_PER_PASS = 128;

interface EdgeCut {
  ranges: VertexRanges;
  /** Each vertex's partition, of `homeCount`. */
  homes: Slice<'i32'>;
  homeCount: number;
  /** For each vertex, `words` words with a bit for each home from `firstHome` on that has a copy of it. */
  copies: Slice<'i32'>;
  words: number;
  firstHome: number;
}

function homesOf(task: TaskContext, cut: EdgeCut, vertices: Int32Array): Uint16Array {
  const homes = task.heap.view(cut.homes);
  const [mirrored] = allocateArray(task, 'u16', vertices.length);
  for (let local = 0; local < vertices.length; local++) mirrored[local] = homes[vertices[local]];
  return mirrored;
}

/** The size of the union of two ascending lists. */
function countDistinct(sources: Int32Array, targets: Int32Array): number {
  let shared = 0;
  for (let s = 0, t = 0; s < sources.length && t < targets.length;) {
    const difference = sources[s] - targets[t];
    shared += +(difference === 0);
    s += +(difference <= 0);
    t += +(difference >= 0);
  }
  return sources.length + targets.length - shared;
}

/** Notes in `copies`, which has the cut's words for each mirror, that a home has a copy of one. */
function addCopy({ words, firstHome }: EdgeCut, copies: Int32Array, mirror: number, home: number): void {
  const word = (home - firstHome) >> 5;
  if (word >= 0 && word < words) copies[mirror * words + word] |= 1 << home;
}

/** Adds the mirrors' bits to their vertices', each with that of its own home. */
function mergeCopies(task: TaskContext, cut: EdgeCut, vertices: Int32Array, homes: Uint16Array, own: Int32Array): void {
  const { words } = cut;
  const all = task.heap.view(cut.copies);
  for (let mirror = 0; mirror < vertices.length; mirror++) {
    addCopy(cut, own, mirror, homes[mirror]);
    for (let word = 0, at = vertices[mirror] * words; word < words; word++, at++) {
      const bits = own[mirror * words + word];
      if (bits & ~all[at]) Atomics.or(all, at, bits);
    }
  }
}

const measurePartition = defineTask('graph.measureCuts', (task, cut: EdgeCut, partition: EdgePartition) => {
  const { heap } = task;
  const [offsets, localSources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
  const [sources, targets] = [heap.view(partition.sources.vertices), heap.view(partition.targets.vertices)];
  const [sourceHomes, targetHomes] = [homesOf(task, cut, sources), homesOf(task, cut, targets)];
  const [sourceCopies] = allocateZeros(task, 'i32', sources.length * cut.words);
  const [targetCopies] = allocateZeros(task, 'i32', targets.length * cut.words);
  const stored = new Int32Array(cut.homeCount);
  for (let t = 0; t < targets.length; t++) {
    const home = targetHomes[t];
    stored[home] += offsets[t + 1] - offsets[t];
    for (let edge = offsets[t], end = offsets[t + 1]; edge < end; edge++) {
      const s = localSources[edge];
      const sourceHome = sourceHomes[s];
      stored[sourceHome] += +(sourceHome !== home);
      addCopy(cut, sourceCopies, s, home);
      addCopy(cut, targetCopies, t, sourceHome);
    }
  }
  task.checkCancelled();
  mergeCopies(task, cut, sources, sourceHomes, sourceCopies);
  mergeCopies(task, cut, targets, targetHomes, targetCopies);
  task.rows = partition.edges;
  return { edges: partition.edges, mirrors: countDistinct(sources, targets), stored: [...stored] };
});

/** Only a vertex that has an edge has a bit for its own home. */
const countCopies = defineTask('graph.countCopies', (task, { ranges, words, firstHome, ...cut }: EdgeCut) => {
  const [start, end] = boundsOf(ranges, task.partition);
  const [homes, bits] = [task.heap.view(cut.homes), task.heap.view(cut.copies)];
  const totals = { connected: 0, copies: 0 };
  for (let at = start * words; at < end * words; at++) totals.copies += countBits(bits[at]);
  for (let v = start; v < end; v++) {
    const word = (homes[v] - firstHome) >> 5;
    if (word >= 0 && word < words) totals.connected += (bits[v * words + word] >> homes[v]) & 1;
  }
  task.rows = end - start;
  return totals;
});

interface Cuts {
  ranges: VertexRanges;
  partitions: readonly Block<EdgePartition>[];
  homes: Block<Slice<'i32'>>;
}

async function measureCuts(procedure: Procedure, cuts: Cuts): Promise<Omit<PartitionStats, 'strategy'>> {
  const { ranges, partitions, homes } = cuts;
  const homeCount = partitions.length;
  const words = Math.ceil(Math.min(homeCount, HOMES_PER_PASS) / 32);
  async function runPass(firstHome: number) {
    const copies = await procedure.zeros('i32', ranges.vertexCount * words);
    const shared = { ranges, homes, homeCount, copies, words, firstHome };
    const measured = await procedure.stage({ name: 'Measure the cuts', task: measurePartition, shared, partitions });
    const counted = await procedure.stage({
      name: 'Count the copies',
      task: countCopies,
      shared,
      partitions: ranges.count,
    });
    procedure.free(copies);
    return { measured, counted };
  }
  const { measured, counted } = await runPass(0);
  for (let home = HOMES_PER_PASS; home < homeCount; home += HOMES_PER_PASS)
    counted.push(...(await runPass(home)).counted);

  const connected = Math.max(1, sumOf(counted.map((range) => range.connected)));
  const edgesPerPartition = measured.map(({ edges }) => edges);
  const mirrorsPerPartition = measured.map(({ mirrors }) => mirrors);
  const storedPerHome = partitions.map((_, home) => sumOf(measured.map(({ stored }) => stored[home])));
  return {
    edgesPerPartition,
    mirrorsPerPartition,
    replicationFactor: sumOf(mirrorsPerPartition) / connected,
    edgeCut: {
      cutEdges: sumOf(storedPerHome) - sumOf(edgesPerPartition),
      edgesPerPartition: storedPerHome,
      replicationFactor: sumOf(counted.map(({ copies }) => copies)) / connected,
    },
  };
}

export const partitionStats = defineGraphOperator(
  'partitionStats',
  async (job, { structure }, _options: undefined): Promise<PartitionStats> => {
    const { partitions, vertices, partitioning } = structure;
    const homes = placementKeys(job, vertices, { strategy: 'EdgePartition1D', count: partitions.length });
    const stats = job.procedure('Partition statistics', measureCuts, { ranges: vertices.ranges, partitions, homes });
    return { strategy: partitioning.strategy, ...(await job.summarize(stats)) };
  },
);
