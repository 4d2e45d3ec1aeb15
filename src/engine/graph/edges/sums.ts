// The step that PageRank and HITS repeat: each vertex adds up a value from every arc that points at it.
import type { Lazy } from '../../core/driver/dataset.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { Slice } from '../../core/memory/slice.ts';
import { allocateZeros } from '../../data/columns/scratch.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { ColumnAt } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import type { EdgePartition, Mirrors } from '../partitions/edge-partition.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import type { Arcs } from './arcs.ts';
import { viewWeights } from './weights.ts';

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

const sumPartition = defineTask(
  'graph.sum',
  (task, values: Slice<'f64'>, { partition, weights, mirrorValues, sums }: WeightedPartition & SumBuffers): void => {
    const kernels = graphKernels(task.heap);
    const { offsets, localSources, sources } = partition;
    kernels.fillMirrors(values.offset, sources.vertices.offset, mirrorValues.length, mirrorValues.offset);
    const groups = [offsets.offset, sums.length, localSources.offset, mirrorValues.offset, sums.offset] as const;
    if (weights) kernels.sumWeightedGroups(...groups, viewWeights(task.heap, weights).byteOffset);
    else kernels.sumGroups(...groups);
    task.rows = partition.edges;
  },
);

function withWeights({ partitions, columns: [weights] }: Arcs): Lazy<WeightedPartition>[] {
  return partitions.map((partition, p) => ({ partition, weights: weights?.parts[p] }));
}

interface EdgeSummer {
  /** Runs the stage that fills `partials` from a value for each vertex. */
  sum(stageName: string, values: Slice<'f64'>): Promise<void>;
  /** The partitions' partial sums, which the next vertex stage passes to `mergePartials`. */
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

/** Sets `totals[v]` for one vertex range. Floating-point sums depend on order, so they merge in partition order. */
export function mergePartials(
  heap: Heap,
  partials: readonly PartialSums[],
  { ranges, range }: { ranges: VertexRanges; range: number },
  totals: Slice<'f64'>,
): void {
  const kernels = graphKernels(heap);
  kernels.clearDoubles(totals.offset, ...boundsOf(ranges, range));
  for (const { mirrors, sums } of partials) {
    const cuts = heap.view(mirrors.cuts);
    kernels.addToMasters(mirrors.vertices.offset, sums.offset, cuts[range], cuts[range + 1], totals.offset);
  }
}

const sumBySource = defineTask(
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
    task: sumBySource,
    shared: undefined,
    partitions: withWeights(arcs),
  });
}
