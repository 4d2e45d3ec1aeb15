// The edge phase of a superstep: a partition's active arcs send, and its outboxes get one merged message for each vertex.
import { countBytesRead } from '../../core/executor/task.ts';
import { graphKernels } from '../kernels.ts';
import { viewArcs, type ArcPartition, type ArcView } from './arc-view.ts';
import type { DenseScan } from './loops.ts';
import { activeSides, SIDES, type Side } from './program.ts';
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

/** Moves the inboxes of the ends in `unflushed` to the outboxes, and returns how many messages the partition sent. */
function finishSending(worker: PregelWorker, view: ArcView, unflushed: readonly Side[]): number {
  const { sides, loops, outboxKinds } = worker.compiled;
  const { count, size } = worker.state.ranges;
  let messages = 0;
  for (const side of SIDES) {
    const taskState = sides[side].mail?.inbox.taskState;
    if (!taskState) continue;
    if (unflushed.includes(side)) loops.flush[side](view, 2 * count * view.number, size);
    if (taskState.objects.size > 0) taskState.objects.clear();
    messages += taskState.delivered;
  }
  outboxKinds[view.number] = worker.finishStream(view.number) ? Mail.object : messages > 0 ? Mail.number : Mail.none;
  return messages;
}

/** Scans the arcs of the mirrors that `activeRanges` have listed, and returns how many messages they sent. */
export function sendAlongActiveArcs(
  worker: PregelWorker,
  arcs: readonly ArcPartition[],
  partition: number,
  { superstep, shipsMessages }: Frontier,
  activeRanges: readonly number[],
): number {
  const { loops, sides, outboxKinds } = worker.compiled;
  const stamp = stampOf(superstep);
  let view: ArcView | undefined;
  let scanned = 0;
  for (const side of activeSides(worker.state.program)) {
    const scan = side === 'sources' ? loops.scanSources : loops.scanTargets;
    const { activeCounts } = sides[side];
    for (const range of activeRanges) {
      const count = activeCounts[range * arcs.length + partition];
      if (count === 0) continue;
      if (!view) emptyMailboxes(worker, (view = viewArcs(worker, partition, arcs[partition])));
      const first = view.bases[side] + view.cuts[side][range];
      worker.inChunks(first, first + count, (from, to) => (scanned += scan(view!, from, to, stamp, !!shipsMessages)));
    }
  }
  worker.task.rows += scanned;
  countBytesRead(worker.task, scanned * Int32Array.BYTES_PER_ELEMENT);
  if (view) return finishSending(worker, view, SIDES);
  outboxKinds[partition] = Mail.none;
  return 0;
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
  return finishSending(worker, view, ['sources']);
}
