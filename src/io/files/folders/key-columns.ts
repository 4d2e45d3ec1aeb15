// The columns that `key=value` folders add to the rows of their files.
import type { Job } from '../../../engine/core/driver/job.ts';
import { findByName, type Role } from '../../../engine/data/columns/column-roles.ts';
import { isNested, STRING, typeName } from '../../../engine/data/columns/data-types.ts';
import type { Field, Table } from '../../../engine/data/columns/types.ts';
import type { Value } from '../../../engine/data/columns/values.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { Input } from '../input/open.ts';
import { converter, Misfit } from '../rows/convert-value.ts';
import type { ReadSettings } from '../rows/read-options.ts';
import type { Purpose } from '../rows/roles.ts';
import { arrangeTable, type ColumnOrigin } from './arrange.ts';
import { inferKeyType } from './key-types.ts';

export interface KeyColumn extends Field {
  /** One for each part of the input. */
  values: Value[];
}

const ROLES: Record<Purpose, Role[]> = {
  table: [],
  edges: ['src', 'dst'],
  vertices: ['id'],
  ratings: ['user', 'item', 'rating'],
};

export function isSameName(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}

export function keyColumnsOf({ parts }: Input, settings: ReadSettings): KeyColumn[] {
  return parts[0].keys.map(({ name }, position) => {
    const texts = parts.map(({ keys }) => keys[position].text);
    const declared = settings.schema?.fields.find((field) => isSameName(field.name, name));
    const distinct = [...new Set(texts)].filter((text) => text !== null);
    const type = declared?.type ?? (settings.inferSchema === false ? STRING : inferKeyType(name, distinct));
    const { timeZone, dateOrder } = settings;
    const conventions = { separator: ',', quotesAll: false, decimal: '.', timeZone, dateOrder } as const;
    const convert = converter(STRING, type, { name, isRequired: false }, conventions);
    const values = texts.map((text, part) => {
      const value = isNested(type) ? new Misfit('') : convert(text);
      if (!(value instanceof Misfit)) return value;
      throw fileError(
        parts[part].name,
        `its folder gives "${name}" the value ${excerpt(text ?? '')}, which is no ${typeName(type)}. Read it as text with { schema: { ${JSON.stringify(name)}: 'string' } }.`,
      );
    });
    return { name: declared?.name ?? name, type, values };
  });
}

/** The settings for the files themselves, whose own columns are `ownNames` if they are taken by position. */
export function withoutKeys(settings: ReadSettings, keys: KeyColumn[], ownNames: string[] = []): ReadSettings {
  const { schema, ...rest } = settings;
  const isOwn = ({ name }: Field): boolean =>
    !keys.some((key) => isSameName(key.name, name)) || ownNames.some((own) => isSameName(own, name));
  const fields = schema?.fields.filter(isOwn) ?? [];
  return fields.length > 0 ? { ...rest, schema: { ...schema!, fields } } : rest;
}

/** The reader of a graph or of ratings sees only the files, and would take another column for one that is a key. */
export function refuseKeysInRoles({ name }: Input, keys: KeyColumn[], purpose: Purpose, settings: ReadSettings): void {
  const names = keys.map((key) => key.name);
  for (const role of ROLES[purpose]) {
    const choice = settings[role];
    const key = choice === undefined ? names[findByName(role, names)] : names.find((other) => other === choice);
    if (key === undefined) continue;
    throw fileError(
      name,
      `"${key}" is in the names of its folders, and ${role} must be a column of the files. Choose another with the ` +
        `option ${role}, or read it as a table with spark.read.load, and select the columns from that.`,
    );
  }
}

/** As in Spark, keys come last. One that the files have too keeps its place, and takes the folder's value. */
export function withKeyColumns(job: Job, name: string, table: Table, partOfSplit: number[], keys: KeyColumn[]): Table {
  const keyFor = (field: Field): KeyColumn | undefined => keys.find((key) => isSameName(key.name, field.name));
  const sources = table.schema.map((field, column) => keyFor(field) ?? { ...field, column });
  const columns = [...sources, ...keys.filter((key) => !sources.includes(key))];
  const arrangements = partOfSplit.map((part, partition) => ({
    table,
    partition,
    origins: columns.map((one): ColumnOrigin =>
      'column' in one ? { column: one.column } : { value: one.values[part] },
    ),
  }));
  const schema = columns.map((column) => ({ name: column.name, type: column.type }));
  return arrangeTable(job, `Add the keys of ${name}`, schema, arrangements);
}
