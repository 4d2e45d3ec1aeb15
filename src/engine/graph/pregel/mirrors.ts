// How values reach the mirrors. In a dense superstep each partition pulls those that changed. In a sparse one the active
// vertices push them through the routing table, and list their mirrors so that only those mirrors' arcs are scanned.
import { graphKernels } from '../kernels.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import type { ArcView } from './arc-view.ts';
import type { SideView } from './loops.ts';
import { activeSides, SIDES, type Side } from './program.ts';
import type { RoutingView } from './routing.ts';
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

/** Returns how many values it shipped. */
export function pullMirrors(worker: PregelWorker, view: ArcView, frontier: Frontier): number {
  const { stamps, written } = worker.compiled;
  const kernels = graphKernels(worker.task.heap);
  const changed = stampOf(frontier.superstep) + 1;
  let shipped = 0;
  for (const side of SIDES) {
    const cuts = view.cuts[side];
    for (const { column, masters, mirrors } of shipmentsTo(worker, side, frontier)) {
      const own = mirrors.subarray(view.bases[side]);
      const arrays = [view[side], stamps, masters, own].map(({ byteOffset }) => byteOffset);
      written.forEach((columns, range) => {
        if (columns[column]) shipped += kernels.pullChanged(cuts[range], cuts[range + 1], changed, ...arrays);
      });
    }
  }
  return shipped;
}

/** Fills all of a partition's mirrors, and throws away any messages that a lost superstep left there. */
export function resetMirrors(worker: PregelWorker, view: ArcView, frontier: Frontier): void {
  for (const side of SIDES) {
    const [vertices, base] = [view[side], view.bases[side]];
    worker.compiled.sides[side].mail?.inbox.kinds.fill(Mail.none, base, base + vertices.length);
    for (const { masters, mirrors } of shipmentsTo(worker, side, frontier)) {
      for (let local = 0; local < vertices.length; local++) mirrors[base + local] = masters[vertices[local]];
    }
    worker.task.rows += vertices.length;
  }
}

function pushColumn(
  { offsets, slots }: RoutingView,
  { masters, mirrors }: Shipment,
  { compiled: { stamps, inbox } }: PregelWorker,
  [from, to]: [number, number],
  changed: number,
): number {
  const { receivers } = inbox;
  let shipped = 0;
  for (let i = from; i < to; i++) {
    const v = receivers[i];
    if (stamps[v] !== changed) continue;
    const end = offsets[v + 1];
    for (let entry = offsets[v]; entry < end; entry++, shipped++) mirrors[slots[entry]] = masters[v];
  }
  return shipped;
}

function listActiveMirrors(
  { offsets, slots, partitionIds, segments }: RoutingView,
  { activeSlots, activeCounts }: SideView,
  receivers: Int32Array,
  [from, to]: [number, number],
  row: number,
): void {
  for (let i = from; i < to; i++) {
    for (let entry = offsets[receivers[i]], end = offsets[receivers[i] + 1]; entry < end; entry++) {
      const segment = row + partitionIds[entry];
      activeSlots[segments[segment] + activeCounts[segment]++] = slots[entry];
    }
  }
}

/** Ships a range's changed vertices to their mirrors, and lists the mirrors of its active ones. Returns as `pullMirrors`. */
export function pushRange(
  worker: PregelWorker,
  routing: Record<Side, RoutingView>,
  frontier: Frontier,
  range: number,
): number {
  const { sides, inbox, written, activeInRange, outboxKinds } = worker.compiled;
  if (activeInRange[range] === 0) return 0;
  const [start] = boundsOf(worker.state.ranges, range);
  const active: [number, number] = [start, start + activeInRange[range]];
  const changed = stampOf(frontier.superstep) + 1;
  let shipped = 0;
  for (const side of SIDES) {
    for (const shipment of shipmentsTo(worker, side, frontier)) {
      if (written[range][shipment.column]) shipped += pushColumn(routing[side], shipment, worker, active, changed);
    }
  }
  const partitions = outboxKinds.length;
  for (const side of activeSides(worker.state.program)) {
    const row = range * partitions;
    for (let p = 0; p < partitions; p++) sides[side].activeCounts[row + p] = 0;
    listActiveMirrors(routing[side], sides[side], inbox.receivers, active, row);
  }
  worker.task.rows += activeInRange[range];
  return shipped;
}
