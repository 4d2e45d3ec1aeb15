// Operators that keep every edge, and change its partition or its direction.
import type { Job } from '../../core/driver/job.ts';
import { reverseArcs } from '../edges/arcs.ts';
import { shuffledColumns } from '../edges/columns.ts';
import { degreesOf } from '../edges/degrees.ts';
import { partitionEdges } from '../edges/shuffle.ts';
import { defineGraphOperator, type LoweredGraph } from '../graph.ts';
import { startsOf } from '../partitions/edge-partition.ts';
import { strategyOf, type Partitioning, type StrategyName } from '../partitions/strategies.ts';
import { partitionSizes } from './tables.ts';

/** With `ascending`, edges are first reversed where needed to lead from the lesser id. */
export async function repartition(
  job: Job,
  graph: LoweredGraph,
  { partitioning, ascending }: { partitioning: Partitioning; ascending: boolean },
): Promise<LoweredGraph> {
  const { structure, edgeColumns } = graph;
  const firstRows = edgeColumns.length > 0 ? startsOf(await partitionSizes(job, structure)) : undefined;
  const partitions = partitionEdges(job, {
    vertices: structure.vertices,
    partitioning,
    inputs: structure.partitions.map((partition) => ({ partition, ascending })),
    firstRows,
    degrees: strategyOf(partitioning).needsDegrees && degreesOf(structure),
  });
  return {
    ...graph,
    structure: { ...structure, planner: job, partitioning, partitions },
    edgeColumns: firstRows ? shuffledColumns(job, edgeColumns, { partitions, firstRows }) : [],
  };
}

export const partitionBy = defineGraphOperator(
  'graph.partitionBy',
  (job, graph, { strategy, count }: { strategy: StrategyName; count: number | undefined }) => {
    const partitioning = { strategy, count: count ?? graph.structure.partitions.length };
    return repartition(job, graph, { partitioning, ascending: false });
  },
);

export const reverse = defineGraphOperator('graph.reverse', (job, graph, _options: undefined): LoweredGraph => {
  const { structure, edgeColumns } = graph;
  const { partitions, columns } = reverseArcs(job, { partitions: structure.partitions, columns: edgeColumns });
  return { ...graph, structure: { ...structure, planner: job, partitions }, edgeColumns: columns };
});

export const toUndirected = defineGraphOperator(
  'graph.toUndirected',
  (_job, graph, _options: undefined): LoweredGraph => ({
    ...graph,
    structure: { ...graph.structure, directed: false },
  }),
);
