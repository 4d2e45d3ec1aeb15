// While every arc sends its source's number and numbers merge by adding, a superstep is a round of PageRank. It then uses
// the same bundles, and needs no outbox and no test of activity: the receivers are the vertices that arcs point at.
import type { LoopStep } from '../../core/executor/loop.ts';
import type { EdgeSums } from '../edges/sums.ts';
import { graphKernels } from '../kernels.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import { isSourceOnly, type Program } from './program.ts';
import type { Limits } from './superstep.ts';
import type { Collector } from './update-phase.ts';
import type { PregelWorker } from './worker.ts';

/** Making the bundles costs about what they save in this many supersteps, and a stage that a small graph never repays. */
const MIN_SUPERSTEPS = 6;
const MIN_ARCS = 2 ** 16;

/**
 * Whether a run starts out with bundles. It leaves them for good when a source sends nothing, or too few arcs are active.
 * With `'both'` the active arcs are only estimated, so that is not known.
 */
export function canUseBundles(program: Program, { arcs, maxIter }: Limits): boolean {
  const isPlainSum = isSourceOnly(program) && program.mergesByAdding && program.attributes.length === 0;
  return isPlainSum && program.activeDirection !== 'both' && arcs >= MIN_ARCS && maxIter >= MIN_SUPERSTEPS;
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
