// The edge phase of a superstep: mirrors are updated, and active arcs send. In a dense superstep each partition pulls
// the changed values and scans all of its arcs. In a sparse one the active vertices push to their mirrors and list
// them, and a partition scans only the listed mirrors' arcs.
import { countBytesRead } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { isNumeric } from '../../data/columns/data-types.ts';
import { numbersOf } from '../../data/columns/read.ts';
import type { Batch } from '../../data/columns/types.ts';
import { ValueWriter } from '../../data/values/codec.ts';
import { readerOf } from '../functions/rows.ts';
import { columnAt, type NamedColumn } from '../graph.ts';
import { graphKernels } from '../kernels.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import type { PartitionView, SideView } from './loops.ts';
import type { Routing } from './routing.ts';
import { activeSides, Mail, SIDES, stampOf, type Side } from './state.ts';
import type { SentMessage } from './tracer.ts';
import type { RangeReport, Sender } from './update-phase.ts';
import type { PregelWorker } from './worker.ts';

export interface ArcPartition {
  partition: EdgePartition;
  attributes: NamedColumn<Batch>[];
  /** The same arcs grouped by source. Only sparse supersteps need it. */
  bySource?: EdgePartition;
}

/** The previous superstep's number, and the columns that it changed. */
export interface Changes {
  superstep: number;
  written: readonly number[];
}

export interface SendReport extends Sender {
  messages: number;
  shipped: number;
  /** The vertex ranges that the partition has messages for. */
  ranges: number[];
  /** Only in a traced run. */
  traced?: SentMessage[];
}

export interface PushReport {
  shipped: number;
  /** The edge partitions that have an active mirror. */
  partitions: number[];
}

interface RoutingView {
  offsets: Int32Array;
  slots: Int32Array;
  partitionIds: Uint16Array;
  segments: Int32Array;
}

export function viewRouting(heap: Heap, routing: Record<Side, Routing>): Record<Side, RoutingView> {
  const [sources, targets] = SIDES.map((side) => ({
    offsets: heap.view(routing[side].offsets),
    slots: heap.view(routing[side].slots),
    partitionIds: heap.view(routing[side].partitionIds),
    segments: heap.view(routing[side].segments),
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
    const { offsets, slots, partitionIds, segments } = routing[side];
    const { activeSlots, activeCounts } = sides[side];
    const partitions = worker.state.sides[side].bases.length - 1;
    const row = range * partitions;
    for (let p = 0; p < partitions; p++) activeCounts[row + p] = 0;
    for (let i = start; i < start + active; i++) {
      for (let entry = offsets[receivers[i]], end = offsets[receivers[i] + 1]; entry < end; entry++) {
        const segment = row + partitionIds[entry];
        if (activeCounts[segment] === 0) report.partitions.push(partitionIds[entry]);
        activeSlots[segments[segment] + activeCounts[segment]++] = slots[entry];
      }
    }
  }
  worker.task.rows += active;
  return report;
}

function emptyInboxes({ compiled }: PregelWorker, view: ArcView): void {
  for (const side of SIDES) {
    const taskState = compiled.sides[side].mail?.inbox.taskState;
    if (!taskState) continue;
    taskState.end = view.bases[side];
    taskState.delivered = 0;
  }
}

function scanActive(worker: PregelWorker, view: ArcView, stamp: number, pushed: readonly number[]): void {
  const { loops, sides } = worker.compiled;
  const partitions = worker.state.sides.sources.bases.length - 1;
  let arcs = 0;
  for (const side of activeSides(worker.state.program)) {
    const scan = (from: number, to: number): void =>
      side === 'sources' ? loops.scanSources(view, from, to) : loops.scanTargets(view, from, to, stamp);
    const [base, cuts, { activeCounts, activeSlots }] = [view.bases[side], view.cuts[side], sides[side]];
    const { offsets } = side === 'sources' ? view.bySource! : view;
    for (const range of pushed) {
      const first = base + cuts[range];
      const end = first + activeCounts[range * partitions + view.number];
      worker.inChunks(first, end, scan);
      for (let i = first; i < end; i++) arcs += offsets[activeSlots[i] - base + 1] - offsets[activeSlots[i] - base];
    }
  }
  worker.task.rows += arcs;
  countBytesRead(worker.task, arcs * Int32Array.BYTES_PER_ELEMENT);
}

/** Writes each target's sum to its inbox. `mergeSourceMessages` uses it for targets whose arcs are all active. */
function sumSourceMessages({ task, compiled }: PregelWorker, { offsets, targets, localSources, bases }: ArcView): void {
  const sourceMessages = compiled.sourceMessages!.subarray(bases.sources).byteOffset;
  const sums = compiled.sides.targets.mail!.inbox.values.subarray(bases.targets).byteOffset;
  graphKernels(task.heap).sumGroups(offsets.byteOffset, targets.length, localSources.byteOffset, sourceMessages, sums);
}

function scanEverything(worker: PregelWorker, view: ArcView, stamp: number): void {
  const { loops, sourceMessages, stamps, activeSources } = worker.compiled;
  let usesSourceMessages = sourceMessages !== undefined;
  worker.inChunks(
    0,
    view.sources.length,
    (from, to) => (usesSourceMessages &&= loops.computeSourceMessages(view, from, to, stamp)),
  );
  if (usesSourceMessages && worker.state.program.mergesByAdding) sumSourceMessages(worker, view);
  if (!usesSourceMessages && worker.state.program.activeDirection !== 'in') {
    pullActivity(view.sources, stamps, stamp, activeSources.subarray(view.bases.sources));
  }
  worker.inChunks(0, view.targets.length, (from, to) =>
    usesSourceMessages ? loops.mergeSourceMessages(view, from, to, stamp) : loops.scanAll(view, from, to, stamp),
  );
}

/** `pushed` lists the ranges that have pushed their active mirrors. It is absent in a dense superstep. */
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
    worker.task.rows += view.localSources.length;
  }
  let writer: ValueWriter | undefined;
  const writerOf = (): ValueWriter => (writer ??= new ValueWriter(worker.task));
  for (const side of SIDES) if (worker.compiled.sides[side].mail) flushInbox(worker, view, side, report, writerOf);
  report.stream = writer?.finish();
  if (worker.tracer) report.traced = worker.tracer.outgoing;
  return report;
}

