import type { Rule } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { findByName } from '../../engine/data/columns/column-roles.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { planOf } from '../session/plan-handle.ts';
import type { DataFrame } from './dataframe.ts';
import { col } from './functions/basics.ts';

export const IS_TIME_COLUMN: Rule = {
  expected: "a column's name, or null",
  accepts: (name) => name === null || typeof name === 'string',
};

/** Sorts stably by the time column. A table without one keeps its order. */
export async function inTimeOrder(data: DataFrame, timestampCol?: string | null): Promise<DataFrame> {
  if (timestampCol === null) return data;
  if (timestampCol !== undefined) return data.orderBy(timestampCol);
  // Text such as "3/1/2020" does not sort by time.
  const names = (await data.schema()).filter(({ type }) => type !== 'string').map(({ name }) => name);
  const position = findByName('timestamp', names);
  return position < 0 ? data : data.orderBy(col(`\`${names[position]}\``));
}

export async function planInTimeOrder(data: DataFrame, timestampCol?: string | null): Promise<Plan<Table>> {
  return planOf(await inTimeOrder(data, timestampCol));
}
