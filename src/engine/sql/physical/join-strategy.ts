import { groupBy } from '../../core/common/group-by.ts';
import { boundText, conjunctsOf, isSafe, isVolatile, semanticKey, usesOnly } from '../bound.ts';
import type { Attribute, Bound, BoundOf } from '../bound.ts';
import { asComparison, failsOnlyByOverflow } from '../comparisons.ts';
import type { JoinKey } from '../kernels/join-keys.ts';
import type { JoinSpec } from '../kernels/join.ts';
import type { MemoryBudget } from '../kernels/memory-budget.ts';
import type { Inequality, JoinRange } from '../kernels/range-index.ts';
import type { LogicalOf } from '../logical.ts';
import { partitionsByRules, type SparkRules } from '../spark-rules.ts';
import { describeJoin } from './describe.ts';
import { gathered, bindReferences, partitionsForRows, projected, shuffled, type Physical } from './physical.ts';

/** A build side up to this size is indexed once and broadcast. For a larger one, both sides are shuffled by key. */
const MAX_BROADCAST_ROWS = 1_000_000;

/** Shuffling a side holds all of it in memory, so one of more rows than this is streamed past the other if at all sensible. */
const MAX_SHUFFLED_ROWS = 4_000_000;

/** It is sensible when the other side is this many times smaller. */
const MIN_BROADCAST_RATIO = 4;

/** A right side up to this size is always the build side, so that the rows of the left side keep their order. */
const MAX_SMALL_SIDE_ROWS = 50_000;

export interface JoinSide {
  plan: Physical;
  expectedRows: number;
}

interface Equality {
  condition: BoundOf<'call'>;
  probe: Bound;
  build: Bound;
}

/**
 * A key is computed for every row of its side, so one that may fail must be the first condition. Arithmetic is allowed
 * anywhere, as in Spark, or `a.user = b.user AND a.n = b.n + 1` would try all the pairs of each user.
 */
function asEquality(condition: Bound, isFirst: boolean, probe: Physical, build: Physical): Equality | undefined {
  const comparison = asComparison(condition, probe.layout, build.layout);
  if (comparison?.sign !== 0 || !(isFirst || failsOnlyByOverflow(condition))) return undefined;
  return { condition: condition as BoundOf<'call'>, probe: comparison.left, build: comparison.right };
}

/** Sorts by the build expression that most inequalities limit, which for BETWEEN is one with both its bounds. */
function rangeOf(conditions: Bound[], probe: Physical, build: Physical): JoinRange | undefined {
  const inequalities = conditions.flatMap((condition): Inequality[] => {
    const comparison = asComparison(condition, probe.layout, build.layout);
    if (!comparison || comparison.sign === 0 || isVolatile(condition)) return [];
    const { left, right, sign, isStrict } = comparison;
    return [{ probe: bindReferences(left, probe), build: bindReferences(right, build), sign, isStrict }];
  });
  const alike = groupBy(inequalities, (inequality) => semanticKey(inequality.build));
  const [sorted, ...others] = [...alike.values()].sort((a, b) => b.length - a.length);
  return sorted && { sorted, other: others[0]?.[0] };
}

/** Adds the keys that are not columns yet. Their ids are negative, unlike any other column's. */
function withKeyColumns(side: Physical, keys: Bound[], newId: () => number): [Physical, Attribute[]] {
  const attributes = keys.map((key): Attribute =>
    key.kind === 'attribute' ? key : { kind: 'attribute', id: newId(), name: boundText(key), type: key.type },
  );
  const computed = keys.flatMap((expression, i) =>
    expression.kind === 'attribute' ? [] : { attribute: attributes[i], expression },
  );
  return [computed.length > 0 ? projected(side, side.layout, computed) : side, attributes];
}

export interface JoinContext {
  rules?: SparkRules;
  budget: MemoryBudget;
  newId: () => number;
}

/** Both sides with their keys as columns, and what a task needs to match their rows. */
interface KeyedJoin {
  probe: Physical;
  build: Physical;
  probeKeys: Attribute[];
  buildKeys: Attribute[];
  /** That each probe key equals its build key. */
  keysMatch: Bound[];
  spec: JoinSpec;
}

function equalitiesAmong(conditions: Bound[], probe: Physical, build: Physical): Equality[] {
  return conditions.flatMap((condition, i) => asEquality(condition, i === 0, probe, build) ?? []);
}

export function keyedJoin(
  node: LogicalOf<'join'>,
  probeSide: Physical,
  buildSide: Physical,
  context: JoinContext,
): KeyedJoin {
  const conditions = node.conditions.flatMap(conjunctsOf);
  const equalities = equalitiesAmong(conditions, probeSide, buildSide);
  const [probe, probeKeys] = withKeyColumns(
    probeSide,
    equalities.map((equality) => equality.probe),
    context.newId,
  );
  const [build, buildKeys] = withKeyColumns(
    buildSide,
    equalities.map((equality) => equality.build),
    context.newId,
  );

  const both = { layout: [...probe.layout, ...build.layout] };
  const keysOf = (keys: Attribute[], side: Physical): JoinKey[] =>
    keys.map((key, i) => ({ attribute: bindReferences(key, side), nullSafe: equalities[i].condition.name === '<=>' }));
  const keysMatch = equalities.map(({ condition }, i) => ({ ...condition, args: [probeKeys[i], buildKeys[i]] }));
  const spec: JoinSpec = {
    type: node.type === 'right' ? 'left' : node.type,
    probeKeys: keysOf(probeKeys, probe),
    buildKeys: keysOf(buildKeys, build),
    buildTypes: build.layout.map(({ type }) => type),
    keyConditions: keysMatch.map((condition) => bindReferences(condition, both)),
    otherConditions: conditions
      .filter((condition) => !equalities.some((equality) => equality.condition === condition))
      .map((condition) => bindReferences(condition, both)),
    range: rangeOf(conditions, probe, build),
    probeConditions: conditions
      .filter((condition) => isSafe(condition) && usesOnly(condition, probe.layout))
      .map((condition) => bindReferences(condition, probe)),
    limit: Infinity,
    budget: context.budget,
  };
  return { probe, build, probeKeys, buildKeys, keysMatch, spec };
}

