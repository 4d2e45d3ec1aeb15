// A join indexes the side whose unmatched rows it does not need. Where that side is the large one, the join is put
// together from others that stream it past the small side.
import { constant, type Attribute } from '../bound.ts';
import type { LogicalJoinType, LogicalOf } from '../logical.ts';
import { planAggregate } from './aggregate-strategy.ts';
import { isDwarfedBy, keyedJoin, planJoin, type JoinContext, type JoinSide } from './join-strategy.ts';
import { projected, type Physical } from './physical.ts';

/** The rows of `matched`, and then those of `unmatched` with nulls in the columns `missing`. */
function withUnmatched(matched: Physical, unmatched: Physical, missing: Attribute[]): Physical {
  const nulls = missing.map((attribute) => ({ attribute, expression: constant(null, attribute.type) }));
  const padded = projected(unmatched, unmatched.layout, nulls);
  return {
    kind: 'union',
    name: 'Union',
    detail: 'with the rows that have no match',
    inputs: [projected(matched, padded.layout), padded],
    layout: padded.layout,
    partitions: matched.partitions + padded.partitions,
  };
}

/** Gives undefined unless the join has keys and must keep or test each row of a side that is far the smaller. */
export function planStreamedJoin(
  node: LogicalOf<'join'>,
  left: JoinSide,
  right: JoinSide,
  context: JoinContext,
): Physical | undefined {
  const isMirrored = node.type === 'right' || (node.type === 'full' && isDwarfedBy(right, left));
  const [smallSide, largeSide] = isMirrored ? [right, left] : [left, right];
  if (node.type === 'inner' || !isDwarfedBy(smallSide, largeSide)) return undefined;
  const { probe, build, probeKeys, buildKeys, keysMatch, spec } = keyedJoin(
    node,
    smallSide.plan,
    largeSide.plan,
    context,
  );
  if (keysMatch.length === 0) return undefined;

  const large = { ...largeSide, plan: build };
  const asSmall = (plan: Physical): JoinSide => ({ ...smallSide, plan });
  const joinByKeys = (type: LogicalJoinType, first: JoinSide, second: JoinSide): Physical =>
    planJoin(
      { ...node, type, conditions: keysMatch, mark: type === 'mark' ? node.mark : undefined },
      first,
      second,
      context,
    );
  const withKeyOfSmall = (plan: Physical): Physical =>
    joinByKeys('semi', { ...large, plan }, asSmall(projected(probe, probeKeys)));

  if (spec.type === 'single' || spec.otherConditions.length > 0) {
    if (spec.type === 'full') return undefined;
    return planJoin({ ...node, type: spec.type }, smallSide, { ...large, plan: withKeyOfSmall(build) }, context);
  }
  const keys = [...new Map(buildKeys.map((key) => [key.id, key])).values()];
  const matchedKeys = planAggregate(
    { kind: 'aggregate', child: node, keys: keys.map((key) => ({ attribute: key, expression: key })), calls: [] },
    withKeyOfSmall(projected(build, keys)),
    { expectedRows: smallSide.expectedRows, expectedGroups: smallSide.expectedRows, newId: context.newId },
  );
  const testSmall = (type: LogicalJoinType): Physical => joinByKeys(type, asSmall(probe), asSmall(matchedKeys));
  if (spec.type !== 'left' && spec.type !== 'full') return testSmall(spec.type);
  const matched = joinByKeys(spec.type === 'full' ? 'left' : 'inner', large, asSmall(probe));
  return withUnmatched(matched, testSmall('anti'), build.layout);
}
