// A filter such as `row_number() OVER (...) <= 2` wants only the first rows of each window partition.
import { isIntegral } from '../../data/columns/data-types.ts';
import { conjunctsOf, isVolatile, type Attribute, type Bound } from '../bound.ts';
import type { Logical, LogicalOf, RankLimit, WindowCall } from '../logical.ts';

/** Finding the first rows takes a step for each place that a row moves, so beyond this, sorting them all costs less. */
const MAX_LIMITED_RANK = 100;

/** These depend only on the rows before. */
const LIMITED_RANKINGS = ['row_number', 'rank', 'dense_rank'];

function isRank(expression: Bound, rank: Attribute): boolean {
  if (expression.kind === 'cast') return expression.type.kind === 'long' && isRank(expression.args[0], rank);
  return expression.kind === 'attribute' && expression.id === rank.id;
}

/** The greatest value of `rank` that can meet the condition. */
function maxRankUnder(condition: Bound, rank: Attribute): number {
  if (condition.kind !== 'call' || condition.args.length !== 2) return Infinity;
  const { name, args } = condition;
  const [bound, orEqual, strictly] = isRank(args[0], rank) ? [args[1], '<=', '<'] : [args[0], '>=', '>'];
  if (!args.some((arg) => isRank(arg, rank)) || bound.kind !== 'constant' || !isIntegral(bound.type)) return Infinity;
  if (name === '=' || name === orEqual) return Number(bound.value);
  return name === strictly ? Number(bound.value) - 1 : Infinity;
}

function limitOf(calls: WindowCall[], conditions: Bound[]): RankLimit | undefined {
  const rankings = calls
    .filter((call) => call.kind === 'ranking')
    .filter(({ name }) => LIMITED_RANKINGS.includes(name));
  if (rankings.length < calls.length) return undefined;
  return rankings
    .flatMap(({ attribute, name }) =>
      conditions.map((condition) => ({ maxRank: maxRankUnder(condition, attribute), isDense: name === 'dense_rank' })),
    )
    .find(({ maxRank }) => maxRank >= 1 && maxRank <= MAX_LIMITED_RANK);
}

/** Runs after the filters have been pushed down, which leaves such a one right above its window. */
export function withRankLimit(filter: LogicalOf<'filter'>): Logical {
  const { child, conditions } = filter;
  // The user's code sees every row that it would see without the limit.
  if (child.kind !== 'window' || conditions.some(isVolatile)) return filter;
  const limit = limitOf(child.calls, conditions.flatMap(conjunctsOf));
  return limit ? { ...filter, child: { ...child, limit } } : filter;
}
