/**
 * Messages between the kernel and Python: the length of a JSON text, that text, and then the bytes that it refers to.
 * Every JSON object is a tag, so no data can pass for one. `_kindling/wire.py` is the other end.
 */
const LENGTH_BYTES = 4;

type Tag =
  | { entries: [unknown, unknown][] }
  | { bytes: [start: number, end: number] }
  | { integer: string }
  | { float: string }
  | { time: number }
  | { undefined: true }
  | { handle: number }
  | { callback: number };

/** Data that Python should get a handle to, and not a copy of. */
export class Reference {
  constructor(readonly value: unknown) {}
}

/** What stands for the values that are not copied. */
export interface References {
  handleOf(value: unknown): number;
  valueOf(handle: number): unknown;
  functionOf(callback: number): unknown;
}

function isData(value: object): boolean {
  const prototype: unknown = Object.getPrototypeOf(value);
  return (prototype === Object.prototype || prototype === null) && Object.getOwnPropertySymbols(value).length === 0;
}

export function encode(message: unknown, references: References): Uint8Array {
  const attachments: Uint8Array[] = [];
  let attached = 0;
  const entriesOf = (entries: Iterable<[unknown, unknown]>): Tag => ({
    entries: Array.from(entries, ([key, item]) => [toJson(key), toJson(item)]),
  });

  function toJson(value: unknown): unknown {
    if (value === null || value === undefined) return null;
    if (typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'bigint') return { integer: String(value) };
    if (typeof value === 'number') {
      if (Object.is(value, -0)) return { float: '-0' };
      const isExact = Number.isInteger(value) ? Number.isSafeInteger(value) : Number.isFinite(value);
      return isExact ? value : { float: String(value) };
    }
    if (value instanceof Uint8Array) {
      attachments.push(value);
      return { bytes: [attached, (attached += value.length)] };
    }
    if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value as unknown[], toJson);
    if (value instanceof Date) return { time: value.getTime() };
    if (value instanceof Map) return entriesOf(value);
    if (typeof value === 'object' && isData(value)) return entriesOf(Object.entries(value));
    return { handle: references.handleOf(value instanceof Reference ? value.value : value) };
  }

  const text = new TextEncoder().encode(JSON.stringify(toJson(message)));
  const bytes = new Uint8Array(LENGTH_BYTES + text.length + attached);
  new DataView(bytes.buffer).setUint32(0, text.length, true);
  let offset = LENGTH_BYTES;
  for (const part of [text, ...attachments]) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}

/** A dict becomes a plain object if all its keys are text, and otherwise a `Map`. */
export function decode(bytes: Uint8Array, references: References): unknown {
  const textEnd = LENGTH_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);

  function fromJson(json: unknown): unknown {
    if (typeof json !== 'object' || json === null) return json;
    if (Array.isArray(json)) return json.map(fromJson);
    const tag = json as Tag;
    if ('entries' in tag) {
      const entries = fromJson(tag.entries) as [unknown, unknown][];
      return entries.every(([key]) => typeof key === 'string') ? Object.fromEntries(entries) : new Map(entries);
    }
    if ('handle' in tag) return references.valueOf(tag.handle);
    if ('callback' in tag) return references.functionOf(tag.callback);
    if ('bytes' in tag) return bytes.slice(textEnd + tag.bytes[0], textEnd + tag.bytes[1]);
    if ('integer' in tag) return BigInt(tag.integer);
    if ('float' in tag) return Number(tag.float);
    return 'time' in tag ? new Date(tag.time) : undefined;
  }

  return fromJson(JSON.parse(new TextDecoder().decode(bytes.subarray(LENGTH_BYTES, textEnd))));
}
