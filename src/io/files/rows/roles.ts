import { suggest } from '../../../engine/core/common/errors.ts';
import { findByName, isIdColumn, type Role } from '../../../engine/data/columns/column-roles.ts';
import { DOUBLE, STRING, TIMESTAMP } from '../../../engine/data/columns/data-types.ts';
import { plainNumberType } from '../../../engine/data/columns/plain-numbers.ts';
import { isWideDecimal } from '../../../engine/data/columns/storage.ts';
import type { Table, DataType, DecimalType } from '../../../engine/data/columns/types.ts';
import { excerpt, Unreadable } from '../input/errors.ts';
import type { ReadSettings, ColumnChoice } from './read-options.ts';

/** What a file's rows are read as. */
export type Purpose = 'table' | 'edges' | 'vertices' | 'ratings';

/** A file's column, with what its first values look like. */
export interface Candidate {
  name: string;
  holds: 'numbers' | 'times' | 'other';
}

/** A column of the result, and the file's column that it comes from. */
export interface Assignment {
  name: string;
  field: number;
  role?: Role;
}

/** What every reader returns: a file's rows, with the columns that the purpose needs. */
export interface ParsedRows {
  table: Table;
  rows: number;
  badRows: number;
  /** The names of all the file's columns. */
  names: string[];
  assignments: Assignment[];
}

const KEY_ROLES = { edges: ['src', 'dst'], vertices: ['id'], ratings: ['user', 'item'] } as const;

const NEEDS = {
  edges: 'an edge needs two columns, a source and a target',
  vertices: 'a vertex needs an id',
  ratings: 'a rating needs two columns, a user and an item',
};

/** Finds the key columns: by the options, then by their usual names, and then as the first columns left. */
function findKeys(
  purpose: keyof typeof KEY_ROLES,
  names: string[],
  isNamed: boolean,
  settings: ReadSettings,
): number[] {
  const roles = KEY_ROLES[purpose];
  const fields = roles.map((role) => (settings[role] === undefined ? -1 : findColumn(settings[role], names, role)));
  if (fields[0] >= 0 && fields[0] === fields[1]) throw new Unreadable(`${roles.join(' and ')} name the same column.`);
  roles.forEach((role, i) => {
    if (fields[i] < 0) fields[i] = findByName(role, names, fields);
  });
  const isOtherwiseUsed = (name: string, field: number): boolean =>
    isNamed &&
    purpose !== 'vertices' &&
    ((field === 0 && names.length > 2 && /^(_c0|id|index|Unnamed: 0)$/i.test(name)) ||
      [settings.rating, settings.timestamp].includes(name) ||
      /^(weight|count|rating|score|timestamp|date|time|datetime)$/i.test(name));
  roles.forEach((_, i) => {
    if (fields[i] < 0)
      fields[i] = names.findIndex((name, field) => !fields.includes(field) && !isOtherwiseUsed(name, field));
  });
  if (!fields.includes(-1)) return fields;
  const found = isNamed ? `its columns are ${names.map(excerpt).join(', ')}` : 'it has one column';
  throw new Unreadable(
    `${NEEDS[purpose]}, but ${found}. Check the option sep, or choose them with ${roles.join(' and ')}.`,
  );
}

function assignRatings(
  columns: Candidate[],
  keys: Assignment[],
  isNamed: boolean,
  settings: ReadSettings,
): Assignment[] {
  const names = columns.map((column) => column.name);
  const taken = keys.map((key) => key.field);
  const chosen = (role: 'rating' | 'timestamp'): number => {
    const choice = settings[role];
    const field =
      choice === false ? -1 : choice === undefined ? findByName(role, names, taken) : findColumn(choice, names, role);
    if (taken.includes(field)) throw new Unreadable(`the option ${role} names a column that is already in use.`);
    if (field >= 0) taken.push(field);
    return field;
  };
  const last = Math.max(...taken);
  const isIdOrYear = (name: string): boolean => isIdColumn(name, names) || /^year$/i.test(name);
  const firstFree = (holds: Candidate['holds']): number =>
    columns.findIndex(
      (column, field) => field > last && !taken.includes(field) && column.holds === holds && !isIdOrYear(column.name),
    );
  let rating = chosen('rating');
  let timestamp = chosen('timestamp');
  if (rating < 0 && settings.rating !== false) {
    // Without a header, a third column of text is taken for malformed ratings, so that it is reported.
    const isThird = !isNamed && !taken.includes(last + 1) && columns[last + 1]?.holds === 'other';
    const named = columns.findIndex(
      ({ name, holds }, field) => !taken.includes(field) && holds === 'numbers' && /(rating|score|stars)$/i.test(name),
    );
    rating = named >= 0 ? named : isThird ? last + 1 : firstFree('numbers');
  }
  if (timestamp < 0 && settings.timestamp !== false) timestamp = firstFree('times');
  const extras: Assignment[] = [
    { name: 'rating', role: 'rating', field: rating },
    { name: 'timestamp', role: 'timestamp', field: timestamp },
  ];
  return [...keys, ...extras.filter((extra) => extra.field >= 0)];
}