/** One partition's messages at one end. */
interface OutboxInput {
  mail: NonNullable<SideView['mail']>;
  /** The partition's first slot, and the vertex of each of its slots. */
  base: number;
  mirrors: Int32Array;
  rangeSize: number;
  /** The index of the partition's first bound in the outbox's `segments`. */
  row: number;
}

function moveToOutbox({ mail, base, mirrors, rangeSize, row }: OutboxInput, writerOf: () => ValueWriter): void {
  const { vertices, values, segments } = mail;
  const { kinds, values: merged, receivers, taskState } = mail.inbox;
  let range = 0;
  let rangeStart = 0;
  for (let i = base, end = taskState.end; i < end; i++) {
    const slot = receivers[i];
    const vertex = mirrors[slot - base];
    // Receivers are mostly ascending, so reusing the previous range avoids most divisions.
    if (vertex < rangeStart || vertex - rangeStart >= rangeSize) {
      range = (vertex / rangeSize) | 0;
      rangeStart = range * rangeSize;
    }
    const place = segments[row + 2 * range + 1]++;
    if (kinds[slot] === Mail.number) {
      vertices[place] = vertex;
      values[place] = merged[slot];
    } else {
      vertices[place] = ~vertex;
      values[place] = writerOf().position;
      writerOf().write(taskState.objects.get(slot));
    }
    kinds[slot] = Mail.none;
  }
}

/**
 * Moves one end's merged messages to the outbox. The messages for a vertex range go in the slots of that range's
 * mirrors, which always have room for them.
 */
function flushInbox(
  worker: PregelWorker,
  view: ArcView,
  side: Side,
  report: SendReport,
  writerOf: () => ValueWriter,
): void {
  const mail = worker.compiled.sides[side].mail!;
  const { segments, inbox } = mail;
  const { count: ranges, size: rangeSize } = worker.state.ranges;
  const [base, cuts] = [view.bases[side], view.cuts[side]];
  const row = 2 * ranges * view.number;
  for (let range = 0; range < ranges; range++) {
    segments[row + 2 * range] = segments[row + 2 * range + 1] = base + cuts[range];
  }
  moveToOutbox({ mail, base, mirrors: view[side], rangeSize, row }, writerOf);
  for (let range = 0; range < ranges; range++) {
    if (segments[row + 2 * range + 1] > segments[row + 2 * range]) report.ranges.push(range);
  }
  if (inbox.taskState.objects.size > 0) inbox.taskState.objects.clear();
  report.messages += inbox.taskState.delivered;
}
