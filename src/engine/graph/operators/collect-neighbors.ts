import { defineTask } from '../../core/executor/task.ts';
import { arrayOf } from '../../data/columns/data-types.ts';
import { gather, sliceColumn } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch, Column, DataType, Table } from '../../data/columns/types.ts';
import { adjacencyOf, viewAdjacency, type Adjacency } from '../edges/adjacency.ts';
import type { Direction } from '../edges/arcs.ts';
import { columnAt, defineGraphOperator, type ColumnAt } from '../graph.ts';
import { boundsOf, type VertexRanges } from '../partitions/vertex-ranges.ts';
import { fieldsIn } from './tables.ts';

interface CollectInput {
  ranges: VertexRanges;
  adjacency: Adjacency;
  columns: readonly ColumnAt<Batch>[];
  idsOnly: boolean;
}

const collectRange = defineTask('graph.collectNeighbors', (task, input: CollectInput): Batch => {
  const [first, last] = boundsOf(input.ranges, task.partition);
  const { starts, ends, neighbors } = viewAdjacency(task.heap, input.adjacency);
  const [bounds, offsets] = allocateArray(task, 'i32', last - first + 1);
  bounds[0] = 0;
  for (let v = first; v < last; v++) bounds[v - first + 1] = bounds[v - first] + ends[v] - starts[v];
  const [sorted] = allocateArray(task, 'i32', bounds[last - first]);
  for (let v = first; v < last; v++) {
    // In order of id, so that the answer does not depend on the partitioning.
    sorted.set(neighbors.slice(starts[v], ends[v]).sort(), bounds[v - first]);
  }
  const fields = input.columns.map((column) => gather(task, columnAt(column), sorted));
  const elements: Column = input.idsOnly ? fields[0] : { encoding: 'struct', fields };
  task.rows = last - first;
  const ids = sliceColumn(columnAt(input.columns[0]), first, last);
  return { rows: task.rows, columns: [ids, { encoding: 'list', offsets, elements }] };
});

export const collectNeighbors = defineGraphOperator(
  'graph.collectNeighbors',
  (job, { structure, vertexColumns }, { direction, idsOnly }: { direction: Direction; idsOnly: boolean }): Table => {
    const { ranges, idType } = structure.vertices;
    const columns = idsOnly ? vertexColumns.slice(0, 1) : vertexColumns;
    const shared = { ranges, adjacency: adjacencyOf(structure, direction), columns, idsOnly };
    const { blocks } = job.dataset({
      name: 'Collect neighbours',
      task: collectRange,
      shared,
      partitions: ranges.count,
    });
    const element: DataType = idsOnly ? idType : { kind: 'struct', fields: fieldsIn(columns) };
    return {
      schema: [
        { name: 'id', type: idType },
        { name: 'neighbors', type: arrayOf(element) },
      ],
      partitions: blocks,
    };
  },
);