/** Chooses the columns that a purpose needs, in order. `isNamed` is false for a file without a header. */
export function assignRoles(
  purpose: Purpose,
  columns: Candidate[],
  isNamed: boolean,
  settings: ReadSettings,
): Assignment[] {
  const names = columns.map((column) => column.name);
  if (purpose === 'table') return names.map((name, field) => ({ name, field }));
  const fields = findKeys(purpose, names, isNamed, settings);
  const keys = KEY_ROLES[purpose].map((role, i): Assignment => ({ name: role, role, field: fields[i] }));
  if (purpose === 'ratings') return assignRatings(columns, keys, isNamed, settings);

  const attributes = names.map((name, field) => ({ name, field })).filter(({ field }) => !fields.includes(field));
  if (!isNamed) {
    const rename = (holds: Candidate['holds'], name: string): void => {
      const attribute = attributes.find(({ field }) => columns[field].holds === holds);
      if (attribute) attribute.name = name;
    };
    if (purpose === 'vertices') rename('other', 'label');
    else rename('numbers', 'weight');
    rename('times', 'timestamp');
  }
  const all = [...keys, ...attributes];
  // Gephi writes these with capitals, and algorithms and views look for them without.
  const unique = uniqueColumnNames(all.map(({ name }) => (/^(weight|label)$/i.test(name) ? name.toLowerCase() : name)));
  return all.map((assignment, i) => ({ ...assignment, name: unique[i] }));
}

/** The types that the option `schema` gives, by position in the file. It may also name a column by its role. */
export function declaredTypes(
  names: string[],
  assignments: Assignment[],
  { schema }: ReadSettings,
): Map<number, DataType> {
  const fieldOf = (name: string): number =>
    (names.includes(name) ? undefined : assignments.find((assignment) => assignment.name === name)?.field) ??
    findColumn(name, names, 'schema');
  return new Map(schema?.fields.map(({ name, type }) => [fieldOf(name), type]));
}

/** Finds the column that an option names: by position, by its exact name, or else ignoring letter case. */
export function findColumn(choice: ColumnChoice, names: readonly string[], option: string): number {
  if (typeof choice === 'number') {
    if (choice < names.length) return choice;
    throw new Unreadable(
      `the option ${option} asks for column ${choice}, but the last is ${names.length - 1}, counting from 0.`,
    );
  }
  const exact = names.indexOf(choice);
  const position = exact >= 0 ? exact : names.findIndex((name) => name.toLowerCase() === choice.toLowerCase());
  if (position >= 0) return position;
  throw new Unreadable(
    `there is no column ${excerpt(choice)}, which the option ${option} names. ${suggest(choice, names)}`,
  );
}

/** Names a blank column by its position, and numbers a repeated name. Like queries, it ignores letter case. */
export function uniqueColumnNames(names: readonly string[]): string[] {
  const nextNumber = new Map<string, number>();
  return names.map((given, i) => {
    const stem = given === '' ? `_c${i}` : given;
    let name = stem;
    for (let n = nextNumber.get(stem.toLowerCase()) ?? 2; nextNumber.has(name.toLowerCase()); n++) {
      name = `${stem}_${n}`;
      nextNumber.set(stem.toLowerCase(), n + 1);
    }
    nextNumber.set(name.toLowerCase(), 2);
    return name;
  });
}

/** Graphs and models take whole numbers or text for ids, and doubles for ratings, whatever their type in the file. */
export function typeForRole(role: Assignment['role'], type: DataType): DataType {
  if (role === undefined) return type;
  if (role === 'timestamp' && type.kind === 'timestamp_ntz') return TIMESTAMP;
  if (role === 'rating') return DOUBLE;
  const isWide = isWideDecimal(type) && (type as DecimalType).scale === 0;
  return role !== 'timestamp' && (isWide || type.kind === 'binary') ? STRING : plainNumberType(type);
}
