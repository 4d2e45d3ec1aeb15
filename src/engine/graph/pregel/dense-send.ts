// The edge phase of a dense superstep: a partition scans all its arcs, and posts one merged message for each vertex.
import type { ArcView } from './arc-view.ts';
import { sumInKernels } from './kernel-send.ts';
import type { DenseScan } from './loops.ts';
import { sourceMessagesOf } from './mirrors.ts';
import { SIDES } from './program.ts';
import { Mail, segmentOf, stampOf, type Frontier } from './state.ts';
import type { PregelWorker } from './worker.ts';

function emptyMailboxes(worker: PregelWorker, view: ArcView): void {
  const { compiled, state } = worker;
  const ranges = state.ranges.count;
  for (const side of SIDES) {
    const { mail } = compiled.sides[side];
    if (!mail) continue;
    const { segments, inbox } = mail;
    const [base, cuts, row] = [view.bases[side], view.cuts[side], segmentOf(worker.state, view.number, 0)];
    inbox.taskState.end = base;
    inbox.taskState.delivered = 0;
    for (let r = 0; r < ranges; r++) segments[row + 2 * r] = segments[row + 2 * r + 1] = base + cuts[r];
  }
}

/** Moves the sources' inbox to its outbox, and returns how many messages the partition sent. */
function finishSending(worker: PregelWorker, view: ArcView): number {
  const { sides, loops, outboxKinds } = worker.compiled;
  let messages = 0;
  for (const side of SIDES) {
    const taskState = sides[side].mail?.inbox.taskState;
    if (!taskState) continue;
    if (side === 'sources') loops.flushSources(view, segmentOf(worker.state, view.number, 0), worker.state.ranges.size);
    if (taskState.objects.size > 0) taskState.objects.clear();
    messages += taskState.delivered;
  }
  outboxKinds[view.number] = worker.finishStream(view.number) ? Mail.object : messages > 0 ? Mail.number : Mail.none;
  return messages;
}

function markActive(vertices: Int32Array, stamps: Int32Array, stamp: number, isActive: Uint8Array): void {
  for (let local = 0; local < vertices.length; local++) isActive[local] = (stamp - 1 - stamps[vertices[local]]) >>> 31;
}

function scanInLoops(worker: PregelWorker, view: ArcView, frontier: Frontier): void {
  const { loops, sides, stamps, activeSources } = worker.compiled;
  const { ranges } = worker.state;
  const scan: DenseScan = {
    stamp: stampOf(frontier.superstep),
    areAllActive: frontier.activeVertices === ranges.vertexCount,
    messages: frontier.shipsMessages ? sourceMessagesOf(worker, view, frontier) : undefined,
    areSourcesMarked: false,
    markActiveSources() {
      markActive(view.sources, stamps, scan.stamp, activeSources.subarray(view.bases.sources));
      scan.areSourcesMarked = true;
    },
  };
  const loop = frontier.shipsMessages ? loops.mergeSourceMessages : loops.scanAll;
  const [cuts, segments] = [view.cuts.targets, sides.targets.mail?.segments];
  for (let range = 0; range < ranges.count; range++) {
    let place = view.bases.targets + cuts[range];
    worker.inChunks(cuts[range], cuts[range + 1], (from, to) => (place = loop(view, from, to, place, scan)));
    if (segments) segments[segmentOf(worker.state, view.number, range) + 1] = place;
  }
}

/** Scans every arc, and returns how many messages were sent. Targets come in order, so theirs skip the inbox. */
export function sendAlongAllArcs(worker: PregelWorker, view: ArcView, frontier: Frontier): number {
  emptyMailboxes(worker, view);
  if (frontier.shipsMessages && worker.state.program.mergesByAdding) sumInKernels(worker, view, frontier);
  else scanInLoops(worker, view, frontier);
  worker.task.rows += view.localSources.length;
  return finishSending(worker, view);
}
