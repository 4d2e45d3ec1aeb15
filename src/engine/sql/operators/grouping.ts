import { isNumeric } from '../../data/columns/data-types.ts';
import { defineRelational } from '../analysis/analysis.ts';
import { pivoted, type Pivot } from '../analysis/pivot.ts';
import { aggregateCallsIn } from '../analysis/select-list.ts';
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
  // In Spark, a filter or a sort may repeat an aggregate, whatever it was named and computed into. So each is kept hidden.
  const repeatable = environment.followsSpark ? calls.flatMap(aggregateCallsIn) : [];
  const result = await select(
    input,
    { items: [...keys, ...calls, ...repeatable], ...groupingOf(options) },
    environment,
  );
  const visible = result.columns.length - repeatable.length;
  const hidden = result.columns.slice(visible).map((column, i) => ({ ...column, name: expressionText(repeatable[i]) }));
  return { ...result, columns: result.columns.slice(0, visible), hidden: [...hidden, ...result.hidden] };
});
