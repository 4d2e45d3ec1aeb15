// How values reach the mirrors, which a dense superstep reads.
import { graphKernels } from '../kernels.ts';
import type { ArcView } from './arc-view.ts';
import { SIDES, type Side } from './program.ts';
import { Mail, stampOf, type Frontier } from './state.ts';
import type { PregelWorker } from './worker.ts';

interface Shipment {
  /** Its position in a range's `written`. */
  column: number;
  masters: Float64Array;
  mirrors: Float64Array;
}

function shipmentsTo({ state, compiled }: PregelWorker, side: Side, { shipsMessages }: Frontier): Shipment[] {
  const { cells, sourceMessages } = compiled;
  const { mirrors } = compiled.sides[side];
  if (side === 'sources' && shipsMessages) {
    return [{ column: cells.length, masters: sourceMessages!, mirrors: mirrors[0] }];
  }
  return state.program.reads[side].map((column, i) => ({ column, masters: cells[column], mirrors: mirrors[i] }));
}

/** Ships the values that the last superstep changed, or else all of them, and returns how many it shipped. */
export function pullMirrors(worker: PregelWorker, view: ArcView, frontier: Frontier, pullsAll: boolean): number {
  const { stamps, written } = worker.compiled;
  const kernels = graphKernels(worker.task.heap);
  const minStamp = pullsAll ? 0 : stampOf(frontier.superstep) + 1;
  let shipped = 0;
  for (const side of SIDES) {
    const cuts = view.cuts[side];
    for (const { column, masters, mirrors } of shipmentsTo(worker, side, frontier)) {
      const own = mirrors.subarray(view.bases[side]);
      const arrays = [view[side], stamps, masters, own].map(({ byteOffset }) => byteOffset);
      written.forEach((columns, range) => {
        if (pullsAll || columns[column])
          shipped += kernels.pullChanged(cuts[range], cuts[range + 1], minStamp, ...arrays);
      });
    }
  }
  return shipped;
}

/** What each of a partition's sources sends in this superstep, while messages are shipped. */
export function sourceMessagesOf(
  { task, state, compiled }: PregelWorker,
  view: ArcView,
  frontier: Frontier,
): Float64Array {
  const { sources, bases } = view;
  const messages = compiled.sides.sources.mirrors[0].subarray(bases.sources);
  if (!state.activeMessages || frontier.activeVertices === state.ranges.vertexCount) return messages;
  const kept = task.heap.view(state.activeMessages).subarray(bases.sources);
  const arrays = [sources, compiled.stamps, messages, kept].map(({ byteOffset }) => byteOffset);
  graphKernels(task.heap).keepActive(sources.length, stampOf(frontier.superstep), ...arrays);
  return kept;
}

/** Fills all of a partition's mirrors, and throws away any messages that a lost superstep left there. */
export function resetMirrors(worker: PregelWorker, view: ArcView, frontier: Frontier): void {
  pullMirrors(worker, view, frontier, true);
  for (const side of SIDES) {
    const [{ length }, base] = [view[side], view.bases[side]];
    worker.compiled.sides[side].mail?.inbox.kinds.fill(Mail.none, base, base + length);
    worker.task.rows += length;
  }
}
