// Roles and declared types for formats whose values carry their own types: JSON and Parquet.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { packColumn } from '../../../engine/data/columns/build.ts';
import { isNested, isNumeric, isTemporal } from '../../../engine/data/columns/data-types.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import type { Batch, DataType, Field, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { classifyField, type FieldKind, type Conventions } from '../fields/evidence.ts';
import { readField, describeMissing, findFieldFault } from '../fields/field-type.ts';
import { textOf } from '../fields/text-of.ts';
import { Unreadable } from '../input/errors.ts';
import type { SplitFaults } from './bad-rows.ts';
import type { ReadSettings } from './read-options.ts';
import { assignRoles, declaredKinds, type Assignment, type Candidate, type Purpose } from './roles.ts';

export interface TypedColumn extends Assignment, Field {
  /** The column's type in the file. */
  sourceType: DataType;
  isRequired: boolean;
}

export interface TypedPlan {
  columns: TypedColumn[];
  settings: Pick<ReadSettings, 'mode' | 'dateOrder' | 'timeZone' | 'decimal'>;
}

function holds(type: DataType): Candidate['holds'] {
  return isNumeric(type) ? 'numbers' : isTemporal(type) ? 'times' : 'other';
}

/** A complete schema picks columns by name, as it does in Spark. */
export function planTypedRows(schema: Schema, purpose: Purpose, settings: ReadSettings): TypedPlan {
  const names = schema.map(({ name }) => name);
  const candidates = schema.map(({ name, type }) => ({ name, holds: holds(type) }));
  let assignments = assignRoles(purpose, candidates, !names.every((name, i) => name === `_c${i}`), settings);
  const kinds = declaredKinds(names, assignments, settings);
  if (purpose === 'table' && settings.schema?.isComplete)
    assignments = [...kinds.keys()].map((field) => assignments[field]);
  const columns = assignments.map((assignment) => {
    const { role, field } = assignment;
    const sourceType = schema[field].type;
    const isRequired = role !== undefined && role !== 'timestamp';
    // Ids are whole numbers or text.
    const kind =
      role === 'rating'
        ? 'double'
        : (kinds.get(field) ?? (isRequired && sourceType.kind !== 'long' ? 'string' : undefined));
    if ((isRequired || (kind && kind !== 'string')) && isNested(sourceType)) {
      throw new Unreadable(
        `column "${names[field]}" holds ${sourceType.kind}s, which cannot be read as ${role ?? kind}. Choose another.`,
      );
    }
    return { ...assignment, sourceType, type: kind ? { kind } : sourceType, isRequired };
  });
  const { mode, dateOrder, timeZone, decimal } = settings;
  return { columns, settings: { mode, dateOrder, timeZone, decimal } };
}

/** Casts a value to the column's type, or says why it makes its row bad. */
function cast(value: Value, column: TypedColumn, conventions: Conventions): { value: Value } | { fault: string } {
  const { name, sourceType, isRequired } = column;
  const kind = column.type.kind as FieldKind;
  if (value === null || (isRequired && Number.isNaN(value)))
    return isRequired ? { fault: describeMissing(name) } : { value };
  if (kind === sourceType.kind) return { value };
  if (kind === 'double' && sourceType.kind === 'long') return { value: Number(value) };
  const text = textOf(value, sourceType);
  if (kind === 'string') return { value: text };
  const fault = findFieldFault(text, true, conventions, { name, field: 0, declared: kind, isRequired });
  if (fault) return { fault };
  const { decimal, dateOrder } = conventions;
  const converted = readField(text, { kind, decimal, dateOrder }, conventions);
  if (converted !== undefined) return { value: converted };
  const isMissing = classifyField(text, true, conventions, { name, field: 0 }) === undefined;
  return isMissing
    ? { value: null }
    : { fault: `"${text}" in column "${name}" cannot be read without the option dateFormat or decimal.` };
}

/** Builds the wanted columns one at a time from the file's values, and gives the causes of bad rows by position. */
export async function buildTypedRows(
  task: TaskContext,
  { columns, settings }: TypedPlan,
  rows: number,
  valuesOf: (column: TypedColumn) => Value[] | Promise<Value[]>,
): Promise<{ batch: Batch; causes: [row: number, cause: string][] }> {
  const conventions = { separator: ',', quotesAll: false, ...settings };
  const causes = new Map<number, string>();
  const isDropped = new Uint8Array(rows);
  const packed: Batch['columns'] = [];
  for (const column of columns) {
    task.checkCancelled();
    const values = await valuesOf(column);
    const needsCast = column.isRequired || column.type.kind !== column.sourceType.kind;
    for (let row = 0; needsCast && row < rows; row++) {
      const result = cast(values[row], column, conventions);
      values[row] = 'value' in result ? result.value : null;
      if ('value' in result) continue;
      if (!causes.has(row)) causes.set(row, result.fault);
      if (column.isRequired || settings.mode !== 'permissive') isDropped[row] = 1;
    }
    packed.push(packColumn(task, column.type, values));
  }
  const kept = causes.size > 0 ? Int32Array.from(isDropped.keys()).filter((row) => !isDropped[row]) : undefined;
  task.rows = kept?.length ?? rows;
  return {
    batch: { rows: task.rows, columns: kept ? packed.map((column) => gather(task, column, kept)) : packed },
    causes: [...causes].sort(([a], [b]) => a - b),
  };
}

export type TypedSplit = Batch & { report: { rows: number; faults: SplitFaults } };

export function typedTable({ columns }: TypedPlan, partitions: Table['partitions']): Table {
  return { schema: columns.map(({ name, type }) => ({ name, type })), partitions };
}
