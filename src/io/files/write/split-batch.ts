import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { sliceBatch } from '../../../engine/data/columns/concat.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import { valueReader } from '../../../engine/data/columns/read.ts';
import type { Batch, Schema } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { inSessionZone, type Zoned } from '../../../engine/sql/values/session-zone.ts';
import { valueText } from '../../../engine/sql/values/value-text.ts';
import { MAX_FOLDERS, tooManyFolders } from './partition-folders.ts';
import type { Piece } from './pieces.ts';

export interface Split extends Zoned {
  schema: Schema;
  /** The positions of the columns that name folders. */
  keys: number[];
}

/** Numbers each row's key, in order of first appearance. A column at a time, it divides the groups so far. */
function numberKeys(
  task: TaskContext,
  { schema, keys }: Split,
  batch: Batch,
): { groups: Int32Array; values: Value[][] } {
  const groups = task.heap.view(task.zeros('i32', batch.rows));
  let values: Value[][] = [[]];
  for (const position of keys) {
    task.checkCancelled();
    const valueAt = valueReader(task.heap, batch.columns[position], schema[position].type);
    const subgroups = values.map(() => new Map<Value, number>());
    const longer: Value[][] = [];
    for (let row = 0; row < batch.rows; row++) {
      const value = valueAt(row);
      let group = subgroups[groups[row]].get(value);
      if (group === undefined) {
        if (longer.length === MAX_FOLDERS) throw tooManyFolders(keys.map((key) => schema[key].name));
        // A map holds 0 and -0 as one key, so both must have one name.
        group = longer.push([...values[groups[row]], value === 0 ? 0 : value]) - 1;
        subgroups[groups[row]].set(value, group);
      }
      groups[row] = group;
    }
    values = longer;
  }
  return { groups, values };
}

/** The rows of each key in their order, without the key's columns. */
export function splitBatch(task: TaskContext, split: Split, batch: Batch): { key: Piece['key']; rows: Batch }[] {
  const { schema, keys, timeZone } = split;
  if (batch.rows === 0) return [];
  if (keys.length === 0) return [{ key: [], rows: batch }];
  const { groups, values } = numberKeys(task, split, batch);
  const starts = new Int32Array(values.length + 1);
  for (const group of groups) starts[group + 1]++;
  for (let group = 0; group < values.length; group++) starts[group + 1] += starts[group];
  let columns = batch.columns.filter((_, position) => !keys.includes(position));
  if (values.length > 1) {
    const [order, next] = [task.heap.view(task.allocate('i32', batch.rows)), starts.slice()];
    for (let row = 0; row < batch.rows; row++) order[next[groups[row]]++] = row;
    columns = columns.map((column) => gather(task, column, order));
  }
  const textOf = (value: Value, i: number): string | null =>
    value === null ? null : valueText(value, schema[keys[i]].type);
  return values.map((key, group) => ({
    key: inSessionZone(timeZone, () => key.map(textOf)),
    rows: sliceBatch({ rows: batch.rows, columns }, starts[group], starts[group + 1]),
  }));
}
