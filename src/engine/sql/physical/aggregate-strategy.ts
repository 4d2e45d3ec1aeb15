import { defaultPartitionCount } from '../../data/columns/partitioning.ts';
import { resultIsState, stateTypeOf } from '../aggregates/primitives.ts';
import { boundText, semanticKey, type Bound } from '../bound.ts';
import { asKeys, attributesOf, outputOf, type AggregateCall, type LogicalOf } from '../logical.ts';
import { describeAggregate } from './describe.ts';
import { bindReferences, gathered, shuffled, withCombine, withStep, type Physical } from './physical.ts';

type Aggregate = LogicalOf<'aggregate'>;

export interface AggregateContext {
  expectedRows: number;
  expectedGroups: number;
  /** An attribute id that nothing else has. */
  newId: () => number;
}

/** A task's hash table of this many groups stays in the cache. */
const ROWS_PER_MERGING_TASK = 160_000;

/** Enough for every core. More would cost too much where the groups turn out to be few. */
const MAX_TASKS_BY_GUESS = 32;

/** Partial aggregation is guessed to leave this share of the rows for each key. */
const SHARE_PER_KEY = 1 / 4;

/** From this many rows on, spreading the distinct values over the executors is worth a second shuffle. */
const MIN_ROWS_TO_SPREAD_DISTINCT = 1_000_000;

function mergingTasks({ keys, calls }: Aggregate, { expectedRows, expectedGroups }: AggregateContext): number {
  const keepsEveryValue = calls.some((call) => stateTypeOf(call).kind === 'array');
  const shuffledRows = expectedRows * (keepsEveryValue ? 1 : Math.min(1, SHARE_PER_KEY * keys.length));
  const guessed = Math.min(MAX_TASKS_BY_GUESS, defaultPartitionCount(shuffledRows, ROWS_PER_MERGING_TASK));
  return Math.max(guessed, defaultPartitionCount(expectedGroups));
}

/** Partial aggregation: each partition reduces its rows to one for each group, so that only those are shuffled. */
function planInTwoPhases(node: Aggregate, child: Physical, partitions: number): Physical {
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
  const isSpread = keys.length > 0 && child.partitions > 1;
  const exchange = isSpread ? shuffled(partial, keys, partitions) : gathered(partial);
  const merging = { kind: 'aggregate', keys: keys.map((key) => bindReferences(key, partial)), calls } as const;
  const input = withCombine(exchange, partial, { ...merging, phase: 'combine' });
  return withStep(input, { ...merging, phase: 'final' }, { name: 'FinalAggregate', detail, layout: outputOf(node) });
}

/** The arguments of the DISTINCT calls, if they all have the same, and no call depends on the order of the rows. */
function sharedDistinctArguments(calls: AggregateCall[]): Bound[] | undefined {
  const identityOf = ({ args }: AggregateCall): string => args.map(semanticKey).join();
  const first = calls.find((call) => call.distinct);
  const fits = (call: AggregateCall): boolean =>
    resultIsState({ ...call, distinct: false }) && (!call.distinct || identityOf(call) === identityOf(first!));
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

export function planAggregate(node: Aggregate, child: Physical, context: AggregateContext): Physical {
  const isLarge = child.partitions > 1 && context.expectedRows >= MIN_ROWS_TO_SPREAD_DISTINCT;
  const distinctArguments = isLarge && sharedDistinctArguments(node.calls);
  if (!distinctArguments) return planInTwoPhases(node, child, mergingTasks(node, context));
  const [inner, outer] = splitDistinct(node, distinctArguments, context);
  return planInTwoPhases(
    outer,
    planInTwoPhases(inner, child, mergingTasks(node, context)),
    mergingTasks(outer, context),
  );
}
