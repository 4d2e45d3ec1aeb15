// The half of a superstep that belongs to the edges: mirrors are brought up to date, and active arcs send.
// In a dense superstep each partition pulls what changed, and then looks at all of its arcs. In a sparse one the active
// vertices push to their mirrors and list them, and a partition looks only at the arcs of those.
import type { Heap } from '../../core/memory/heap.ts';
import { isNumeric } from '../../data/columns/data-types.ts';
import { numbersOf } from '../../data/columns/read.ts';
import type { Batch } from '../../data/columns/types.ts';
import { ValueWriter } from '../../data/values/index.ts';
import { readerOf } from '../functions/rows.ts';
import { columnAt, type NamedColumn } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import type { PartitionView, SideView } from './loops.ts';
import type { Routing } from './routing.ts';
import { activeSides, SIDES, stampOf, type Side, Mail } from './state.ts';
import type { SentMessage } from './tracer.ts';
import type { RangeReport, Sender } from './update-phase.ts';
import type { PregelWorker } from './worker.ts';

export interface ArcPartition {
  partition: EdgePartition;
  attributes: NamedColumn<Batch>[];
  /** Only sparse supersteps need it. */
  bySource?: EdgePartition;
}

/** What the last superstep left: its number, and the columns that it changed. */
export interface Changes {
  superstep: number;
  written: readonly number[];
}

export interface SendReport extends Sender {
  messages: number;
  shipped: number;
  /** Those that it has messages for. */
  ranges: number[];
  /** Only in a traced run. */
  traced?: SentMessage[];
}

export interface PushReport {
  shipped: number;
  /** Those with an active mirror. */
  partitions: number[];
}

export interface RoutingView {
  offsets: Int32Array;
  slots: Int32Array;
  places: Uint16Array;
  stretches: Int32Array;
}

export function viewRouting(heap: Heap, routing: Record<Side, Routing>): Record<Side, RoutingView> {
  const [sources, targets] = SIDES.map((side) => ({
    offsets: heap.view(routing[side].offsets),
    slots: heap.view(routing[side].slots),
    places: heap.view(routing[side].places),
    stretches: heap.view(routing[side].stretches),
  }));
  return { sources, targets };
}

export type ArcView = PartitionView & { number: number; cuts: Record<Side, Int32Array> };

export function viewArcs(
  { task, state }: PregelWorker,
  number: number,
  { partition, attributes, bySource }: ArcPartition,
): ArcView {
  const { heap } = task;
  return {
    number,
    cuts: { sources: heap.view(partition.sources.cuts), targets: heap.view(partition.targets.cuts) },
    sources: heap.view(partition.sources.vertices),
    targets: heap.view(partition.targets.vertices),
    bases: { sources: state.sides.sources.bases[number], targets: state.sides.targets.bases[number] },
    offsets: heap.view(partition.offsets),
    localSources: heap.view(partition.localSources),
    attributes: attributes.map((named) => {
      const column = columnAt(named);
      const isDirect =
        isNumeric(named.type) && !column.nulls && column.encoding === 'plain' && column.values.$slice !== 'i64';
      return { numbers: isDirect ? numbersOf(heap, column) : undefined, read: readerOf(task, named) };
    }),
    bySource: bySource && {
      offsets: heap.view(bySource.offsets),
      localTargets: heap.view(bySource.localSources),
      origins: heap.view(bySource.origins!),
    },
  };
}

/** Calls `ship` for each mirrored column of one end that changed, and adds up the values that it shipped. */
function shipColumns(
  worker: PregelWorker,
  side: Side,
  changes: Changes,
  ship: (from: Float64Array, to: Float64Array) => number,
): number {
  const { cells, sides } = worker.compiled;
  let shipped = 0;
  worker.state.program.reads[side].forEach((column, i) => {
    if (changes.superstep === 0 || changes.written.includes(column))
      shipped += ship(cells[column], sides[side].mirrors[i]);
  });
  return shipped;
}

function pullColumn(
  vertices: Int32Array,
  stamps: Int32Array,
  changed: number,
  cells: Float64Array,
  mirror: Float64Array,
): number {
  let shipped = 0;
  for (let local = 0; local < vertices.length; local++) {
    const v = vertices[local];
    if (stamps[v] !== changed) continue;
    mirror[local] = cells[v];
    shipped++;
  }
  return shipped;
}

