import type { Block } from '../../core/driver/dataset.ts';
import type { Planner } from '../../core/driver/job.ts';
import { defineTask } from '../../core/executor/task.ts';
import { concatColumns } from '../../data/columns/concat.ts';
import { gather } from '../../data/columns/gather.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import { columnAt, edgeColumn, type ColumnAt, type EdgeColumn } from '../graph.ts';
import { countsToStarts, type EdgePartition } from '../partitions/edge-partition.ts';

interface ShuffledColumn {
  type: DataType;
  parts: ColumnAt<Batch>[];
  firstRows: number[];
}

function inputContaining(firstRows: Int32Array, inputs: number, row: number): number {
  let low = 0;
  for (let high = inputs - 1; low < high;) {
    const middle = (low + high + 1) >> 1;
    if (firstRows[middle] <= row) low = middle;
    else high = middle - 1;
  }
  return low;
}

const collectColumn = defineTask('graph.collectColumn', (task, input: ShuffledColumn, own: EdgePartition): Batch => {
  const { type, parts } = input;
  const firstRows = Int32Array.from(input.firstRows);
  const origins = task.heap.view(own.origins!);
  const [positions] = allocateArray(task, 'i32', own.edges);
  const [rows] = allocateArray(task, 'i32', own.edges);
  const cuts = new Int32Array(parts.length + 1);
  for (let edge = 0; edge < own.edges; edge++) {
    positions[edge] = inputContaining(firstRows, parts.length, origins[edge]);
    cuts[positions[edge] + 1]++;
  }
  countsToStarts(cuts);
  for (let edge = 0; edge < own.edges; edge++) {
    const inputIndex = positions[edge];
    positions[edge] = cuts[inputIndex + 1]++;
    rows[positions[edge]] = origins[edge] - firstRows[inputIndex];
  }
  const shares = parts.map((part, i) => gather(task, columnAt(part), rows.subarray(cuts[i], cuts[i + 1])));
  const lengths = parts.map((_, i) => cuts[i + 1] - cuts[i]);
  task.rows = own.edges;
  return { rows: own.edges, columns: [gather(task, concatColumns(task, type, shares, lengths), positions)] };
});

/** The columns of edges that were shuffled into `partitions`. Each is made only once something reads it. */
export function shuffledColumns(
  planner: Planner,
  columns: readonly EdgeColumn[],
  { partitions, firstRows }: { partitions: readonly Block<EdgePartition>[]; firstRows: number[] },
): EdgeColumn[] {
  return columns.map(({ name, type, parts }) => {
    const { blocks } = planner.dataset({
      name: `Place the edge column ${name}`,
      task: collectColumn,
      shared: { type, parts, firstRows },
      partitions,
      retention: 'kept',
    });
    return edgeColumn({ name, type }, blocks);
  });
}

const reorderColumn = defineTask(
  'graph.reorderColumn',
  (task, _shared: undefined, { partition, values }: { partition: EdgePartition; values: ColumnAt<Batch> }): Batch => {
    task.rows = partition.edges;
    return { rows: partition.edges, columns: [gather(task, columnAt(values), task.heap.view(partition.origins!))] };
  },
);

/** The columns of edges that were reordered or filtered, each within its partition. */
export function reorderedColumns(
  planner: Planner,
  columns: readonly EdgeColumn[],
  partitions: readonly Block<EdgePartition>[],
): EdgeColumn[] {
  return columns.map((column) => {
    const { blocks } = planner.dataset({
      name: `Reorder the edge column ${column.name}`,
      task: reorderColumn,
      shared: undefined,
      partitions: partitions.map((partition, p) => ({ partition, values: column.parts[p] })),
      retention: 'kept',
    });
    return edgeColumn(column, blocks);
  });
}
