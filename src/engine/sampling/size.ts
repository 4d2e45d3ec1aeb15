// Actions that load data and measure its size.
import { blocksIn, outlastsJobs } from '../core/driver/dataset.ts';
import { defineOperator } from '../core/driver/operator.ts';
import { defineTask } from '../core/executor/task.ts';
import { bytesIn } from '../core/memory/slice.ts';
import type { Plan } from '../core/plan/plan.ts';
import { sumOf } from '../data/columns/concat.ts';
import type { Batch, Table } from '../data/columns/types.ts';
import { defineGraphOperator } from '../graph/graph.ts';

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
