import type { DataType } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';
import { addUnscaled, checkedDecimal } from './decimal-arithmetic.ts';
import { addLongs } from './longs.ts';

/** Adds a value to a total of this type. An overflow is an error. */
export function adderOf(type: DataType): (total: Long, value: Long) => Long {
  if (type.kind === 'double') return (total, value) => (total as number) + (value as number);
  if (type.kind === 'decimal') return (total, value) => checkedDecimal(addUnscaled(total, value), type.scale, type);
  return addLongs;
}
