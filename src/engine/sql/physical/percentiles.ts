import { groupBy } from '../../core/common/group-by.ts';
import type { Block } from '../../core/driver/dataset.ts';
import type { Planner } from '../../core/driver/job.ts';
import { isWideDecimal } from '../../data/columns/storage.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { AggregateSpec } from '../aggregates/aggregate.ts';
import { findBrackets, sampleColumns } from '../aggregates/bracketed-percentile.ts';
import { isVolatile, semanticKey } from '../bound.ts';
import type { AggregateCall, Bracket, LogicalOf } from '../logical.ts';
import { expectedBytesBelow } from './combining.ts';
import { withStep, type Physical } from './physical.ts';

/** The values of percentiles are kept, in one pass, while they would take less than this share of the budget. */
const MAX_KEPT_SHARE = 1 / 4;

function canBracket({ primitive, distinct, args }: AggregateCall): boolean {
  return primitive === 'percentile' && !distinct && !isWideDecimal(args[0].type) && !isVolatile(args[0]);
}

/** The aggregate, with its percentiles found in two passes if their values may not fit. They come out the same. */
export function withPercentilesThatFit(node: LogicalOf<'aggregate'>, input: Physical, budget: number): typeof node {
  const count = node.keys.length === 0 ? node.calls.filter(canBracket).length : 0;
  if (count === 0 || (count * expectedBytesBelow(input)) / input.layout.length <= MAX_KEPT_SHARE * budget) return node;
  const bracketed = (call: AggregateCall): AggregateCall =>
    canBracket(call) ? { ...call, percentiles: { ...call.percentiles!, brackets: [] } } : call;
  return { ...node, calls: node.calls.map(bracketed) };
}

function ascendingFractions({ percentiles }: AggregateCall): number[] {
  return percentiles!.fractions.map((fraction) => (percentiles!.descending ? 1 - fraction : fraction));
}

/** Runs the first pass for the percentiles of a partial aggregate over `input`, if any need one. */
export async function withBrackets<Spec extends AggregateSpec>(
  planner: Planner,
  spec: Spec,
  input: Physical,
  blocksOf: (plan: Physical) => Promise<readonly Block<Batch>[]>,
): Promise<Spec> {
  const bracketed = spec.calls.filter(({ percentiles }) => percentiles?.brackets);
  if (spec.phase !== 'partial' || bracketed.length === 0) return spec;
  const byColumn = [...groupBy(bracketed, ({ args }) => semanticKey(args[0])).values()];
  const columns = byColumn.map(([call]) => call.args[0]);
  const layout = byColumn.map(([call]) => ({ ...call.attribute, type: call.args[0].type }));
  const partitions = await blocksOf(
    withStep(input, { kind: 'project', columns }, { name: 'Project', detail: '', layout }),
  );
  const samples = planner.dataset({ name: 'Sample the ranks', task: sampleColumns, shared: undefined, partitions });
  const found = await planner.summarize(
    planner.dataset({
      name: 'Bracket the percentiles',
      task: findBrackets,
      shared: { samples },
      partitions: byColumn.map((calls) => calls.flatMap(ascendingFractions)),
      retention: 'kept',
    }),
  );
  const completed = new Map<AggregateCall, AggregateCall>();
  byColumn.forEach((calls, column) => {
    const rest = [...found[column]] as Bracket[];
    for (const call of calls) {
      const brackets = rest.splice(0, call.percentiles!.fractions.length);
      completed.set(call, { ...call, percentiles: { ...call.percentiles!, brackets } });
    }
  });
  return { ...spec, calls: spec.calls.map((call) => completed.get(call) ?? call) };
}