function shouldBuildLeft(node: LogicalOf<'join'>, left: JoinSide, right: JoinSide): boolean {
  const isLeftSmaller = right.expectedRows > Math.max(left.expectedRows, MAX_SMALL_SIDE_ROWS);
  return node.type === 'right' || (node.type === 'inner' && isLeftSmaller);
}

function shouldBroadcast(probe: JoinSide, build: JoinSide): boolean {
  if (build.expectedRows <= MAX_BROADCAST_ROWS) return true;
  return probe.expectedRows > Math.max(MAX_SHUFFLED_ROWS, MIN_BROADCAST_RATIO * build.expectedRows);
}

/** Whether `small` can be broadcast and `large`, which is many times its size, cannot. */
export function isDwarfedBy(small: JoinSide, large: JoinSide): boolean {
  const { expectedRows } = small;
  return (
    expectedRows <= MAX_BROADCAST_ROWS &&
    large.expectedRows > Math.max(MAX_BROADCAST_ROWS, MIN_BROADCAST_RATIO * expectedRows)
  );
}

/**
 * Estimates ignore filters, so before a large side is shuffled, the other is counted to see if it is small after all.
 * `countRows` may stop once it has counted `most`.
 */
export async function withSmallSideCounted(
  node: LogicalOf<'join'>,
  sides: [left: JoinSide, right: JoinSide],
  countRows: (plan: Physical, most: number) => Promise<number>,
): Promise<[JoinSide, JoinSide]> {
  const built = shouldBuildLeft(node, ...sides) ? 0 : 1;
  if (shouldBroadcast(sides[1 - built], sides[built]) || isDwarfedBy(sides[1 - built], sides[built])) return sides;
  const hasKeys = equalitiesAmong(node.conditions.flatMap(conjunctsOf), sides[0].plan, sides[1].plan).length > 0;
  for (const candidate of node.type === 'inner' || hasKeys ? [built, 1 - built] : [built]) {
    if (sides[1 - candidate].expectedRows <= MAX_SHUFFLED_ROWS) continue;
    const { plan } = sides[candidate];
    const rows = await countRows(plan, MAX_BROADCAST_ROWS + 1);
    // Gathering ends the stage where the count did, so the rows are not computed again.
    const counted = { plan: gathered(plan), expectedRows: rows };
    if (rows <= MAX_BROADCAST_ROWS) return candidate === 0 ? [counted, sides[1]] : [sides[0], counted];
  }
  return sides;
}

/** Chooses the side to index, and whether to broadcast it or shuffle both. With no key or range, every pair is a candidate. */
export function planJoin(node: LogicalOf<'join'>, left: JoinSide, right: JoinSide, context: JoinContext): Physical {
  const buildsLeft = shouldBuildLeft(node, left, right);
  const [probeSide, buildSide] = buildsLeft ? [right, left] : [left, right];
  const { probe, build, probeKeys, buildKeys, spec } = keyedJoin(node, probeSide.plan, buildSide.plan, context);
  const hasKeys = probeKeys.length > 0;
  const layout = node.mark
    ? [...probe.layout, node.mark]
    : node.type === 'semi' || node.type === 'anti'
      ? probe.layout
      : [...probe.layout, ...build.layout];
  const detail = `${describeJoin(node)}, building the ${buildsLeft ? 'left' : 'right'} side`;

  // A full join must see all the probe rows of a key together, to know which build rows had no match.
  if (hasKeys && (node.type === 'full' || context.rules?.avoidsBroadcast || !shouldBroadcast(probeSide, buildSide))) {
    const rows = left.expectedRows + right.expectedRows;
    const partitions = partitionsByRules(context.rules, rows) ?? partitionsForRows(rows);
    const inputs = [shuffled(probe, probeKeys, partitions), shuffled(build, buildKeys, partitions)];
    return { kind: 'join', name: 'ShuffleHashJoin', detail, inputs, spec, layout, partitions };
  }
  const broadcast: Physical = {
    kind: 'broadcast',
    name: 'Broadcast',
    detail: '',
    inputs: [gathered(build)],
    keys: spec.buildKeys,
    range: spec.range,
    layout: build.layout,
    partitions: 1,
  };
  const input = node.type === 'full' ? gathered(probe) : probe;
  const name = hasKeys ? 'BroadcastHashJoin' : spec.range ? 'BroadcastRangeJoin' : 'BroadcastNestedLoopJoin';
  return { kind: 'join', name, detail, inputs: [input, broadcast], spec, layout, partitions: input.partitions };
}
