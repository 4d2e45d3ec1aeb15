import type { TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { elementType, holdsKind, isInterval, isNested, STRING } from '../../data/columns/data-types.ts';
import { columnReader, valueReader } from '../../data/columns/read.ts';
import type { Column, DataType } from '../../data/columns/types.ts';
import { toJavaScript, type Long, type Value } from '../../data/columns/values.ts';
import { valueText } from '../values/value-text.ts';
import { toLocal, zoneNamed, type Zone } from '../values/zones.ts';

const SHOWN_OTHERWISE = ['timestamp', 'year_month_interval', 'day_time_interval', 'calendar_interval'] as const;

function shownType(type: DataType): DataType {
  if (type.kind === 'array') return { ...type, element: shownType(type.element) };
  if (type.kind === 'map') return { ...type, key: shownType(type.key), value: shownType(type.value) };
  if (type.kind === 'struct')
    return { ...type, fields: type.fields.map((field) => ({ ...field, type: shownType(field.type) })) };
  return isInterval(type) ? STRING : type;
}

function shownValue(value: Value, type: DataType, zone: Zone): Value {
  if (value === null) return null;
  if (type.kind === 'timestamp') return toLocal(value as Long, zone);
  if (!isNested(type)) return isInterval(type) ? valueText(value, type) : value;
  return (value as Value[]).map((part, i) =>
    shownValue(part, type.kind === 'struct' ? type.fields[i].type : elementType(type), zone),
  );
}

/** Reads values for a table on the page: an interval as text, and a timestamp as the Date whose UTC fields are the zone's time. */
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
