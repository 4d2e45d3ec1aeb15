import type { TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { elementType, holdsKind, isNested, STRING } from '../../data/columns/data-types.ts';
import { columnReader, valueReader } from '../../data/columns/read.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { toJavaScript, type Long, type Value } from '../../data/columns/values.ts';
import { shortestFloat, shownText } from '../values/value-text.ts';
import { toLocal, zoneNamed, type Zone } from '../values/zones.ts';

const SHOWN_AS_TEXT: DataType['kind'][] = [
  'decimal',
  'binary',
  'year_month_interval',
  'day_time_interval',
  'calendar_interval',
];
const SHOWN_OTHERWISE: DataType['kind'][] = [...SHOWN_AS_TEXT, 'timestamp', 'float'];

function shownType(type: DataType): DataType {
  if (type.kind === 'array') return { ...type, element: shownType(type.element) };
  if (type.kind === 'map') return { ...type, key: shownType(type.key), value: shownType(type.value) };
  if (type.kind === 'struct')
    return { ...type, fields: type.fields.map((field) => ({ ...field, type: shownType(field.type) })) };
  return SHOWN_AS_TEXT.includes(type.kind) ? STRING : type;
}

function shownValue(value: Value, type: DataType, zone: Zone): Value {
  if (value === null) return null;
  if (type.kind === 'timestamp') return toLocal(value as Long, zone);
  if (type.kind === 'float') return shortestFloat(value as number);
  if (!isNested(type)) return SHOWN_AS_TEXT.includes(type.kind) ? shownText(value, type) : value;
  return (value as Value[]).map((part, i) =>
    shownValue(part, type.kind === 'struct' ? type.fields[i].type : elementType(type), zone),
  );
}

/**
 * Reads values for a table on the page: a decimal, binary or an interval as text, and a timestamp as the Date whose UTC
 * fields are the zone's time.
 */
export function shownReader(
  heap: Heap,
  column: Column,
  type: DataType,
  timeZone: string | undefined,
  task?: TaskContext,
): (row: number) => unknown {
  if (!SHOWN_OTHERWISE.some((kind) => holdsKind(type, kind))) return columnReader(heap, column, type, task);
  const [valueAt, shown, zone] = [valueReader(heap, column, type, task), shownType(type), zoneNamed(timeZone)];
  return (row) => toJavaScript(shownValue(valueAt(row), type, zone), shown);
}
