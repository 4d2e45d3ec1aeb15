import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { checkArgument, describeValue, is } from '../../engine/core/common/options.ts';
import { payloadOf } from '../../engine/core/driver/payload.ts';
import { inferType } from '../../engine/data/columns/infer-type.ts';
import { defaultPartitionCount, evenRanges, PARTITION_COUNT } from '../../engine/data/columns/partitioning.ts';
import type { Field } from '../../engine/data/columns/types.ts';
import { fromJavaScript, type Value } from '../../engine/data/columns/values.ts';
import { encodeValue } from '../../engine/data/values/codec.ts';
import { localTable, range, type Range } from '../../engine/sql/physical/local-table.ts';
import { parseSchemaText } from '../../engine/sql/syntax/parse.ts';
import type { Session } from '../session/session.ts';
import { NAMES } from './arguments.ts';
import { DataFrame } from './dataframe.ts';

/** More keys than this suggest a lookup table that was passed as rows by mistake. */
const MAX_COLUMNS = 10_000;

function isRecord(row: unknown): row is Record<string, unknown> {
  return typeof row === 'object' && row !== null && !Array.isArray(row) && !(row instanceof Date);
}

function cellOf(row: unknown, name: string, position: number): unknown {
  if (Array.isArray(row)) return row[position];
  if (isRecord(row)) return Object.hasOwn(row, name) ? row[name] : null;
  return row;
}

/** The column names: the keys of objects, `_1`, `_2` and so on for arrays, and `value` for anything else. */
function namesOf(rows: readonly unknown[]): string[] {
  const first = rows.find((row) => row !== null && row !== undefined);
  if (Array.isArray(first)) return first.map((_, i) => `_${i + 1}`);
  if (!isRecord(first)) return rows.length > 0 ? ['value'] : [];
  const names = new Set<string>();
  for (const row of rows) if (isRecord(row)) for (const name of Object.keys(row)) names.add(name);
  if (names.size <= MAX_COLUMNS) return [...names];
  throw new KindlingError(
    `These rows have ${names.size} different keys, and each would be a column. The most is ${MAX_COLUMNS}.`,
  );
}

function checkShapes(rows: readonly unknown[], width: number): void {
  const bad = rows.findIndex((row) => (Array.isArray(row) ? row.length !== width : !isRecord(row) && width !== 1));
  if (bad >= 0)
    throw new KindlingError(
      `Row ${bad + 1} must be an object, or an array of ${width} values, but it is ${describeValue(rows[bad])}.`,
    );
}

/** Objects are read by name, so a name that none of them has would quietly be a column of nulls. */
function checkNamesOccur(rows: readonly unknown[], names: readonly string[]): void {
  if (rows.length === 0 || !rows.every(isRecord)) return;
  const absent = names.find((name) => !rows.some((row) => Object.hasOwn(row, name)));
  if (absent === undefined) return;
  throw new KindlingError(
    `No row has the key "${absent}". ${suggest(absent, namesOf(rows))} To rename the columns, use toDF.`,
  );
}

function valuesOf(cells: unknown[], { name, type }: Field): Value[] {
  return cells.map((cell, row) => {
    try {
      return fromJavaScript(cell, type);
    } catch (error) {
      throw new KindlingError(`Row ${row + 1}, column "${name}": ${(error as Error).message}`);
    }
  });
}

export function createDataFrame(
  session: Session,
  rows: readonly unknown[],
  schema?: string | readonly string[],
): DataFrame {
  checkArgument('The rows given to createDataFrame', rows, is.instanceOf(Array, 'an array'));
  if (schema !== undefined) checkArgument('The schema', schema, is.either(is.text, NAMES));
  const declared = typeof schema === 'string' ? parseSchemaText(schema) : undefined;
  const names = declared?.map(({ name }) => name) ?? (schema as string[] | undefined) ?? namesOf(rows);
  checkShapes(rows, names.length);
  if (Array.isArray(schema)) checkNamesOccur(rows, schema);
  const cells = names.map((name, i) => rows.map((row) => cellOf(row, name, i)));
  const fields = declared ?? names.map((name, i) => ({ name, type: inferType(cells[i]) }));
  const values = fields.map((field, i) => valuesOf(cells[i], field));
  const parts = evenRanges(rows.length, defaultPartitionCount(rows.length)).map(({ start, end }) => ({
    rows: end - start,
    columns: payloadOf(encodeValue(values.map((column) => column.slice(start, end)))),
  }));
  return new DataFrame(session, localTable([], { schema: fields, parts }));
}

export function createRange(session: Session, options: Range): DataFrame {
  const { start, end, step, partitions = 1 } = options;
  checkArgument('The start, end and step of a range', [start, end, step], is.arrayOf(is.integer()));
  checkArgument('The number of partitions', partitions, PARTITION_COUNT);
  if (step === 0) throw new KindlingError('The step of a range cannot be 0.', { category: 'argument' });
  return new DataFrame(session, range([], options));
}
