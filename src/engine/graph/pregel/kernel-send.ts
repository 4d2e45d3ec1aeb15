// The edge phase of a dense superstep whose messages are shipped and merge by adding. It calls no user's function.
import { graphKernels } from '../kernels.ts';
import type { ArcView } from './arc-view.ts';
import { sourceMessagesOf } from './mirrors.ts';
import { segmentOf, stampOf, type Frontier } from './state.ts';
import type { PregelWorker } from './worker.ts';

/** As assembly/group-sums.ts numbers them. */
const WEIGHT_TYPES: unknown[] = [undefined, Float64Array, Float32Array, Int32Array];

export function sumInKernels(worker: PregelWorker, view: ArcView, frontier: Frontier): void {
  const { task, state, compiled } = worker;
  const { offsets, localSources, sources, targets } = view;
  const { inbox, segments, vertices, values } = compiled.sides.targets.mail!;
  const kernels = graphKernels(task.heap);
  const messages = sourceMessagesOf(worker, view, frontier);
  const weights = view.attributes.at(0)?.numbers;
  const type = WEIGHT_TYPES.indexOf(weights?.constructor);
  const [sums, receivers] = [values, vertices].map((outbox) => outbox.subarray(view.bases.targets));
  const toSum = [offsets, localSources, messages, weights, sums].map((array) => array?.byteOffset ?? 0);

  // If the source must be active, `messages` allow for that already.
  const { activeDirection } = state.program;
  const stamp = stampOf(frontier.superstep);
  const targetStamp = activeDirection === 'in' || activeDirection === 'both' ? stamp : 0;
  const eitherStamp = activeDirection === 'either' ? stamp : 0;
  const doAllSend = kernels.doAllSend(sources.length, messages.byteOffset);
  const arrays = [receivers, sources, targets, compiled.stamps].map(({ byteOffset }) => byteOffset);
  const toPost = [...toSum, ...arrays, targetStamp, eitherStamp, doAllSend];

  for (let range = 0; range < state.ranges.count; range++) {
    task.checkCancelled();
    const [first, last] = [view.cuts.targets[range], view.cuts.targets[range + 1]];
    if (first === last) continue;
    const end = segments.byteOffset + segments.BYTES_PER_ELEMENT * (segmentOf(state, view.number, range) + 1);
    if (doAllSend) kernels.sumGroups(first, last, type, ...toSum);
    inbox.taskState.delivered += kernels.postSums(first, last, type, end, ...toPost);
  }
}
