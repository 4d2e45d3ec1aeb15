// The ways in which pandas' `to_json` lays a table out in one object, turned into records.
import { excerpt, Unreadable } from '../input/errors.ts';
import { uniqueColumnNames } from '../rows/roles.ts';
import { numberOf, type Json, type JsonObject } from './parser.ts';
import { TIME_NAME } from './plan-rows.ts';
import { textOfJson } from './values.ts';

export type Orientation = 'columns' | 'index' | 'split';

/** A table's rows, and their labels if it has any. */
interface Frame {
  records: JsonObject[];
  index?: Json[];
}

const INTEGER = /^(0|-?[1-9]\d*)$/;

function isNumbered(object: JsonObject): boolean {
  return object.keys().every((key) => INTEGER.test(key));
}

function isSplit(object: JsonObject): boolean {
  const [columns, data] = [object.get('columns'), object.get('data')];
  return (
    object.keys().every((key) => ['columns', 'index', 'data'].includes(key)) &&
    Array.isArray(columns) &&
    Array.isArray(data) &&
    data.every((row) => Array.isArray(row) && row.length === columns.length)
  );
}

export function isTableSchema(object: JsonObject): boolean {
  const schema = object.get('schema');
  return object.size === 2 && schema instanceof Map && schema.has('fields') && Array.isArray(object.get('data'));
}

/** The members of an object, if they are all objects with the same names. */
export function likeObjects(object: JsonObject): JsonObject[] | undefined {
  const members = [...object.values()];
  const [first] = members;
  if (!(first instanceof Map) || first.size === 0) return undefined;
  const isLike = (member: Json): member is JsonObject =>
    member instanceof Map && member.size === first.size && member.keys().every((key) => first.has(key));
  return members.every(isLike) ? members : undefined;
}

/** The orientation, if the object leaves no doubt of it. Rows are told from columns by being numbered. */
export function findOrientation(object: JsonObject): Orientation | undefined {
  if (isSplit(object)) return 'split';
  const first = likeObjects(object)?.[0];
  if (!first || isNumbered(first) === isNumbered(object)) return undefined;
  return isNumbered(first) ? 'columns' : 'index';
}

function labelsOf(keys: string[]): Json[] {
  return keys.every((key) => INTEGER.test(key)) ? keys.map(numberOf) : keys;
}

function entriesOf(name: string, member: Json, orientation: Orientation): [string, Json][] {
  if (member instanceof Map) return [...member];
  if (Array.isArray(member)) return member.map((value, i) => [orientation === 'index' ? `_c${i}` : `${i}`, value]);
  throw new Unreadable(
    `with { orient: '${orientation}' } every member must be an object or an array, but ${excerpt(name)} is not.`,
  );
}

function fromColumns(object: JsonObject): Frame {
  const rows = new Map<string, JsonObject>();
  for (const [name, column] of object) {
    for (const [label, value] of entriesOf(name, column, 'columns'))
      rows.set(label, (rows.get(label) ?? new Map<string, Json>()).set(name, value));
  }
  return { records: [...rows.values()], index: labelsOf([...rows.keys()]) };
}

function fromIndex(object: JsonObject): Frame {
  const records = Array.from(object, ([label, row]) => new Map(entriesOf(label, row, 'index')));
  return { records, index: labelsOf([...object.keys()]) };
}

function fromSplit(object: JsonObject): Frame {
  if (!isSplit(object))
    throw new Unreadable(`with { orient: 'split' } it must have "columns", and "data" with rows of that length.`);
  const names = uniqueColumnNames((object.get('columns') as Json[]).map((name) => textOfJson(name ?? '')));
  const records = (object.get('data') as Json[][]).map((row) => new Map(row.map((value, i) => [names[i], value])));
  const index = object.get('index');
  return { records, index: Array.isArray(index) ? index : undefined };
}

/** As pandas reads them back, columns with the name of a time are milliseconds since 1970, if all could be. */
function restoreTimes(records: JsonObject[]): void {
  for (const name of records.at(0)?.keys() ?? []) {
    if (!TIME_NAME.test(name)) continue;
    const values = records.map((record) => record.get(name) ?? null).filter((value) => value !== null);
    const isTime = (value: Json): value is number => typeof value === 'number' && Math.abs(value) < 1e13;
    if (!values.every(isTime) || !values.some((millis) => Math.abs(millis) >= 1e11)) continue;
    for (const record of records) {
      const millis = record.get(name);
      if (typeof millis === 'number') record.set(name, new Date(millis).toISOString().slice(0, -1));
    }
  }
}

/** The rows' labels become a first column, unless they only count the rows from 0. */
export function recordsOf(object: JsonObject, orientation: Orientation): JsonObject[] {
  const { records, index } = { columns: fromColumns, index: fromIndex, split: fromSplit }[orientation](object);
  restoreTimes(records);
  if (!index || index.every((label, row) => label === row)) return records;
  let name = 'index';
  while (records.some((record) => record.has(name))) name = `_${name}`;
  return records.map((record, row) => new Map([[name, index[row] ?? null], ...record]));
}
