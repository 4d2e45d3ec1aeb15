import { isIdColumn } from '../../../engine/data/columns/column-roles.ts';
import { decimalOf, isNested, isTemporal, LONG, sameType, STRING } from '../../../engine/data/columns/data-types.ts';
import { MAX_INFERRED_FIELDS } from '../../../engine/data/columns/infer-type.ts';
import type { DataType, Field } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { excerpt, fileError, Unreadable } from '../input/errors.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import { uniqueColumnNames, type Purpose } from '../rows/roles.ts';
import { planTypedRows, type TypedColumn, type TypedPlan } from '../rows/typed-rows.ts';
import { Numeral, type Json } from './parser.ts';
import { holdsOnly, KINDS, typeInGraph, typeOfShape, type Shape } from './shape.ts';
import { textOfId, valueOfJson, withTextLeaves } from './values.ts';

const READ_FROM_TEXT = ['string', 'binary', 'decimal', 'timestamp_ntz'];

/** A double would round a decimal's digits, and a timestamp would lose its written time. */
function decodeAs(inferred: DataType, wanted: DataType): DataType {
  const isOwn = isNested(wanted) && sameType(inferred, wanted);
  return !isOwn && (isNested(wanted) || READ_FROM_TEXT.includes(wanted.kind)) ? withTextLeaves(wanted) : inferred;
}

export interface JsonColumn extends TypedColumn {
  /** Whether it has ids that are text, among which a number like `2.0` must lose its point. */
  hasPointedIds?: boolean;
}

export interface JsonPlan {
  plan: TypedPlan & { columns: JsonColumn[] };
  names: string[];
  /** What to tell the user. */
  warnings: string[];
  /** Why Spark's reader would not give these values. */
  unlikeSpark?: string;
}

/** A `bigint` is written without a point, so whole numbers that have one are parsed as this first. */
const WHOLE = decimalOf(19, 0);

/** Ids are whole numbers, however they are written, or else text. */
function asId(column: TypedColumn, shape: Shape): JsonColumn {
  if (isNested(column.type) || column.type.kind === 'boolean' || column.type.kind === 'long') return column;
  if (column.role && shape.kinds & KINDS.huge) {
    throw new Unreadable(
      `its ${column.role} ids were written as floating-point numbers, and some are too large to have kept their digits. ` +
        `Save them as integers or strings, or take them as written with { schema: { ${column.role}: 'string' } }.`,
    );
  }
  if (holdsOnly(shape, KINDS.long | KINDS.wholeDouble)) return { ...column, type: LONG, sourceType: WHOLE };
  return { ...column, type: STRING, sourceType: STRING, hasPointedIds: (shape.kinds & KINDS.wholeDouble) !== 0 };
}

/** The names by which pandas knows that a column of numbers holds times. */
export const TIME_NAME = /_at$|_time$|^timestamp|^(modified|date|datetime)$/i;

/** Whether an empty string stands where Spark, which is given dates as text, expects something else. */
function hasEmptyForNull(shape: Shape): boolean {
  const type = typeOfShape(shape);
  if (type.kind === 'string' || isTemporal(type)) return false;
  const inner = shape.element ? [shape.element] : [...(shape.fields?.values() ?? [])];
  return (shape.kinds & KINDS.empty) !== 0 || inner.some(hasEmptyForNull);
}

export function planRows(shapes: Map<string, Shape>, purpose: Purpose, settings: ReadSettings): JsonPlan {
  const names = uniqueColumnNames([...shapes.keys()]);
  const shapeAt = [...shapes.values()];
  const typeOf = purpose === 'edges' || purpose === 'vertices' ? typeInGraph : typeOfShape;
  const schema = shapeAt.map((shape, i): Field => ({ name: names[i], type: typeOf(shape) }));
  const plan = planTypedRows(schema, purpose, settings, decodeAs);
  const columns = plan.columns.map((column): JsonColumn => {
    const isId = column.role ? column.isRequired && column.role !== 'rating' : isIdColumn(column.name, names);
    return isId && !column.isDeclared ? asId(column, shapeAt[column.field]) : column;
  });
  const warnings = columns
    .filter(({ name, role, field, type, isDeclared }) => {
      const isInferredLong = !role && !isDeclared && type.kind === 'long';
      return isInferredLong && TIME_NAME.test(name) && shapeAt[field].kinds & KINDS.millis;
    })
    .map(
      ({ name }) =>
        `column ${excerpt(name)} looks like milliseconds since 1970, and was read as numbers. The function timestamp_millis makes times of them.`,
    );
  const pointed = columns.find(({ hasPointedIds }) => hasPointedIds);
  const empty = columns.find(
    ({ field, sourceType }) => sourceType.kind !== 'string' && hasEmptyForNull(shapeAt[field]),
  );
  const unlikeSpark =
    (pointed && `column "${names[pointed.field]}" has ids like 2.0 among others that are not whole numbers`) ??
    (empty && `column "${names[empty.field]}" has empty strings for missing values`);
  return { plan: { ...plan, columns }, names, warnings, unlikeSpark };
}

/** A record's member in the column's `sourceType`. */
export function valueInColumn(value: Json | undefined, column: JsonColumn, timeZone: string | undefined): Value {
  if (column.hasPointedIds && value instanceof Numeral) return textOfId(value);
  return valueOfJson(value, column.sourceType, timeZone);
}

/** What each column holds, given the shape of all the records. */
export function columnShapes(name: string, shape: Shape, purpose: Purpose, settings: ReadSettings): Map<string, Shape> {
  const shapes = shape.fields ?? new Map<string, Shape>();
  if (shapes.size > MAX_INFERRED_FIELDS)
    throw fileError(
      name,
      `its records have more than the limit of ${MAX_INFERRED_FIELDS} different names. Save it as an array of records with the same names.`,
    );
  // JSON may omit nulls, so a declared column need not occur.
  for (const field of settings.schema?.isComplete ? settings.schema.fields : [])
    if (!shapes.has(field.name)) shapes.set(field.name, { kinds: 0 });
  if (shapes.size === 0 && purpose !== 'table')
    throw fileError(name, `the file has no ${purpose}. Check that it was saved in full.`);
  return shapes;
}
