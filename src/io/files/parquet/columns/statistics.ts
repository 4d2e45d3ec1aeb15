// Turns a footer's statistics into bounds, by decoding them as the column's own values are decoded.
import type { TaskContext } from '../../../../engine/core/executor/task.ts';
import { RunsView } from '../../../../engine/data/columns/dictionary.ts';
import { valueReader } from '../../../../engine/data/columns/read.ts';
import type { ColumnBounds, ValueRange } from '../../../../engine/data/columns/table-source.ts';
import type { DataType } from '../../../../engine/data/columns/types.ts';
import type { Value } from '../../../../engine/data/columns/values.ts';
import { nonNullComparator } from '../../../../engine/sql/values/ordering.ts';
import { decodeText } from '../../input/bytes.ts';
import { readFooter, type FileColumn, type StoredFooter, type StoredGroup } from '../footer/footer.ts';
import type { Leaf } from '../footer/schema.ts';
import type { Source } from '../../input/source.ts';
import { entriesOf, numbersOf } from './leaf-values.ts';

export interface RowGroup extends Omit<StoredGroup, 'statistics'> {
  /** For each column, in its type. */
  bounds: (ColumnBounds | undefined)[];
}

export interface Footer extends Omit<StoredFooter, 'groups'> {
  groups: RowGroup[];
}

/** Writers leave NaN out of the least and greatest value. */
const NAN: ValueRange = { min: NaN, max: NaN };
/** The text that stands for bytes that are not UTF-8. */
const HEXADECIMAL: ValueRange = { min: '0x', max: '0y' };

function decodeExtreme(task: TaskContext, bytes: Uint8Array, leaf: Leaf, type: DataType): Value {
  const { kind } = leaf.meaning;
  if (type.kind === 'binary') return bytes.slice();
  // This throws for a text that was cut short in the middle of a character.
  if (kind === 'text' || kind === 'bytes') return decodeText(bytes);
  const runs = [
    { count: 1, bytes, ...(leaf.width === 0 && { starts: Int32Array.of(0), ends: Int32Array.of(bytes.length) }) },
  ];
  const decoded = type.kind === 'string' ? entriesOf(task, runs, leaf, type) : numbersOf(task, runs, leaf, type, {});
  const value =
    'encoding' in decoded ? valueReader(task.heap, decoded, type)(0) : new RunsView(task.heap, decoded).text(0);
  task.free(decoded);
  return value;
}

function rangeOf(task: TaskContext, extremes: Uint8Array[], leaf: Leaf, type: DataType): ValueRange | undefined {
  if (leaf.meaning.kind === 'interval' || leaf.meaning.kind === 'geometry') return undefined;
  try {
    const [min, max] = extremes.map((bytes) => decodeExtreme(task, bytes, leaf, type));
    return !Number.isNaN(min) && !Number.isNaN(max) && nonNullComparator(type)(min, max) <= 0
      ? { min, max }
      : undefined;
  } catch {
    // Statistics only save work, so those that cannot be read are done without.
    return undefined;
  }
}

function boundsOf(task: TaskContext, { node, type }: FileColumn, group: StoredGroup): ColumnBounds | undefined {
  if (node.kind !== 'leaf') return undefined;
  const { extremes, nulls, nans } = group.statistics[node.position];
  const { kind } = node.meaning;
  const isNullable = node.definition > 0;
  if (kind === 'null' || (isNullable && nulls === group.rows && !extremes)) return { ranges: [], mayHoldNulls: true };
  const range = extremes && rangeOf(task, extremes, node, type);
  if (!range) return undefined;
  const ranges = [range];
  if (kind === 'float' && nans !== 0) ranges.push(NAN);
  if (kind === 'bytes' && type.kind === 'string') ranges.push(HEXADECIMAL);
  return { ranges, mayHoldNulls: isNullable && nulls !== 0 };
}

export async function inspectFile(task: TaskContext, source: Source): Promise<Footer> {
  const footer = await readFooter(task, source);
  const groups = footer.groups.map((group): RowGroup => {
    task.checkCancelled();
    const { rows, chunks, bytes } = group;
    return { rows, chunks, bytes, bounds: footer.columns.map((column) => boundsOf(task, column, group)) };
  });
  return { ...footer, groups };
}
