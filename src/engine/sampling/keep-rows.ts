import { defineTask, type TaskContext } from '../core/executor/task.ts';
import { gather } from '../data/columns/gather.ts';
import { trimDictionaries } from '../data/columns/trim-dictionaries.ts';
import type { Batch } from '../data/columns/types.ts';
import type { IdIndex } from '../data/ids/id-index.ts';
import { lookUpIds } from '../data/ids/lookup.ts';
import type { Flags } from '../graph/operators/induced-subgraph.ts';
import { newInts } from '../sql/vectors/workspace.ts';

export function rowsWhere(task: TaskContext, { rows, columns }: Batch, isChosen: (row: number) => unknown): Batch {
  const positions = newInts(task, rows);
  let count = 0;
  for (let row = 0; row < rows; row++) if (isChosen(row)) positions[count++] = row;
  task.rows = rows;
  const chosen = columns.map((column) => gather(task, column, positions.subarray(0, count)));
  return trimDictionaries(task, { rows: count, columns: chosen });
}

interface VertexFilter {
  index: IdIndex;
  columns: number[];
  /** Absent to choose every vertex of the index. */
  chosen: Flags | undefined;
}

/** Keeps the rows in which all of `columns` name chosen vertices. */
export const keepRowsOfVertices = defineTask(
  'sample.rowsOfVertices',
  (task, { index, columns, chosen }: VertexFilter, batch: Batch): Batch => {
    const flags = chosen && task.heap.view(chosen);
    const ends = columns.map((column) => task.heap.view(lookUpIds(task, index, batch.columns[column])));
    return rowsWhere(task, batch, (row) =>
      ends.every((vertices) => vertices[row] >= 0 && flags?.[vertices[row]] !== 0),
    );
  },
);
