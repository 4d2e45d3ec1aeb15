import type { Rule } from '../../engine/core/common/options.ts';
import { findByName } from '../../engine/data/columns/column-roles.ts';
import type { DataFrame } from './dataframe.ts';
import { col } from './functions/index.ts';

export const IS_TIME_COLUMN: Rule = {
  expected: "a column's name, or null",
  accepts: (name) => name === null || typeof name === 'string',
};

/** Rows of the same time, and all rows of a table without one, keep their order. */
export async function inTimeOrder(data: DataFrame, timestampCol?: string | null): Promise<DataFrame> {
  if (timestampCol === null) return data;
  if (timestampCol !== undefined) return data.orderBy(timestampCol);
  // Text such as "3/1/2020" does not sort by time.
  const names = (await data.schema()).filter(({ type }) => type !== 'string').map(({ name }) => name);
  const position = findByName('timestamp', names);
  return position < 0 ? data : data.orderBy(col(`\`${names[position]}\``));
}
