// While every arc sends its source's number, or that times its weight, and numbers merge by adding, a superstep is a
// round of PageRank. It then uses the same bundles, and needs no outbox and no test of activity: the receivers are the
// vertices that arcs point at.
import type { LoopStep } from '../../core/executor/loop.ts';
import type { Batch } from '../../data/columns/types.ts';
import type { EdgeSums } from '../edges/sums.ts';
import { columnAt, type NamedColumn } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import { isSourceOnly, type Program } from './program.ts';
import type { Limits } from './superstep.ts';
import type { Collector } from './update-phase.ts';
import type { PregelWorker } from './worker.ts';

/** Making the bundles costs about what they save in this many supersteps, and a stage that a small graph never repays. */
const MIN_SUPERSTEPS = 8;
const MIN_ARCS = 2 ** 16;

/** Bundles are a copy of the arcs, for which a huge graph may have no room. The budget must not choose, as sums would differ. */
const MAX_BYTES = 2 ** 28;

/**
 * Whether a run starts out with bundles, given the parts of its edge columns. It leaves them for good when a source sends
 * nothing, or an arc is inactive. With `'both'` the active arcs are only estimated, so that is not known.
 */
export function canUseBundles(
  program: Program,
  { arcs, maxIter }: Limits,
  weights: readonly NamedColumn<Batch>[],
): boolean {
  if (!isSourceOnly(program) || !program.mergesByAdding || program.activeDirection === 'both') return false;
  const areDoubles = weights.map(columnAt).every((part) => part.encoding === 'plain' && part.values.$slice === 'f64');
  const bytes = arcs * (Int32Array.BYTES_PER_ELEMENT + program.attributes.length * Float64Array.BYTES_PER_ELEMENT);
  return areDoubles && arcs >= MIN_ARCS && bytes <= MAX_BYTES && maxIter >= MIN_SUPERSTEPS;
}

/** The stage that leaves the sums in the inbox, or the one that must come before it. */
export function bundledStage(
  { sendTasks, bounds }: EdgeSums,
  hasSent: boolean,
): LoopStep<'sendValues' | 'receiveSums'> {
  if (sendTasks > 0 && !hasSent) return { phase: 'sendValues', tasks: sendTasks };
  return { phase: 'receiveSums', tasks: bounds.length - 1 };
}

export function bundleCollector({ task, state: { ranges, inbox }, degrees }: PregelWorker): Collector {
  const arrays = [degrees.targets.byteOffset, inbox.kinds.offset, inbox.receivers.offset];
  return (range) => graphKernels(task.heap).listTargets(...boundsOf(ranges, range), ...arrays);
}
