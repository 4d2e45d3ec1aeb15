// The edge phase of a dense superstep: a partition scans all its arcs, and posts one merged message for each vertex.
import { graphKernels } from '../kernels.ts';
import type { ArcView } from './arc-view.ts';
import type { DenseScan } from './loops.ts';
import { SIDES } from './program.ts';
import { Mail, stampOf, type Frontier } from './state.ts';
import type { PregelWorker } from './worker.ts';

function emptyMailboxes({ compiled, state }: PregelWorker, view: ArcView): void {
  const ranges = state.ranges.count;
  for (const side of SIDES) {
    const { mail } = compiled.sides[side];
    if (!mail) continue;
    const { segments, inbox } = mail;
    const [base, cuts, row] = [view.bases[side], view.cuts[side], 2 * ranges * view.number];
    inbox.taskState.end = base;
    inbox.taskState.delivered = 0;
    for (let r = 0; r < ranges; r++) segments[row + 2 * r] = segments[row + 2 * r + 1] = base + cuts[r];
  }
}

/** Moves the sources' inbox to its outbox, and returns how many messages the partition sent. */
function finishSending(worker: PregelWorker, view: ArcView): number {
  const { sides, loops, outboxKinds } = worker.compiled;
  const { count, size } = worker.state.ranges;
  let messages = 0;
  for (const side of SIDES) {
    const taskState = sides[side].mail?.inbox.taskState;
    if (!taskState) continue;
    if (side === 'sources') loops.flushSources(view, 2 * count * view.number, size);
    if (taskState.objects.size > 0) taskState.objects.clear();
    messages += taskState.delivered;
  }
  outboxKinds[view.number] = worker.finishStream(view.number) ? Mail.object : messages > 0 ? Mail.number : Mail.none;
  return messages;
}

/** What each source sends in this superstep. If they are to be added, it also writes each target's sum to the outbox. */
function sourceMessagesOf({ task, state, compiled }: PregelWorker, view: ArcView, scan: DenseScan): Float64Array {
  const { sources, targets, offsets, localSources, bases } = view;
  const kernels = graphKernels(task.heap);
  let messages = compiled.sides.sources.mirrors[0].subarray(bases.sources);
  if (state.activeMessages && !scan.areAllActive) {
    const kept = task.heap.view(state.activeMessages).subarray(bases.sources);
    const arrays = [sources, compiled.stamps, messages, kept].map(({ byteOffset }) => byteOffset);
    kernels.keepActive(sources.length, scan.stamp, ...arrays);
    messages = kept;
  }
  if (state.program.mergesByAdding) {
    const sums = compiled.sides.targets.mail!.values.subarray(bases.targets).byteOffset;
    kernels.sumGroups(offsets.byteOffset, targets.length, localSources.byteOffset, messages.byteOffset, sums);
  }
  return messages;
}

function markActive(vertices: Int32Array, stamps: Int32Array, stamp: number, isActive: Uint8Array): void {
  for (let local = 0; local < vertices.length; local++) isActive[local] = (stamp - 1 - stamps[vertices[local]]) >>> 31;
}

/** Scans every arc, and returns how many messages were sent. Targets come in order, so theirs skip the inbox. */
export function sendAlongAllArcs(worker: PregelWorker, view: ArcView, frontier: Frontier): number {
  const { loops, sides, stamps, activeSources } = worker.compiled;
  const { ranges } = worker.state;
  const scan: DenseScan = {
    stamp: stampOf(frontier.superstep),
    areAllActive: frontier.activeVertices === ranges.vertexCount,
    messages: undefined,
    areSourcesMarked: false,
    markActiveSources() {
      markActive(view.sources, stamps, scan.stamp, activeSources.subarray(view.bases.sources));
      scan.areSourcesMarked = true;
    },
  };
  emptyMailboxes(worker, view);
  if (frontier.shipsMessages) scan.messages = sourceMessagesOf(worker, view, scan);
  const loop = frontier.shipsMessages ? loops.mergeSourceMessages : loops.scanAll;
  const [cuts, segments] = [view.cuts.targets, sides.targets.mail?.segments];
  for (let range = 0; range < ranges.count; range++) {
    let place = view.bases.targets + cuts[range];
    worker.inChunks(cuts[range], cuts[range + 1], (from, to) => (place = loop(view, from, to, place, scan)));
    if (segments) segments[2 * (ranges.count * view.number + range) + 1] = place;
  }
  worker.task.rows += view.localSources.length;
  return finishSending(worker, view);
}
