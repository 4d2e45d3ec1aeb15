// The step that PageRank and HITS repeat: each vertex adds up a value from every arc that points at it.
import { allocateZeros } from '../columns/scratch.ts';
import type { Batch } from '../columns/types.ts';
import type { Lazy } from '../driver/dataset.ts';
import type { Procedure } from '../driver/job.ts';
import { defineTask } from '../executor/task.ts';
import type { Heap } from '../memory/heap.ts';
import type { Slice } from '../memory/slice.ts';
import type { ColumnAt } from './graph.ts';
import type { Arcs } from './storage/arcs.ts';
import type { EdgePartition, Mirrors } from './storage/edge-partition.ts';
import { boundsOf, type VertexRanges } from './storage/vertex-ranges.ts';
import { viewWeights } from './storage/weights.ts';

/** One partition's share of a sum for each of its mirrors. */
export interface PartialSums {
  mirrors: Mirrors;
  sums: Slice<'f64'>;
}

interface WeightedPartition {
  partition: EdgePartition;
  weights: ColumnAt<Batch> | undefined;
}

interface SumBuffers {
  mirrorValues: Slice<'f64'>;
  sums: Slice<'f64'>;
}

function fillMirrors(values: Float64Array, vertices: Int32Array, mirrors: Float64Array): void {
  for (let s = 0; s < vertices.length; s++) mirrors[s] = values[vertices[s]];
}

function sumGroups(offsets: Int32Array, sources: Int32Array, mirrors: Float64Array, sums: Float64Array): void {
  let edge = 0;
  for (let t = 0; t < sums.length; t++) {
    const end = offsets[t + 1];
    let sum = 0;
    // Four at a time, so that a hub's additions do not each wait for the one before.
    for (; edge + 3 < end; edge += 4) {
      sum +=
        mirrors[sources[edge]] + mirrors[sources[edge + 1]] + (mirrors[sources[edge + 2]] + mirrors[sources[edge + 3]]);
    }
    for (; edge < end; edge++) sum += mirrors[sources[edge]];
    sums[t] = sum;
  }
}

function sumWeightedGroups(
  offsets: Int32Array,
  sources: Int32Array,
  weights: Float64Array,
  mirrors: Float64Array,
  sums: Float64Array,
): void {
  for (let t = 0; t < sums.length; t++) {
    let sum = 0;
    for (let edge = offsets[t], end = offsets[t + 1]; edge < end; edge++) sum += weights[edge] * mirrors[sources[edge]];
    sums[t] = sum;
  }
}

const sumPartition = defineTask(
  'graph.sum',
  (task, values: Slice<'f64'>, own: WeightedPartition & SumBuffers): void => {
    const { heap } = task;
    const { partition, weights } = own;
    const [offsets, sources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
    const mirrors = heap.view(own.mirrorValues);
    fillMirrors(heap.view(values), heap.view(partition.sources.vertices), mirrors);
    if (weights) sumWeightedGroups(offsets, sources, viewWeights(heap, weights), mirrors, heap.view(own.sums));
    else sumGroups(offsets, sources, mirrors, heap.view(own.sums));
    task.rows = partition.edges;
  },
);

function withWeights({ partitions, columns: [weights] }: Arcs): Lazy<WeightedPartition>[] {
  return partitions.map((partition, p) => ({ partition, weights: weights?.parts[p] }));
}

export interface EdgeSummer {
  /** Runs the stage that fills `partials` from a value for each vertex. */
  sum(stageName: string, values: Slice<'f64'>): Promise<void>;
  /** For the vertex stage that follows, to give to `mergePartials`. */
  partials: PartialSums[];
}

/** Allocates the buffers for summing along `arcs`, whose first column, if any, is their weight. */
export async function edgeSummer(procedure: Procedure, arcs: Arcs): Promise<EdgeSummer> {
  const held = await procedure.hold(arcs.partitions);
  const partitions = arcs.partitions.map((partition, p) => ({
    partition,
    weights: arcs.columns.at(0)?.parts[p],
    mirrorValues: procedure.allocate('f64', held[p].sources.vertices.length),
    sums: procedure.allocate('f64', held[p].targets.vertices.length),
  }));
  return {
    async sum(name, values) {
      await procedure.stage({ name, task: sumPartition, shared: values, partitions });
    },
    partials: partitions.map(({ sums }, p) => ({ mirrors: held[p].targets, sums })),
  };
}

function addPartial(vertices: Int32Array, sums: Float64Array, start: number, end: number, totals: Float64Array): void {
  for (let local = start; local < end; local++) totals[vertices[local]] += sums[local];
}

/** Sets `totals[v]` for the vertices of one range. Sums depend on order, so it is always that of the partitions. */
export function mergePartials(
  heap: Heap,
  partials: readonly PartialSums[],
  { ranges, range }: { ranges: VertexRanges; range: number },
  totals: Float64Array,
): void {
  totals.fill(0, ...boundsOf(ranges, range));
  for (const { mirrors, sums } of partials) {
    const cuts = heap.view(mirrors.cuts);
    addPartial(heap.view(mirrors.vertices), heap.view(sums), cuts[range], cuts[range + 1], totals);
  }
}

const weighSources = defineTask(
  'graph.weighSources',
  (task, _shared: undefined, own: WeightedPartition): PartialSums => {
    const { partition } = own;
    const sources = task.heap.view(partition.localSources);
    const weights = own.weights && viewWeights(task.heap, own.weights);
    const [totals, sums] = allocateZeros(task, 'f64', partition.sources.vertices.length);
    for (let edge = 0; edge < sources.length; edge++) totals[sources[edge]] += weights ? weights[edge] : 1;
    task.rows = partition.edges;
    return { mirrors: partition.sources, sums };
  },
);

/** The weight of the arcs that leave each vertex, or their number if they have no weight. */
export function sumOutWeights(procedure: Procedure, arcs: Arcs): Promise<PartialSums[]> {
  return procedure.stage({
    name: 'Count out-edges',
    task: weighSources,
    shared: undefined,
    partitions: withWeights(arcs),
  });
}
