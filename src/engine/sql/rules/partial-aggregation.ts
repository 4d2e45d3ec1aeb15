import { defaultPartitionCount } from '../../data/columns/partitioning.ts';
import { stateTypeOf } from '../aggregates/aggregate.ts';
import { attributesOf, outputOf, type LogicalOf } from '../logical.ts';
import { describeAggregate } from '../physical/describe.ts';
import { gathered, localise, shuffled, withStep, type Physical } from '../physical/physical.ts';

/** Each partition first reduces its own rows to one for each group, so that only those are shuffled. */
export function planAggregate(node: LogicalOf<'aggregate'>, child: Physical, expectedGroups: number): Physical {
  const keys = attributesOf(node.keys);
  const calls = node.calls.map((call) => ({
    ...call,
    attribute: { ...call.attribute, id: 0 },
    args: call.args.map((arg) => localise(arg, child)),
  }));
  const states = node.calls.map((call) => ({ ...call.attribute, type: stateTypeOf(call) }));
  const detail = describeAggregate(node);
  const partial = withStep(
    child,
    { kind: 'aggregate', phase: 'partial', keys: node.keys.map((key) => localise(key.expression, child)), calls },
    { name: 'PartialAggregate', detail, layout: [...keys, ...states] },
  );
  const isSpread = keys.length > 0 && child.partitions > 1;
  const input = isSpread ? shuffled(partial, keys, defaultPartitionCount(expectedGroups)) : gathered(partial);
  return withStep(
    input,
    { kind: 'aggregate', phase: 'final', keys: keys.map((key) => localise(key, input)), calls },
    { name: 'FinalAggregate', detail, layout: outputOf(node) },
  );
}
