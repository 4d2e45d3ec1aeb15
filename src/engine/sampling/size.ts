// Actions that load data and measure its size.
import { blocksIn, outlastsJobs } from '../core/driver/dataset.ts';
import { defineOperator } from '../core/driver/operator.ts';
import { defineTask } from '../core/executor/task.ts';
import { bytesIn } from '../core/memory/slice.ts';
import type { Plan } from '../core/plan/plan.ts';
import { sumOf } from '../data/columns/concat.ts';
import { allocateZeros } from '../data/columns/scratch.ts';
import type { Batch, Table } from '../data/columns/types.ts';
import { defineGraphOperator } from '../graph/graph.ts';
import type { EdgePartition } from '../graph/partitions/edge-partition.ts';

export interface DataSize {
  /** Rows, records or edges. */
  rows: number;
  vertices?: number;
  /** The distinct items of ratings. */
  items?: number;
  /** The sum of the squares of a graph's degrees: about the pairs of edges that meet. */
  pairs?: number;
  /** The copies of vertices that the partitions hold. */
  mirrors?: number;
  bytes: number;
  /** Whether the data stays in memory, so that later jobs do not recompute it. */
  isKept: boolean;
}

const measureBatch = defineTask('sample.measure', (task, _: undefined, batch: Batch) => ({
  rows: (task.rows = batch.rows),
  bytes: bytesIn(batch),
}));

export const measureTable = defineOperator(
  'sample.measureTable',
  async (job, [input]: [Plan<Table>], _options: null): Promise<DataSize> => {
    const { partitions } = await job.lower(input);
    const sizes = await job.summarize(
      job.dataset({ name: 'Measure', task: measureBatch, shared: undefined, partitions }),
    );
    return {
      rows: sumOf(sizes.map(({ rows }) => rows)),
      bytes: sumOf(sizes.map(({ bytes }) => bytes)),
      isKept: input.cached || partitions.every(({ dataset }) => outlastsJobs(dataset.retention)),
    };
  },
);

export const measureGraph = defineGraphOperator(
  'sample.measureGraph',
  async (job, { structure, vertexColumns, edgeColumns }, _options: null): Promise<DataSize> => {
    const columns = [...new Set(blocksIn([vertexColumns.slice(1), edgeColumns]))];
    const [partitions, ...rest] = await job.summarize([
      structure.partitions,
      structure.vertices.index,
      columns,
    ] as const);
    return {
      rows: sumOf(partitions.map(({ edges }) => edges)),
      vertices: structure.vertices.ranges.vertexCount,
      mirrors: sumOf(partitions.map(({ sources, targets }) => sources.vertices.length + targets.vertices.length)),
      bytes: bytesIn([partitions, rest]),
      isKept: true,
    };
  },
);

const sumSquaredDegrees = defineTask(
  'sample.squareDegrees',
  (task, { vertexCount, partitions }: { vertexCount: number; partitions: readonly EdgePartition[] }) => {
    const { heap } = task;
    const [degrees] = allocateZeros(task, 'i32', vertexCount);
    for (const partition of partitions) {
      task.checkCancelled();
      const [sources, targets] = [heap.view(partition.sources.vertices), heap.view(partition.targets.vertices)];
      const [offsets, localSources] = [heap.view(partition.offsets), heap.view(partition.localSources)];
      for (let t = 0; t < targets.length; t++) degrees[targets[t]] += offsets[t + 1] - offsets[t];
      for (let edge = 0; edge < partition.edges; edge++) degrees[sources[localSources[edge]]]++;
      task.rows += partition.edges;
    }
    return degrees.reduce((total, degree) => total + degree * degree, 0);
  },
);

/** Gives `DataSize.pairs`. It does without the graph's kept degrees, since a job that is timed next must pay for those. */
export const countPairs = defineGraphOperator('sample.countPairs', (job, { structure }, _options: null) => {
  const shared = { vertexCount: structure.vertices.ranges.vertexCount, partitions: structure.partitions };
  return job.dataset({ name: 'Count pairs of edges', task: sumSquaredDegrees, shared, partitions: 1 }).blocks[0];
});
