import type { Block } from '../../core/driver/dataset.ts';
import type { Job, Planner, Procedure } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { mayFillBudget } from '../../core/driver/refusal.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { withPlainNumbers } from '../../data/columns/plain-numbers.ts';
import { withoutSource } from '../../data/columns/table-source.ts';
import type { Batch, Table } from '../../data/columns/types.ts';
import { indexIds, type IdSource } from '../../data/ids/id-index.ts';
import { shuffledColumns } from '../edges/columns.ts';
import { partitionEdges } from '../edges/shuffle.ts';
import { type LoweredGraph, type NamedColumn, type VertexSet } from '../graph.ts';
import { startsOf } from '../partitions/edge-partition.ts';
import { defaultPartitioning } from '../partitions/strategies.ts';
import { vertexRanges } from '../partitions/vertex-ranges.ts';
import { attributesOf, endsOf } from './edge-table.ts';
import { joinColumns, positionOf } from './join-vertices.ts';
import { checkGraphFits, checkTableFits } from './size-limit.ts';

export interface GraphTables {
  /** The columns `src` and `dst`, and any attributes. */
  edges: Table;
  /** The column `id`, and any attributes. An end of an edge need not be listed. */
  vertices?: Table;
  directed: boolean;
}

/** The vertices that `sources` name. */
export async function indexVertices(planner: Planner, sources: IdSource[]): Promise<[VertexSet, id: NamedColumn]> {
  const { type, index } = indexIds(planner, 'Index the vertex ids', sources);
  const { count } = await planner.summarize(index);
  const [batch] = planner.views({
    name: 'List the vertex ids',
    input: index,
    partitions: 1,
    view: ({ ids }): Batch => ({ rows: count, columns: [ids] }),
    retention: 'kept',
  });
  return [
    { idType: type, index, ranges: vertexRanges(count) },
    { name: 'id', type, batch, column: 0 },
  ];
}

async function countRows(procedure: Procedure, batches: readonly Block<Batch>[]): Promise<number[]> {
  return (await procedure.summarize(batches)).map(({ rows }) => rows);
}

const SAMPLE_FIRST =
  'A graph is built whole, even to be sampled. Turn the sample dial (--sample 0.01), or sample the table of edges ' +
  'first, as in Graph.fromEdges(edges.sample(0.01)).';

/** Lowers tables to a graph with the default partitioning. */
export async function buildGraph(job: Job, tables: GraphTables): Promise<LoweredGraph> {
  const { edges, vertices: vertexTable, directed } = tables;
  if (mayFillBudget(edges.partitions, job.memoryBudget)) job.adviseOnRefusal(SAMPLE_FIRST);
  checkTableFits(job, edges);
  const { table, src, dst, isOwn } = endsOf(job, edges);
  const sources = [src, dst].map((column) => ({ table, column }));
  if (vertexTable)
    sources.push({ table: vertexTable, column: positionOf(vertexTable, 'id', 'The table of vertices has') });
  const [vertices, id] = await indexVertices(job, sources);
  // The row counts are cached on their own, so that a later job can get them without recomputing the rows.
  const firstRows = startsOf(await job.summarize(job.procedure('Count the edges', countRows, table.partitions)));

  const attributes = attributesOf(job, edges);
  const edgeCount = firstRows[table.partitions.length];
  checkGraphFits(job, {
    edges: edgeCount,
    vertices: vertices.ranges.vertexCount,
    hasAttributes: attributes.length > 0,
  });
  const partitioning = defaultPartitioning(edgeCount);
  const partitions = partitionEdges(job, {
    vertices,
    partitioning,
    inputs: table.partitions.map((batch) => ({ batch, src, dst })),
    consumesInputs: isOwn,
    firstRows: attributes.length > 0 ? firstRows : undefined,
  });
  return {
    structure: { planner: job, directed, vertices, partitioning, partitions },
    vertexColumns: vertexTable ? [id, ...(await joinColumns(job, vertices, vertexTable)).columns] : [id],
    edgeColumns: shuffledColumns(job, attributes, { partitions, firstRows }),
  };
}

export const graphFromEdges = defineOperator(
  'Graph.fromEdges',
  async (job, inputs: Plan<Table>[], { directed }: { directed: boolean }) => {
    const [edges, vertices] = await Promise.all(
      inputs.map(async (input) => {
        const table = await job.lower(input);
        return withPlainNumbers(job, input.cached ? withoutSource(table) : table);
      }),
    );
    return buildGraph(job, { edges, vertices, directed });
  },
);
