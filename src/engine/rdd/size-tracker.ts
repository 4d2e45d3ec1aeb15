/** Measuring every record would cost as much as processing it. An odd stride sees both of two alternating kinds. */
const RECORDS_PER_SAMPLE = 15;

const MAX_SAMPLED_MEMBERS = 8;
const MAX_SAMPLED_DEPTH = 4;

/** V8's size of an empty object, and of an empty Map, Set or typed array. */
const OBJECT_BYTES = 48;
const COLLECTION_BYTES = 200;

/** The overhead per element of a growing array: its spare capacity, and its previous backing store. */
const SPARE_BYTES = 16;

function membersBytes(members: Iterable<unknown>, count: number, depth: number): number {
  let [bytes, sampled] = [0, 0];
  for (const member of members) {
    bytes += heapBytesOf(member, depth + 1);
    if (++sampled === MAX_SAMPLED_MEMBERS) break;
  }
  return sampled > 0 ? (bytes / sampled) * count : 0;
}

/** Estimates a value's size on the JavaScript heap, including the reference to it. Long collections are sampled. */
function heapBytesOf(value: unknown, depth: number): number {
  if (typeof value === 'string') return 24 + value.length;
  if (typeof value !== 'object' || value === null) return 8;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return COLLECTION_BYTES + value.byteLength;
  if (depth > MAX_SAMPLED_DEPTH) return OBJECT_BYTES;
  if (value instanceof Map || value instanceof Set) return COLLECTION_BYTES + membersBytes(value, value.size, depth);
  const members = Array.isArray(value) ? value : Object.values(value);
  return OBJECT_BYTES + membersBytes(members, members.length, depth);
}

/** Estimates records' size on the JavaScript heap, which cannot be measured and kills the tab if exhausted. */
export class SizeTracker {
  bytes = 0;
  private records = 0;
  private latestBytes = 0;

  /** Returns the total bytes so far. */
  add(record: unknown): number {
    if (this.records++ % RECORDS_PER_SAMPLE === 0) this.latestBytes = heapBytesOf(record, 0) + SPARE_BYTES;
    return (this.bytes += this.latestBytes);
  }
}

/** The limit on records that a task must hold all at once, such as one key's group. */
export const MAX_HELD_BYTES = 2 ** 30;

/** The budget for one pass, where a task can process its records in several. */
export const MAX_BYTES_PER_PASS = 192 * 2 ** 20;
