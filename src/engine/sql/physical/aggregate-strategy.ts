// Unused calls have been pruned by now, unless the result is cached. So a choice that goes by the calls must change
// neither the results of the others, nor the groups' order and partitions.
import { defaultPartitionCount } from '../../data/columns/partitioning.ts';
import { LONG } from '../../data/columns/data-types.ts';
import { dependsOnGrouping, resultIsState, stateTypeOf } from '../aggregates/primitives.ts';
import { boundText, semanticKey, type Attribute, type Bound } from '../bound.ts';
import { asKeys, attributesOf, outputOf, type AggregateCall, type LogicalOf } from '../logical.ts';
import { describeAggregate } from './describe.ts';
import {
  bindReferences,
  gathered,
  localKeys,
  projected,
  shuffled,
  withCombine,
  withStep,
  type Physical,
} from './physical.ts';

type Aggregate = LogicalOf<'aggregate'>;

export interface AggregateContext {
  expectedRows: number;
  expectedGroups: number;
  /** An attribute id that nothing else has. */
  newId: () => number;
  /** If set, the groups end in this many partitions, even if the rows come from one. */
  partitions?: number;
}

/** A task's hash table of this many groups stays in the cache. */
const ROWS_PER_MERGING_TASK = 160_000;

/** Enough for every core. More would cost too much where the groups turn out to be few. */
const MAX_TASKS_BY_GUESS = 32;

/** Partial aggregation is guessed to leave this share of the rows for each key. */
const SHARE_PER_KEY = 1 / 4;

/** From this many rows on, spreading the distinct values over the executors is worth a second shuffle. */
const MIN_ROWS_TO_SPREAD_DISTINCT = 1_000_000;

/** `shuffledShare` is how many of the rows partial aggregation is guessed to leave. */
function mergingTasks(shuffledShare: number, { expectedRows, expectedGroups }: AggregateContext): number {
  const guessed = defaultPartitionCount(expectedRows * Math.min(1, shuffledShare), ROWS_PER_MERGING_TASK);
  return Math.max(Math.min(MAX_TASKS_BY_GUESS, guessed), defaultPartitionCount(expectedGroups));
}

/** Partial aggregation: each partition reduces its rows to one for each group, so that only those are shuffled. */
function planInTwoPhases(node: Aggregate, child: Physical, partitions: number, alwaysShuffles = false): Physical {
  const keys = attributesOf(node.keys);
  const calls = node.calls.map((call) => ({
    ...call,
    attribute: { ...call.attribute, id: 0 },
    args: call.args.map((arg) => bindReferences(arg, child)),
  }));
  const states = node.calls.map((call) => ({ ...call.attribute, type: stateTypeOf(call) }));
  const detail = describeAggregate(node);
  const partial = withStep(
    child,
    { kind: 'aggregate', phase: 'partial', keys: node.keys.map((key) => bindReferences(key.expression, child)), calls },
    { name: 'PartialAggregate', detail, layout: [...keys, ...states] },
  );
  const isSpread = keys.length > 0 && (child.partitions > 1 || alwaysShuffles);
  const exchange = isSpread ? shuffled(partial, keys, partitions) : gathered(partial);
  const merging = { kind: 'aggregate', keys: keys.map((key) => bindReferences(key, partial)), calls } as const;
  const input = withCombine(exchange, partial, { ...merging, phase: 'combine' });
  return withStep(input, { ...merging, phase: 'final' }, { name: 'FinalAggregate', detail, layout: outputOf(node) });
}

function mergesInAnyOrder(call: AggregateCall): boolean {
  return resultIsState(call) && !dependsOnGrouping(call);
}

/** The arguments of the DISTINCT calls, if they all have the same, and no call depends on the order of the rows. */
function sharedDistinctArguments(calls: AggregateCall[]): Bound[] | undefined {
  const identityOf = ({ args }: AggregateCall): string => args.map(semanticKey).join();
  const first = calls.find((call) => call.distinct);
  const fits = (call: AggregateCall): boolean =>
    mergesInAnyOrder({ ...call, distinct: false }) && (!call.distinct || identityOf(call) === identityOf(first!));
  return first && calls.every(fits) ? first.args : undefined;
}

/** As in Spark, the inner aggregate also groups by the distinct values. The outer one merges its other calls' results. */
function splitDistinct(
  node: Aggregate,
  args: Bound[],
  { newId }: AggregateContext,
): [inner: Aggregate, outer: Aggregate] {
  const values = args.map((expression) => ({
    attribute: { kind: 'attribute', id: newId(), name: boundText(expression), type: expression.type } as const,
    expression,
  }));
  const inner = { ...node, keys: [...node.keys, ...values], calls: node.calls.filter((call) => !call.distinct) };
  const calls = node.calls.map((call): AggregateCall =>
    call.distinct
      ? { ...call, distinct: false, args: attributesOf(values) }
      : { ...call, mergesResults: true, args: [call.attribute, call.attribute] },
  );
  return [inner, { ...node, child: inner, keys: asKeys(attributesOf(node.keys)), calls }];
}

/** Has `plan` also find each group's first row, and sorts by that, which is the order that a plain aggregate gives. */
function inOrderOfAppearance(node: Aggregate, id: number, plan: (node: Aggregate) => Physical): Physical {
  const rowId: Bound = { kind: 'call', name: 'monotonically_increasing_id', args: [], type: LONG, risk: 'volatile' };
  const attribute: Attribute = { kind: 'attribute', id, name: 'first row', type: LONG };
  const firstRow: AggregateCall = { attribute, primitive: 'min_by', args: [rowId, rowId], distinct: false };
  const groups = plan({ ...node, calls: [...node.calls, firstRow] });
  const keys = localKeys([{ expression: attribute, descending: false, nullsFirst: true }], groups);
  return projected(withStep(groups, { kind: 'sort', keys }, { name: 'Sort', detail: 'by first row' }), outputOf(node));
}

export function planAggregate(node: Aggregate, child: Physical, context: AggregateContext): Physical {
  const partitions = context.partitions ?? mergingTasks(SHARE_PER_KEY * node.keys.length, context);
  const isLarge = child.partitions > 1 && context.expectedRows >= MIN_ROWS_TO_SPREAD_DISTINCT;
  const args = isLarge && sharedDistinctArguments(node.calls);
  if (!args) return planInTwoPhases(node, child, partitions, (context.partitions ?? 1) > 1);
  const spread = (aggregate: Aggregate): Physical => {
    const [inner, outer] = splitDistinct(aggregate, args, context);
    return planInTwoPhases(outer, planInTwoPhases(inner, child, mergingTasks(1, context)), partitions);
  };
  return node.keys.length === 0 ? spread(node) : inOrderOfAppearance(node, context.newId(), spread);
}
