import { countColumnRead } from '../../data/columns/size.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import { lazyColumn, Rows } from '../vectors/rows.ts';
import type { Workspace } from '../vectors/workspace.ts';

/** A task's input, counted for the monitor. A column's bytes count only if a step reads it. */
export function inputRows({ task }: Workspace, { rows, columns }: Batch, types: readonly DataType[]): Rows {
  task.rows += rows;
  task.bytesRead ??= 0;
  const counted = types.map((type, i) =>
    lazyColumn(type, () => {
      countColumnRead(task, columns[i]);
      return columns[i];
    }),
  );
  return new Rows(rows, counted);
}
