// The messages of a sparse superstep. Its tasks go vertex by vertex, but messages merge as in a dense one: first within
// each edge partition, and then across partitions. So each is logged with a key, by which its receiver sorts them.
import type { VertexRanges } from '../partitions/vertex-ranges.ts';
import type { Buffers } from './buffers.ts';

/** A key has the arc's partition, then whether the message goes to the target, then whether that end was the active one. */
export const KEYS_PER_PARTITION = 4;
export const TO_TARGET_KEY = 2;

/** A vertex is `~vertex` if its value is the position of an object in the sender's stream. */
interface Entries<Integers, Numbers> {
  vertices: Integers;
  keys: Integers;
  values: Numbers;
}

/** One task's messages, in the order in which they were sent. */
export class MessageLog implements Entries<number[], number[]> {
  readonly vertices: number[] = [];
  readonly keys: number[] = [];
  readonly values: number[] = [];
  length = 0;

  append(vertex: number, key: number, value: number): void {
    this.vertices[this.length] = vertex;
    this.keys[this.length] = key;
    this.values[this.length++] = value;
  }
}

/** A log in shared memory. Range r has the entries `starts[r]` up to `starts[r + 1]`. */
export interface PostedLog extends Entries<Int32Array, Float64Array> {
  starts: Int32Array;
}

const ENTRY_BYTES = 16;

function viewLog({ buffer, byteOffset, length: bytes }: Uint8Array, ranges: number): PostedLog {
  const length = (bytes - Int32Array.BYTES_PER_ELEMENT * (ranges + 1)) / ENTRY_BYTES;
  const values = new Float64Array(buffer, byteOffset, length);
  const words = (first: number, count: number): Int32Array =>
    new Int32Array(buffer, byteOffset + values.byteLength + Int32Array.BYTES_PER_ELEMENT * first, count);
  return { values, vertices: words(0, length), keys: words(length, length), starts: words(2 * length, ranges + 1) };
}

export function readLog(buffers: Buffers, sender: number, ranges: VertexRanges): PostedLog {
  return viewLog(buffers.read('log', sender)!, ranges.count);
}

/** Empties a log into the sender's buffer, sorted by range, and returns how many messages it had. */
export function postLog(log: MessageLog, buffers: Buffers, sender: number, { count, size }: VertexRanges): number {
  const { length } = log;
  const bytes = buffers.resize('log', sender, ENTRY_BYTES * length + Int32Array.BYTES_PER_ELEMENT * (count + 1));
  const { starts, vertices, keys, values } = viewLog(bytes, count);
  const rangeOf = (vertex: number): number => ((vertex < 0 ? ~vertex : vertex) / size) | 0;
  for (let range = 0; range <= count; range++) starts[range] = 0;
  for (let i = 0; i < length; i++) starts[rangeOf(log.vertices[i])]++;
  for (let range = 0; range < count; range++) starts[range + 1] += starts[range];
  // Placing a range's messages from the last moves its end to its start.
  for (let i = length - 1; i >= 0; i--) {
    const place = --starts[rangeOf(log.vertices[i])];
    vertices[place] = log.vertices[i];
    keys[place] = log.keys[i];
    values[place] = log.values[i];
  }
  log.length = 0;
  return length;
}

/** One range's messages from every log, in the order in which they merge. */
export class SortedMessages {
  /** Entries are given by their log and their position there. */
  readonly senders: number[] = [];
  readonly positions: number[] = [];
  length = 0;
  private readonly keyStarts: Int32Array;

  constructor(partitions: number) {
    this.keyStarts = new Int32Array(KEYS_PER_PARTITION * partitions + 1);
  }

  /** A stable counting sort by key. */
  sort(logs: readonly PostedLog[], range: number): void {
    const { keyStarts, senders, positions } = this;
    this.length = 0;
    for (const { starts } of logs) this.length += starts[range + 1] - starts[range];
    if (this.length === 0) return;
    while (senders.length < this.length) positions[senders.push(0) - 1] = 0;
    keyStarts.fill(0);
    for (const { starts, keys } of logs)
      for (let i = starts[range]; i < starts[range + 1]; i++) keyStarts[keys[i] + 1]++;
    for (let key = 1; key < keyStarts.length; key++) keyStarts[key] += keyStarts[key - 1];
    logs.forEach(({ starts, keys }, sender) => {
      for (let i = starts[range]; i < starts[range + 1]; i++) {
        const place = keyStarts[keys[i]]++;
        senders[place] = sender;
        positions[place] = i;
      }
    });
  }
}
