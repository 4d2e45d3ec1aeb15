import { isNumeric } from '../../data/columns/data-types.ts';
import { defineRelational } from '../analysis/analysis.ts';
import { pivoted, type Pivot } from '../analysis/pivot.ts';
import { withoutAlias } from '../analysis/select-list.ts';
import { select, type Selection } from '../analysis/select.ts';
import { call, type Expression } from '../syntax/ast.ts';
import { expressionText } from '../syntax/expression-text.ts';
import { checkSetCount, setsOf } from '../syntax/grouping-sets.ts';

export interface GroupByOptions {
  keys: Expression[];
  /** The aggregates, or the name of one function to apply to every numeric column. */
  aggregates: Expression[] | string;
  pivot?: Pivot;
  /** Which of the keys to group by, if not just all. */
  sets?: 'rollup' | 'cube' | Expression[][];
}

function groupingOf({ keys, sets }: GroupByOptions): Pick<Selection, 'groupBy' | 'groupingSets'> {
  if (!sets) return { groupBy: keys };
  if (typeof sets === 'string') {
    const elements = keys.map((_, position) => [position]);
    return { groupBy: keys, groupingSets: setsOf(sets, elements, undefined) };
  }
  checkSetCount(sets.length, undefined);
  const all = [...keys];
  return { groupingSets: sets.map((set) => set.map((key) => all.push(key) - 1)), groupBy: all };
}

export const groupBy = defineRelational('groupBy', 1, async ([input], options: GroupByOptions, environment) => {
  const { keys, aggregates, pivot } = options;
  const numbers = input.columns.filter(({ attribute }) => isNumeric(attribute.type));
  const calls =
    typeof aggregates === 'string'
      ? numbers.map(({ name }) => call(aggregates, [{ kind: 'column', path: [name] }]))
      : aggregates;
  if (pivot) return pivoted(input, keys, calls, pivot, environment);
  const result = await select(input, { items: [...keys, ...calls], ...groupingOf(options) }, environment);
  // A star or a generator gives several columns, which then cannot be told by their position.
  if (!environment.followsSpark || result.columns.length !== keys.length + calls.length) return result;
  const columns = result.columns.map((column, i) =>
    i < keys.length ? column : { ...column, aggregate: expressionText(withoutAlias(calls[i - keys.length])) },
  );
  return { ...result, columns };
});
