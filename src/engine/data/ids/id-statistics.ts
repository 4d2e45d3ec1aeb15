import { KindlingError } from '../../core/common/errors.ts';
import type { Procedure } from '../../core/driver/job.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import { numbersOf, type Numbers } from '../columns/read.ts';
import { allocateArray } from '../columns/scratch.ts';
import type { Column } from '../columns/types.ts';
import { countRead, groupForTasks, type IdColumn } from './id-columns.ts';
import { idKernels } from './kernels.ts';

export type IntegerEncoding = 'i32' | 'f64' | 'i64';

export interface IdStatistics {
  rows: number;
  /** The bounds of the integer ids, rounded where they are not safe integers. */
  min: number;
  max: number;
  /** The narrowest encoding that holds every integer id. */
  encoding: IntegerEncoding;
}

interface ColumnStatistics {
  rows: number;
  min: number;
  max: number;
  firstNull: number;
}

function checkWhole(values: Numbers, name: string): void {
  const invalid = values.find((value) => !Number.isSafeInteger(value));
  if (invalid === undefined) return;
  throw new KindlingError(
    `Ids are whole numbers or text, but the column "${name}" holds ${invalid}. Read it as text, or cast it to a string.`,
  );
}

/** The column has at least one row. */
function boundsOf(
  task: TaskContext,
  column: Column & { encoding: 'plain' },
  name: string,
): Record<'min' | 'max', number> {
  const { $slice, offset, length } = column.values;
  if ($slice === 'i32') {
    const [bounds] = allocateArray(task, 'i32', 2);
    idKernels(task.heap).findBounds(offset, length, bounds.byteOffset);
    return { min: bounds[0], max: bounds[1] };
  }
  const values = numbersOf(task.heap, column);
  if ($slice === 'f32' || $slice === 'f64') checkWhole(values, name);
  let min = values[0];
  let max = min;
  for (let row = 1; row < length; row++) {
    const value = values[row];
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return { min, max };
}

function scanColumns(task: TaskContext, columns: IdColumn[]): ColumnStatistics[] {
  countRead(task, columns);
  return columns.map(({ column, rows, name }) => {
    const firstNull = column.nulls ? task.heap.view(column.nulls).indexOf(1) : -1;
    if (column.encoding !== 'plain' || rows === 0) return { rows, min: Infinity, max: -Infinity, firstNull };
    return { rows, ...boundsOf(task, column, name), firstNull };
  });
}

const scanTask = defineTask('ids.scan', (task, _shared: undefined, columns: IdColumn[]) => scanColumns(task, columns));

function checkNoNull(columns: IdColumn[], scans: ColumnStatistics[]): void {
  const faulty = scans.findIndex(({ firstNull }) => firstNull >= 0);
  if (faulty < 0) return;
  const { name } = columns[faulty];
  const earlier = scans.filter((_, i) => i < faulty && columns[i].name === name);
  const row = earlier.reduce((total, { rows }) => total + rows, scans[faulty].firstNull + 1);
  throw new KindlingError(
    `The column "${name}" must hold an id in every row, but row ${row} of the data has none. ` +
      `Fill it in, or leave such rows out with na.drop({ subset: [${JSON.stringify(name)}] }).`,
  );
}

function combineScans(columns: IdColumn[], scans: ColumnStatistics[]): IdStatistics {
  checkNoNull(columns, scans);
  const rows = scans.reduce((total, scan) => total + scan.rows, 0);
  const min = scans.reduce((bound, scan) => Math.min(bound, scan.min), Infinity);
  const max = scans.reduce((bound, scan) => Math.max(bound, scan.max), -Infinity);
  if (min > max) return { rows, min: 0, max: 0, encoding: 'i32' };
  const isSafe = Number.isSafeInteger(min) && Number.isSafeInteger(max);
  const isSmall = min >= -(2 ** 31) && max < 2 ** 31;
  return { rows, min, max, encoding: isSmall ? 'i32' : isSafe ? 'f64' : 'i64' };
}

/** Checks that no id is null or a fraction, and gathers the statistics that choose the kind of index. */
export async function scanIds(procedure: Procedure, columns: IdColumn[]): Promise<IdStatistics> {
  const partitions = groupForTasks(columns);
  const scans = await procedure.stage({ name: 'Survey the ids', task: scanTask, shared: undefined, partitions });
  return combineScans(columns, scans.flat());
}

/** As `scanIds`, within one task. */
export function scanIdsInTask(task: TaskContext, columns: IdColumn[]): IdStatistics {
  return combineScans(columns, scanColumns(task, columns));
}
