// Roles and declared types for formats whose values carry their own types: JSON and Parquet.
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { packColumn } from '../../../engine/data/columns/build.ts';
import {
  isNested,
  isNumeric,
  isTemporal,
  LONG,
  sameType,
  STRING,
  typeName,
} from '../../../engine/data/columns/data-types.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import type { Batch, DataType, Field, Schema, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { describeMissing } from '../fields/field-type.ts';
import { Unreadable } from '../input/errors.ts';
import { canConvert, converter, Misfit } from './convert-value.ts';
import { completeType } from './partial-type.ts';
import type { ReadSettings } from './read-options.ts';
import { assignRoles, declaredTypes, typeForRole, type Assignment, type Candidate, type Purpose } from './roles.ts';

export interface TypedColumn extends Assignment, Field {
  /** The column's type in the file. */
  sourceType: DataType;
  isRequired: boolean;
  /** Whether the option `schema` gives its type. */
  isDeclared: boolean;
}

export interface TypedPlan {
  columns: TypedColumn[];
  settings: Pick<ReadSettings, 'mode' | 'dateOrder' | 'twoDigitYearStart' | 'units' | 'timeZone' | 'decimal'>;
}

function holds(type: DataType): Candidate['holds'] {
  return isNumeric(type) ? 'numbers' : isTemporal(type) ? 'dates' : 'other';
}

/**
 * A complete schema picks columns by name, as it does in Spark. `decodeAs` lets a format hand over a column's values in
 * another type than the inferred one, given the type that is wanted.
 */
export function planTypedRows(
  schema: Schema,
  purpose: Purpose,
  settings: ReadSettings,
  decodeAs: (inferred: DataType, wanted: DataType) => DataType,
): TypedPlan {
  const names = schema.map(({ name }) => name);
  const candidates = schema.map(({ name, type }) => ({ name, holds: holds(type) }));
  let assignments = assignRoles(purpose, candidates, !names.every((name, i) => name === `_c${i}`), settings);
  const types = declaredTypes(names, assignments, settings);
  if (purpose === 'table' && settings.schema?.isComplete)
    assignments = [...types.keys()].map((field) => assignments[field]);
  const columns = assignments.map((assignment) => {
    const { role, field } = assignment;
    const inferred = schema[field].type;
    const isRequired = role !== undefined && role !== 'timestamp';
    let type = typeForRole(role, completeType(types.get(field) ?? inferred, inferred, names[field]));
    // Ids are whole numbers or text.
    if (isRequired && role !== 'rating' && !types.has(field) && !sameType(type, LONG)) type = STRING;
    const sourceType = decodeAs(inferred, type);
    if ((isRequired && (isNested(inferred) || isNested(type))) || !canConvert(sourceType, type)) {
      const held = isNested(inferred) ? `${inferred.kind}s` : typeName(inferred);
      throw new Unreadable(
        `column "${names[field]}" holds ${held}, which cannot be read as ${role ?? typeName(type)}. Choose another.`,
      );
    }
    return { ...assignment, sourceType, type, isRequired, isDeclared: types.has(field) };
  });
  const { mode, dateOrder, twoDigitYearStart, units, timeZone, decimal } = settings;
  return { columns, settings: { mode, dateOrder, twoDigitYearStart, units, timeZone, decimal } };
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
    const { name, sourceType, type, isRequired } = column;
    const convert = converter(sourceType, type, { name, isRequired }, conventions);
    // Where the types are nested, a JSON value may lack the shape that was asked for.
    const needsCast = isRequired || !sameType(type, sourceType) || (isNested(type) && column.isDeclared);
    for (let row = 0; needsCast && row < rows; row++) {
      const isMissing = isRequired && (values[row] === null || Number.isNaN(values[row]));
      const result = isMissing ? new Misfit(describeMissing(name)) : convert(values[row]);
      values[row] = result instanceof Misfit ? null : result;
      if (!(result instanceof Misfit)) continue;
      if (!causes.has(row)) causes.set(row, result.cause);
      if (isRequired || settings.mode !== 'permissive') isDropped[row] = 1;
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

export function typedTable({ columns }: TypedPlan, partitions: Table['partitions']): Table {
  return { schema: columns.map(({ name, type }) => ({ name, type })), partitions };
}
