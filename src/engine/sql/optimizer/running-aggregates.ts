// A subquery such as (SELECT sum(v) FROM t WHERE t.k = o.k AND t.x < o.x) aggregates a join with quadratically many
// pairs. Sorting the outer values in among the table's rows turns it into a running aggregate, which lists no pair.
import { BOOLEAN, LONG } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { attributesIn, boundText, constant, TRUE, usesOnly, type Attribute, type Bound } from '../bound.ts';
import { asComparison, failsOnlyByOverflow, type Comparison } from '../comparisons.ts';
import { attributesOf, extend, filter, outputOf } from '../logical.ts';
import type { AggregateCall, Logical, LogicalOf, WindowCall } from '../logical.ts';

/** Ids from the analysis count up from 1, and those of join keys down from -1. No id reaches a task. */
let lastId = 2 ** 30;

function newAttribute(name: string, type: DataType): Attribute {
  return { kind: 'attribute', id: ++lastId, name, type };
}

/** These would show the order in which they met the rows. */
const ORDERED_PRIMITIVES = ['first', 'last', 'collect', 'mode'];

const test = (name: string, ...args: Bound[]): Bound => ({ kind: 'call', name, args, type: BOOLEAN, risk: 'safe' });

function hasDistinctRows(node: Logical): boolean {
  let source = node;
  while (source.kind === 'filter') source = source.child;
  return source.kind === 'aggregate' && source.calls.length === 0;
}

/** The equalities and then the one inequality of the join below, if each row of its right side is one group. */
function comparisonsUnder({ child: join, keys, calls }: LogicalOf<'aggregate'>): Comparison[] | undefined {
  if (join.kind !== 'join' || join.type !== 'inner' || !hasDistinctRows(join.right)) return undefined;
  const [left, right] = [outputOf(join.left), outputOf(join.right)];
  const isByRight =
    keys.every(({ expression }) => expression.kind === 'attribute' && usesOnly(expression, right)) &&
    attributesIn(keys.map((key) => key.expression)).size === right.length;
  const isOfLeft = ({ primitive, args }: AggregateCall): boolean =>
    !ORDERED_PRIMITIVES.includes(primitive) && args.every((arg) => usesOnly(arg, left) && failsOnlyByOverflow(arg));
  if (!isByRight || !calls.every(isOfLeft) || !join.conditions.every(failsOnlyByOverflow)) return undefined;
  const comparisons = join.conditions.flatMap((condition) => asComparison(condition, left, right) ?? []);
  const inequalities = comparisons.filter(({ sign }) => sign !== 0);
  if (comparisons.length < join.conditions.length || inequalities.length !== 1) return undefined;
  return [...comparisons.filter(({ sign }) => sign === 0), ...inequalities];
}

export function asRunningAggregate(node: LogicalOf<'aggregate'>): Logical | undefined {
  const comparisons = comparisonsUnder(node);
  if (!comparisons) return undefined;
  const join = node.child as LogicalOf<'join'>;
  const { sign, isStrict } = comparisons.at(-1)!;

  const sources: { left: Bound; right: Bound; attribute: Attribute }[] = [];
  const unite = (left: Bound, right: Bound, attribute = newAttribute(boundText(left), left.type)): Attribute => {
    sources.push({ left, right, attribute });
    return attribute;
  };
  const compared = comparisons.map(({ left, right }) => unite(left, right));
  const isOuter = unite(constant(false, BOOLEAN), TRUE, newAttribute('outer', BOOLEAN));
  for (const { attribute, expression } of node.keys) unite(constant(null, attribute.type), expression, attribute);
  const matches = newAttribute('matches', LONG);
  const counting: AggregateCall = { attribute: matches, primitive: 'count', args: [], distinct: false };
  // The outer rows have nulls for arguments, which every aggregate skips.
  const calls = [...node.calls, counting].map((call): WindowCall => {
    const args = (call.args.length > 0 ? call.args : [TRUE]).map((arg) => unite(arg, constant(null, arg.type)));
    return { ...call, kind: 'aggregate', args, frame: { unit: 'rows', start: -Infinity, end: 0 } };
  });

  const inputs = (['left', 'right'] as const).map((side) => {
    const computed = sources.map(({ attribute: { name, type }, [side]: expression }) => ({
      attribute: newAttribute(name, type),
      expression,
    }));
    return { node: extend(join[side], computed), columns: attributesOf(computed) };
  });
  const comparable = compared.filter((_, i) => comparisons[i].name !== '<=>').map((key) => test('isnotnull', key));
  const running: Logical = {
    kind: 'window',
    child: filter({ kind: 'union', inputs, columns: attributesOf(sources) }, comparable),
    partitionBy: compared.slice(0, -1),
    orderBy: [
      { expression: compared.at(-1)!, descending: sign < 0, nullsFirst: true },
      { expression: isOuter, descending: isStrict, nullsFirst: true },
    ],
    calls,
    site: node.site,
  };
  const groups = filter(running, [isOuter, test('>', matches, constant(0, LONG))]);
  return { kind: 'project', child: groups, kept: outputOf(node), computed: [] };
}
