// The vertex phase of a superstep: each vertex range merges its messages and runs the vertex program.
import type { Slice } from '../../core/memory/slice.ts';
import { decodeValue, ValueReader } from '../../data/values/codec.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import { Mail, SIDES, stampOf } from './state.ts';
import type { ReceivedMessage } from './tracer.ts';
import type { PregelWorker } from './worker.ts';

/** A partition that has messages for a range. */
export interface Sender {
  partition: number;
  /** The partition's non-numeric messages, encoded. */
  stream: Slice<'u8'> | undefined;
}

/**
 * A vertex range after a superstep. Its active vertices are the first `active` receivers in its segment of the inbox.
 */
export interface RangeReport {
  range: number;
  active: number;
  /** An upper bound on the arcs that the active vertices activate. */
  activeArcs: number;
  /** The columns that changed at some vertex. */
  written: number[];
  missingColumns: string[];
  arena: Slice<'u8'> | undefined;
  /** Only in a traced run. */
  traced?: ReceivedMessage[];
}

/** Fills the range's part of the inbox, and returns how many vertices have a message. */
export function collectMessages(worker: PregelWorker, range: number, senders: readonly Sender[]): number {
  const { task, state } = worker;
  const { loops, sides, inbox } = worker.compiled;
  const [start] = boundsOf(state.ranges, range);
  inbox.taskState.end = start;
  inbox.taskState.delivered = 0;
  if (inbox.taskState.objects.size > 0) inbox.taskState.objects.clear();
  for (const { partition, stream } of senders) {
    const reader = stream && new ValueReader(task.heap.view(stream), task);
    const readObject = (position: number): unknown => {
      reader!.position = position;
      return reader!.read();
    };
    for (const side of SIDES) {
      const { mail } = sides[side];
      if (!mail) continue;
      const segment = 2 * (partition * state.ranges.count + range);
      worker.inChunks(mail.segments[segment], mail.segments[segment + 1], (from, to) =>
        loops.collect(mail.vertices, mail.values, from, to, readObject),
      );
    }
  }
  return inbox.taskState.end - start;
}

function sumAt(values: Int32Array, positions: Int32Array, from: number, to: number): number {
  let sum = 0;
  for (let i = from; i < to; i++) sum += values[positions[i]];
  return sum;
}

function report(worker: PregelWorker, range: number, active: number): RangeReport {
  const { inbox, written } = worker.compiled;
  const [start] = boundsOf(worker.state.ranges, range);
  let activeArcs = 0;
  for (const degrees of worker.activeDegrees) activeArcs += sumAt(degrees, inbox.receivers, start, start + active);
  worker.task.rows += active;
  return {
    range,
    active,
    activeArcs,
    written: worker.state.cells.map((_, column) => column).filter((column) => written[column]),
    missingColumns: [...worker.missingColumns],
    arena: worker.store.arenas[range],
    traced: worker.tracer?.incoming,
  };
}

export function updateRange(
  worker: PregelWorker,
  superstep: number,
  range: number,
  senders: readonly Sender[],
): RangeReport {
  const { loops, written } = worker.compiled;
  const [start] = boundsOf(worker.state.ranges, range);
  const active = collectMessages(worker, range, senders);
  written.fill(0);
  worker.inChunks(start, start + active, (from, to) => loops.update(from, to, stampOf(superstep)));
  return report(worker, range, active);
}

/** Superstep 0: every vertex is active, and has the initial message if there is one. */
export function startRange(worker: PregelWorker, range: number, initialMessage: Uint8Array | undefined): RangeReport {
  const { loops, written, inbox, stamps } = worker.compiled;
  const [start, end] = boundsOf(worker.state.ranges, range);
  worker.store.load(start, end);
  for (let v = start; v < end; v++) inbox.receivers[v] = v;
  written.fill(0);
  if (initialMessage) {
    const message = decodeValue(initialMessage, worker.task);
    inbox.kinds.fill(typeof message === 'number' ? Mail.number : Mail.object, start, end);
    if (typeof message === 'number') inbox.values.fill(message, start, end);
    worker.inChunks(start, end, (from, to) => {
      for (let v = from; v < to && typeof message !== 'number'; v++) {
        inbox.taskState.objects.set(v, decodeValue(initialMessage, worker.task));
      }
      loops.update(from, to, stampOf(0));
      inbox.taskState.objects.clear();
    });
  }
  // No mirror has a value yet, so every vertex counts as changed.
  stamps.fill(stampOf(0) + 1, start, end);
  return report(worker, range, end - start);
}
