/** Measuring every record would cost as much as the work on it. An odd step does not fall in with alternating kinds. */
const RECORDS_PER_SAMPLE = 15;

const MEMBERS_SAMPLED = 8;
const DEEPEST_SAMPLED = 4;

/** What V8 takes for these when they are empty. */
const OBJECT_BYTES = 48;
const COLLECTION_BYTES = 200;

/** For each element of an array that is growing: its spare room, and its last copy. */
const SPARE_BYTES = 16;

function membersBytes(members: Iterable<unknown>, count: number, depth: number): number {
  let [bytes, sampled] = [0, 0];
  for (const member of members) {
    bytes += heapBytesOf(member, depth + 1);
    if (++sampled === MEMBERS_SAMPLED) break;
  }
  return sampled > 0 ? (bytes / sampled) * count : 0;
}

/** Roughly what a value takes on the JavaScript heap, with the reference to it. Long collections are sampled. */
function heapBytesOf(value: unknown, depth: number): number {
  if (typeof value === 'string') return 24 + value.length;
  if (typeof value !== 'object' || value === null) return 8;
  if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) return COLLECTION_BYTES + value.byteLength;
  if (depth > DEEPEST_SAMPLED) return OBJECT_BYTES;
  if (value instanceof Map || value instanceof Set) return COLLECTION_BYTES + membersBytes(value, value.size, depth);
  const members = Array.isArray(value) ? value : Object.values(value);
  return OBJECT_BYTES + membersBytes(members, members.length, depth);
}

/** Estimates what some records take on the JavaScript heap, which cannot be measured, and whose exhaustion kills the tab. */
export class SizeTracker {
  bytes = 0;
  private records = 0;
  private latestBytes = 0;

  /** Gives the total so far. */
  add(record: unknown): number {
    if (this.records++ % RECORDS_PER_SAMPLE === 0) this.latestBytes = heapBytesOf(record, 0) + SPARE_BYTES;
    return (this.bytes += this.latestBytes);
  }
}

/** The most that one task may hold of records that it cannot take in parts. */
export const MAX_HELD_BYTES = 2 ** 30;

/** What a task holds at once of records that it can. */
export const HELD_BYTES_PER_PASS = 192 * 2 ** 20;
