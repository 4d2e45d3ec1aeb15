import type { Planner } from '../../core/driver/job.ts';
import { sumOf } from '../../data/columns/concat.ts';
import type { Field } from '../../data/columns/types.ts';
import { type LoweredGraph, type Structure, defineGraphOperator } from '../graph.ts';
import type { StrategyName } from '../partitions/strategies.ts';
import { fieldsIn } from './tables.ts';

export async function partitionSizes(planner: Planner, { partitions }: Structure): Promise<number[]> {
  return (await planner.summarize(partitions)).map(({ edges }) => edges);
}

export interface GraphStatistics {
  vertices: number;
  edges: number;
  directed: boolean;
  strategy: StrategyName;
  partitions: number;
  vertexColumns: Field[];
  edgeColumns: Field[];
}

export async function statisticsOf(planner: Planner, graph: LoweredGraph): Promise<GraphStatistics> {
  const { structure } = graph;
  return {
    vertices: structure.vertices.ranges.vertexCount,
    edges: sumOf(await partitionSizes(planner, structure)),
    directed: structure.directed,
    strategy: structure.partitioning.strategy,
    partitions: structure.partitions.length,
    vertexColumns: fieldsIn(graph.vertexColumns),
    edgeColumns: fieldsIn(graph.edgeColumns),
  };
}

export const describeGraph = defineGraphOperator('graph.describe', (job, graph, _options: undefined) =>
  statisticsOf(job, graph),
);
