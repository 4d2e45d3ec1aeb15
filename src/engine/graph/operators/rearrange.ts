// Operators that keep every edge, and change where it lies or which way it leads.
import type { Job } from '../../core/driver/job.ts';
import type { LoweredGraph } from '../graph.ts';
import { defineGraphOperator } from '../operator.ts';
import { partitionSizes } from '../statistics.ts';
import { turned } from '../partitions/arcs.ts';
import { degreesOf } from '../partitions/degrees.ts';
import { shuffledColumns } from '../partitions/edge-columns.ts';
import { partitionEdges, startsOf } from '../partitions/partition-edges.ts';
import { strategyOf, type Partitioning, type StrategyName } from '../partitions/strategies.ts';

/** With `ascending`, each edge is first turned so that it leads from its lesser id. */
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
    pieces: structure.partitions.map((partition) => ({ partition, ascending })),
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
  const { partitions, columns } = turned(job, { partitions: structure.partitions, columns: edgeColumns });
  return { ...graph, structure: { ...structure, planner: job, partitions }, edgeColumns: columns };
});

export const toUndirected = defineGraphOperator(
  'graph.toUndirected',
  (_job, graph, _options: undefined): LoweredGraph => ({
    ...graph,
    structure: { ...graph.structure, directed: false },
  }),
);
