// The vertex phase of a superstep: each vertex range merges its messages and runs the vertex program.
import { decodeValue, ValueReader } from '../../data/values/codec.ts';
import type { RowReader } from '../functions/rows.ts';
import { graphKernels } from '../kernels.ts';
import { boundsOf } from '../partitions/vertex-ranges.ts';
import { activeSides, SIDES } from './program.ts';
import { Mail, stampOf, type Frontier } from './state.ts';
import type { PregelWorker } from './worker.ts';

/** The partitions that have messages, in the order in which those merge. */
export interface Senders {
  partitions: number[];
  hasObjects: boolean;
}

export function findSenders({ compiled: { outboxKinds } }: PregelWorker): Senders {
  const senders: Senders = { partitions: [], hasObjects: false };
  for (let p = 0; p < outboxKinds.length; p++) {
    if (outboxKinds[p] !== Mail.none) senders.partitions.push(p);
    if (outboxKinds[p] === Mail.object) senders.hasObjects = true;
  }
  return senders;
}

function streamReader({ task, buffers }: PregelWorker, partition: number): RowReader {
  let reader: ValueReader | undefined;
  return (position) => {
    reader ??= new ValueReader(buffers.read('stream', partition)!, task);
    reader.position = position;
    return reader.read();
  };
}

/** Fills the range's part of the inbox, and returns how many vertices have a message. */
export function collectMessages(worker: PregelWorker, range: number, senders: Senders): number {
  const {
    ranges,
    program,
    inbox: { kinds, values: sums, receivers },
  } = worker.state;
  const {
    loops,
    sides,
    inbox: { taskState },
  } = worker.compiled;
  const [start] = boundsOf(ranges, range);
  const kernels = program.mergesByAdding && !senders.hasObjects && graphKernels(worker.task.heap);
  taskState.end = start;
  if (taskState.objects.size > 0) taskState.objects.clear();
  for (const partition of senders.partitions) {
    const segment = 2 * (partition * ranges.count + range);
    for (const side of SIDES) {
      const { mail } = sides[side];
      if (!mail || mail.segments[segment] === mail.segments[segment + 1]) continue;
      const { vertices, values, segments } = mail;
      const [first, end] = [segments[segment], segments[segment + 1]];
      if (kernels) {
        const arrays = [vertices.byteOffset, values.byteOffset, kinds.offset, sums.offset, receivers.offset];
        taskState.end = kernels.addMessages(first, end, taskState.end, ...arrays);
      } else {
        const readObject = streamReader(worker, partition);
        worker.inChunks(first, end, (from, to) => loops.collect(vertices, values, from, to, readObject));
      }
    }
  }
  return taskState.end - start;
}

function sumAt(values: Int32Array, positions: Int32Array, from: number, to: number): number {
  let sum = 0;
  for (let i = from; i < to; i++) sum += values[positions[i]];
  return sum;
}

/** Records a range's active vertices, works out what they send if that is shipped, and adds them to `frontier`. */
function activate(worker: PregelWorker, range: number, active: number, frontier: Frontier): void {
  const { inbox, loops, written, everWritten, activeInRange } = worker.compiled;
  const { degrees } = worker;
  const [start] = boundsOf(worker.state.ranges, range);
  const [columns, changed] = [written[range], stampOf(frontier.superstep) + 1];
  for (let column = 0; column < everWritten.length; column++) {
    if (columns[column]) everWritten[column] = columns[everWritten.length] = 1;
  }
  worker.inChunks(start, start + active, (from, to) => {
    if (frontier.shipsMessages && !loops.computeSourceMessages(from, to, changed, degrees.sources)) {
      frontier.shipsMessages = 0;
    }
  });
  for (const side of activeSides(worker.state.program)) {
    frontier.activeArcs += sumAt(degrees[side], inbox.receivers, start, start + active);
  }
  frontier.activeVertices += active;
  activeInRange[range] = active;
  worker.task.rows += active;
}

/** `frontier` is that of the superstep in progress. */
export function updateRange(worker: PregelWorker, range: number, senders: Senders, frontier: Frontier): void {
  const { loops, written, activeInRange } = worker.compiled;
  const active = collectMessages(worker, range, senders);
  if (active === 0 && activeInRange[range] === 0) return;
  const [start] = boundsOf(worker.state.ranges, range);
  const [columns, stamp] = [written[range], stampOf(frontier.superstep)];
  for (let column = 0; column < columns.length; column++) columns[column] = 0;
  worker.inChunks(start, start + active, (from, to) => loops.update(from, to, stamp, columns));
  activate(worker, range, active, frontier);
}

/** Superstep 0: every vertex is active, and has the initial message if there is one. */
export function startRange(
  worker: PregelWorker,
  range: number,
  initialMessage: Uint8Array | undefined,
  frontier: Frontier,
): void {
  const { loops, written, inbox, stamps } = worker.compiled;
  const [start, end] = boundsOf(worker.state.ranges, range);
  worker.store.load(start, end);
  for (let v = start; v < end; v++) inbox.receivers[v] = v;
  written[range].fill(0);
  if (initialMessage) {
    const message = decodeValue(initialMessage, worker.task);
    inbox.kinds.fill(typeof message === 'number' ? Mail.number : Mail.object, start, end);
    if (typeof message === 'number') inbox.values.fill(message, start, end);
    worker.inChunks(start, end, (from, to) => {
      for (let v = from; v < to && typeof message !== 'number'; v++) {
        inbox.taskState.objects.set(v, decodeValue(initialMessage, worker.task));
      }
      loops.update(from, to, stampOf(0), written[range]);
      inbox.taskState.objects.clear();
    });
  }
  // No mirror has a value yet, so every vertex and every column counts as changed.
  stamps.fill(stampOf(0) + 1, start, end);
  activate(worker, range, end - start, frontier);
  written[range].fill(1);
}
