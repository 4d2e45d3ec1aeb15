// Reads the columns of the edges between one vertex and some of its neighbours.
import { defineTask } from '../../core/executor/task.ts';
import { allocateCopy } from '../../core/memory/heap.ts';
import { gather } from '../../data/columns/gather.ts';
import type { Batch } from '../../data/columns/types.ts';
import { columnAt, defineGraphOperator, partsOf, type NamedColumn } from '../graph.ts';
import { findVertices } from '../operators/find-vertices.ts';
import { fieldsIn } from '../operators/tables.ts';
import { viewEdgeEnds, type EdgePartition } from '../partitions/edge-partition.ts';

const MAX_COLUMNS = 8;

/** All the edges that lead one way between the vertex and a neighbour. */
export interface Bundle {
  /** A position among the neighbours that were asked about. */
  neighbor: number;
  isOutgoing: boolean;
  count: number;
}

interface Ends {
  center: number;
  neighbors: number[];
}

/** A row for the first edge of each bundle. No bundle spans two partitions. */
const findBundles = defineTask(
  'graph.view.bundles',
  (task, { center, neighbors }: Ends, own: { partition: EdgePartition; columns: NamedColumn<Batch>[] }) => {
    const [sources, targets] = viewEdgeEnds(task, own.partition);
    const found = new Map<string, Bundle>();
    const positions = new Map(neighbors.map((vertex, position) => [vertex, position]));
    const firstEdges: number[] = [];
    for (let edge = 0; edge < own.partition.edges; edge++) {
      const isOutgoing = sources[edge] === center;
      if (!isOutgoing && targets[edge] !== center) continue;
      const neighbor = positions.get(isOutgoing ? targets[edge] : sources[edge]);
      if (neighbor === undefined) continue;
      const key = `${neighbor} ${isOutgoing}`;
      const count = (found.get(key)?.count ?? 0) + 1;
      if (count === 1) firstEdges.push(edge);
      found.set(key, { neighbor, isOutgoing, count });
    }
    const rows = task.heap.view(allocateCopy(task, 'i32', firstEdges));
    task.rows = own.partition.edges;
    const columns = own.columns.map((column) => gather(task, columnAt(column), rows));
    return { rows: rows.length, columns, bundles: [...found.values()] };
  },
);

export const edgesAround = defineGraphOperator(
  'graph.edgesAround',
  async (job, graph, options: { around: string; neighbors: string[] }) => {
    const [center, ...neighbors] = await findVertices(job, graph, [options.around, ...options.neighbors], 'The id');
    const columns = graph.edgeColumns.slice(0, MAX_COLUMNS);
    const { blocks } = job.dataset({
      name: 'Read the edges of a vertex',
      task: findBundles,
      shared: { center, neighbors },
      partitions: graph.structure.partitions.map((partition, p) => ({ partition, columns: partsOf(columns, p) })),
    });
    return { parts: blocks, fields: fieldsIn(columns) };
  },
);
