import type { Block } from '../../core/driver/dataset.ts';
import type { TaskContext } from '../../core/executor/task.ts';
import { countColumnRead } from '../columns/size.ts';
import type { Batch, Column } from '../columns/types.ts';

/** One id column of one partition. */
export interface IdPartition<Rows = Block<Batch>> {
  batch: Rows;
  column: number;
  name: string;
}

/** The same without the rest of its batch, which would only lengthen a task's message. */
export interface IdColumn {
  column: Column;
  rows: number;
  name: string;
}

/** About a millisecond of work. */
const IDS_PER_TASK = 2 ** 19;

export function columnOf({ batch, column, name }: IdPartition<Batch>): IdColumn {
  return { column: batch.columns[column], rows: batch.rows, name };
}

/** Gives each task neighbouring columns, until it has enough to be worth scheduling. */
export function groupForTasks(columns: IdColumn[]): IdColumn[][] {
  const groups: IdColumn[][] = [];
  let rows = Infinity;
  for (const column of columns) {
    if (rows + column.rows / 2 > IDS_PER_TASK) {
      groups.push([]);
      rows = 0;
    }
    groups.at(-1)!.push(column);
    rows += column.rows;
  }
  return groups;
}

export function countRead(task: TaskContext, columns: IdColumn[]): void {
  for (const { column, rows } of columns) {
    task.rows += rows;
    countColumnRead(task, column);
  }
}
