import { isNumeric, typeName } from '../../../engine/columns/data-types.ts';
import type { Schema, Table } from '../../../engine/columns/types.ts';
import { KindlingError, suggest } from '../../../engine/errors.ts';
import { checkIdType } from '../../../engine/ids/id-index.ts';

/** The columns that the user named. Those left out are recognised by their usual names. */
export interface ColumnNames {
  userCol?: string;
  itemCol?: string;
  ratingCol?: string;
}

/** Positions in a schema. */
export interface RatingColumns {
  user: number;
  item: number;
  rating: number | undefined;
}

const USUAL_NAMES = {
  user: ['user', 'customer', 'visitor', 'member', 'reviewer', 'uid'],
  item: ['item', 'movie', 'film', 'product', 'book', 'artist', 'song', 'track', 'game', 'isbn', 'asin', 'iid'],
  rating: ['rating', 'score', 'stars', 'weight', 'count', 'plays', 'playcount'],
  time: ['timestamp', 'time', 'datetime', 'date'],
};

type Role = keyof typeof USUAL_NAMES;

export function findColumn(schema: Schema, role: Role, given: string | undefined): number | undefined {
  const names = schema.map(({ name }) => name);
  const find = (wanted: string, spell: (name: string) => string): number =>
    names.findIndex((name) => spell(name) === wanted);
  if (given === undefined) {
    const bare = (name: string): string => name.toLowerCase().replaceAll(/[\s_-]/g, '');
    return USUAL_NAMES[role]
      .flatMap((usual) => [find(usual, bare), find(`${usual}id`, bare)])
      .find((position) => position >= 0);
  }
  const position = names.includes(given)
    ? names.indexOf(given)
    : find(given.toLowerCase(), (name) => name.toLowerCase());
  if (position < 0)
    throw new KindlingError(`The ${role} column "${given}" is not in the data. ${suggest(given, names)}`);
  return position;
}

export function requireColumn(schema: Schema, role: Role, given: string | undefined): number {
  const position = findColumn(schema, role, given);
  if (position !== undefined) return position;
  throw new KindlingError(
    `The data has no column with a usual name for the ${role}, only ${schema.map(({ name }) => `"${name}"`).join(', ')}. ` +
      `Name it with the option ${role}Col.`,
  );
}

export function findIdColumns(table: Table, { userCol, itemCol }: ColumnNames): Omit<RatingColumns, 'rating'> {
  const user = requireColumn(table.schema, 'user', userCol);
  const item = requireColumn(table.schema, 'item', itemCol);
  for (const column of [user, item]) checkIdType({ table, column });
  return { user, item };
}

export function findRatingColumns(table: Table, names: ColumnNames): RatingColumns {
  const ids = findIdColumns(table, names);
  const rating = findColumn(table.schema, 'rating', names.ratingCol);
  const field = rating === undefined ? undefined : table.schema[rating];
  if (field && !isNumeric(field.type) && !['boolean', 'null'].includes(field.type.kind)) {
    throw new KindlingError(
      `Ratings are numbers, but the column "${field.name}" has the type ${typeName(field.type)}. Cast it to a double first.`,
    );
  }
  return { ...ids, rating };
}

/** For data given to a trained model: the names that training used where the data has them, and else the usual ones. */
export function namesPresent(schema: Schema, names: ColumnNames): ColumnNames {
  return Object.fromEntries(Object.entries(names).filter(([, given]) => schema.some(({ name }) => name === given)));
}
