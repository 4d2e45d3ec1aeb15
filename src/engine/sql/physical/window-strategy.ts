import type { Step } from '../kernels/pipeline.ts';
import { attributesOf, type LogicalOf, type WindowCall } from '../logical.ts';
import { describeNode } from './describe.ts';
import { bindReferences, gathered, localKeys, partitionsForRows, shuffled, withStep } from './physical.ts';
import type { Physical } from './physical.ts';

/** Brings each window partition's rows together. Under a limit on their rank, most are dropped before they are moved. */
export async function planWindow(
  node: LogicalOf<'window'>,
  child: Physical,
  estimateRows: () => Promise<number>,
  partitions?: number,
): Promise<Physical> {
  const { limit } = node;
  const keys = {
    partitionBy: node.partitionBy.map((key) => bindReferences(key, child)),
    orderBy: localKeys(node.orderBy, child),
  };
  const limited = limit
    ? withStep(
        child,
        { kind: 'group limit', ...keys, ...limit },
        { name: 'WindowGroupLimit', detail: `rows that may rank among the first ${limit.maxRank}` },
      )
    : child;
  const isSpread = node.partitionBy.length > 0 && (child.partitions > 1 || (partitions ?? 1) > 1);
  const input = isSpread
    ? shuffled(limited, node.partitionBy, partitions ?? partitionsForRows(await estimateRows()))
    : gathered(limited);
  const calls = node.calls.map(
    (call) =>
      ({
        ...call,
        attribute: { ...call.attribute, id: 0 },
        args: call.args.map((arg) => bindReferences(arg, input)),
      }) as WindowCall,
  );
  const step: Step = { kind: 'window', ...keys, calls };
  const layout = [...input.layout, ...attributesOf(node.calls)];
  return withStep(input, step, { name: 'Window', detail: describeNode(node), layout });
}