function pullActivity(vertices: Int32Array, stamps: Int32Array, stamp: number, isActive: Uint8Array): void {
  for (let local = 0; local < vertices.length; local++) isActive[local] = (stamp - 1 - stamps[vertices[local]]) >>> 31;
}

function pullMirrors(worker: PregelWorker, view: ArcView, changes: Changes, side: Side): number {
  const { stamps } = worker.compiled;
  const stamp = stampOf(changes.superstep);
  const base = view.bases[side];
  return shipColumns(worker, side, changes, (cells, mirror) =>
    pullColumn(view[side], stamps, stamp + 1, cells, mirror.subarray(base)),
  );
}

/** Ships a range's changed vertices to their mirrors, and lists the mirrors of its active ones. */
export function pushRange(
  worker: PregelWorker,
  routing: Record<Side, RoutingView>,
  changes: Changes,
  { range, active }: Pick<RangeReport, 'range' | 'active'>,
): PushReport {
  const { stamps, sides, inbox } = worker.compiled;
  const { receivers } = inbox;
  const [start] = boundsOf(worker.state.ranges, range);
  const changed = stampOf(changes.superstep) + 1;
  const report: PushReport = { shipped: 0, partitions: [] };
  for (const side of SIDES) {
    const { offsets, slots } = routing[side];
    report.shipped += shipColumns(worker, side, changes, (cells, mirror) => {
      let shipped = 0;
      for (let i = start; i < start + active; i++) {
        const v = receivers[i];
        if (stamps[v] !== changed) continue;
        for (let entry = offsets[v]; entry < offsets[v + 1]; entry++, shipped++) mirror[slots[entry]] = cells[v];
      }
      return shipped;
    });
  }
  for (const side of activeSides(worker.state.program)) {
    const { offsets, slots, places, stretches } = routing[side];
    const { activeSlots, activeCounts } = sides[side];
    const partitions = worker.state.sides[side].bases.length - 1;
    const row = range * partitions;
    for (let p = 0; p < partitions; p++) activeCounts[row + p] = 0;
    for (let i = start; i < start + active; i++) {
      for (let entry = offsets[receivers[i]], end = offsets[receivers[i] + 1]; entry < end; entry++) {
        const stretch = row + places[entry];
        if (activeCounts[stretch] === 0) report.partitions.push(places[entry]);
        activeSlots[stretches[stretch] + activeCounts[stretch]++] = slots[entry];
      }
    }
  }
  worker.task.rows += active;
  return report;
}

function emptyInboxes({ compiled }: PregelWorker, view: ArcView): void {
  for (const side of SIDES) {
    const post = compiled.sides[side].mail?.inbox.post;
    if (!post) continue;
    post.end = view.bases[side];
    post.delivered = 0;
  }
}

function scanActive(worker: PregelWorker, view: ArcView, stamp: number, pushed: readonly number[]): void {
  const { loops, sides } = worker.compiled;
  const partitions = worker.state.sides.sources.bases.length - 1;
  for (const side of activeSides(worker.state.program)) {
    const scan = (from: number, to: number): void =>
      side === 'sources' ? loops.scanSources(view, from, to) : loops.scanTargets(view, from, to, stamp);
    const [base, cuts, { activeCounts }] = [view.bases[side], view.cuts[side], sides[side]];
    for (const range of pushed) {
      const first = base + cuts[range];
      worker.inChunks(first, first + activeCounts[range * partitions + view.number], scan);
    }
  }
}

/** Leaves each target's sum in its inbox, for `mergeOffers` to accept where all of its arcs are active. */
function addUpOffers({ task, compiled }: PregelWorker, { offsets, targets, localSources, bases }: ArcView): void {
  const offers = compiled.offers!.subarray(bases.sources).byteOffset;
  const sums = compiled.sides.targets.mail!.inbox.values.subarray(bases.targets).byteOffset;
  graphKernels(task.heap).sumGroups(offsets.byteOffset, targets.length, localSources.byteOffset, offers, sums);
}

