import { defaultPartitionCount } from '../../data/columns/partitioning.ts';
import { stateTypeOf } from '../aggregates/aggregate.ts';
import { attributesOf, outputOf, type LogicalOf } from '../logical.ts';
import { describeAggregate } from './describe.ts';
import { bindReferences, gathered, shuffled, withCombine, withStep, type Physical } from './physical.ts';

/** Partial aggregation: each partition reduces its rows to one for each group, so that only those are shuffled. */
export function planAggregate(node: LogicalOf<'aggregate'>, child: Physical, expectedGroups: number): Physical {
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
  const exchange = isSpread ? shuffled(partial, keys, defaultPartitionCount(expectedGroups)) : gathered(partial);
  const merging = { kind: 'aggregate', keys: keys.map((key) => bindReferences(key, partial)), calls } as const;
  const input = withCombine(exchange, partial, { ...merging, phase: 'combine' });
  return withStep(input, { ...merging, phase: 'final' }, { name: 'FinalAggregate', detail, layout: outputOf(node) });
}