function scanEverything(worker: PregelWorker, view: ArcView, stamp: number): void {
  const { loops, offers, stamps, activeSources } = worker.compiled;
  let hasOffers = offers !== undefined;
  worker.inChunks(0, view.sources.length, (from, to) => (hasOffers &&= loops.makeOffers(view, from, to, stamp)));
  if (hasOffers && worker.state.program.mergesByAdding) addUpOffers(worker, view);
  if (!hasOffers && worker.state.program.activeDirection !== 'in') {
    pullActivity(view.sources, stamps, stamp, activeSources.subarray(view.bases.sources));
  }
  worker.inChunks(0, view.targets.length, (from, to) =>
    hasOffers ? loops.mergeOffers(view, from, to, stamp) : loops.scanAll(view, from, to, stamp),
  );
}

/** `pushed` are the ranges that have listed their active mirrors. Without it the superstep is dense. */
export function sendAlongArcs(
  worker: PregelWorker,
  view: ArcView,
  changes: Changes,
  pushed: readonly number[] | undefined,
): SendReport {
  const report: SendReport = { partition: view.number, messages: 0, shipped: 0, ranges: [], stream: undefined };
  emptyInboxes(worker, view);
  if (pushed) scanActive(worker, view, stampOf(changes.superstep), pushed);
  else {
    for (const side of SIDES) report.shipped += pullMirrors(worker, view, changes, side);
    scanEverything(worker, view, stampOf(changes.superstep));
  }
  let writer: ValueWriter | undefined;
  const writerOf = (): ValueWriter => (writer ??= new ValueWriter(worker.task));
  for (const side of SIDES) if (worker.compiled.sides[side].mail) postMessages(worker, view, side, report, writerOf);
  report.stream = writer?.finish();
  if (worker.tracer) report.traced = worker.tracer.outgoing;
  worker.task.rows += report.messages;
  return report;
}

/** One partition's messages at one end. */
interface Posting {
  mail: NonNullable<SideView['mail']>;
  /** The partition's first slot, and the vertex of each of its slots. */
  base: number;
  mirrors: Int32Array;
  rangeSize: number;
  /** Where its bounds start in the outbox's `stretches`. */
  row: number;
}

function moveToOutbox({ mail, base, mirrors, rangeSize, row }: Posting, writerOf: () => ValueWriter): void {
  const { vertices, values, stretches } = mail;
  const { kinds, values: merged, receivers, post } = mail.inbox;
  let range = 0;
  let rangeStart = 0;
  for (let i = base, end = post.end; i < end; i++) {
    const slot = receivers[i];
    const vertex = mirrors[slot - base];
    // Receivers mostly ascend, which spares a division for each.
    if (vertex < rangeStart || vertex - rangeStart >= rangeSize) {
      range = (vertex / rangeSize) | 0;
      rangeStart = range * rangeSize;
    }
    const place = stretches[row + 2 * range + 1]++;
    if (kinds[slot] === Mail.number) {
      vertices[place] = vertex;
      values[place] = merged[slot];
    } else {
      vertices[place] = ~vertex;
      values[place] = writerOf().position;
      writerOf().write(post.objects.get(slot));
    }
    kinds[slot] = Mail.none;
  }
}

/** Moves one end's merged messages to the outbox. Those for a range take the places of that range's mirrors. */
export function postMessages(
  worker: PregelWorker,
  view: ArcView,
  side: Side,
  report: SendReport,
  writerOf: () => ValueWriter,
): void {
  const mail = worker.compiled.sides[side].mail!;
  const { stretches, inbox } = mail;
  const { count: ranges, size: rangeSize } = worker.state.ranges;
  const [base, cuts] = [view.bases[side], view.cuts[side]];
  const row = 2 * ranges * view.number;
  for (let range = 0; range < ranges; range++) {
    stretches[row + 2 * range] = stretches[row + 2 * range + 1] = base + cuts[range];
  }
  moveToOutbox({ mail, base, mirrors: view[side], rangeSize, row }, writerOf);
  for (let range = 0; range < ranges; range++) {
    if (stretches[row + 2 * range + 1] > stretches[row + 2 * range]) report.ranges.push(range);
  }
  if (inbox.post.objects.size > 0) inbox.post.objects.clear();
  report.messages += inbox.post.delivered;
}
