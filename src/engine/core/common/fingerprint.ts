/** A value that states its own identity, so that hashing it does not read its contents. */
export interface Fingerprinted {
  readonly $fingerprint: string;
}

const floatBits = new Float64Array(1);
const floatWords = new Int32Array(floatBits.buffer);

function mixLane(lane: number, word: number, multiplier: number): number {
  const mixed = Math.imul(lane ^ word, multiplier);
  return Math.imul(mixed ^ (mixed >>> 15), 0x2c1b3c6d) ^ (mixed >>> 19);
}

/** A 128-bit hash of plain data. It guards against accidents, not against an adversary. */
class Hasher {
  private a = 0x243f6a88;
  private b = 0x13198a2e;
  private c = 0x299f31d0;
  private d = 0x082efa98;

  private word(word: number): void {
    this.a = mixLane(this.a, word, 0x9e3779b1);
    this.b = (mixLane(this.b, word, 0x85ebca77) + this.a) | 0;
    this.c = (mixLane(this.c, word, 0xc2b2ae3d) + this.b) | 0;
    this.d = (mixLane(this.d, word, 0x27d4eb2f) + this.c) | 0;
  }

  private text(text: string): void {
    this.word(text.length);
    for (let i = 0; i < text.length; i++) this.word(text.charCodeAt(i));
  }

  private bytes({ buffer, byteOffset, byteLength }: ArrayBufferView): void {
    const view = new DataView(buffer, byteOffset, byteLength);
    this.word(byteLength);
    let position = 0;
    for (; position + 4 <= byteLength; position += 4) this.word(view.getInt32(position, true));
    for (; position < byteLength; position++) this.word(view.getUint8(position));
  }

  private object(value: object): void {
    if ('$fingerprint' in value) return this.value(value.$fingerprint);
    this.text(Object.prototype.toString.call(value).slice('[object '.length));
    if (Array.isArray(value)) return this.items(value);
    if (ArrayBuffer.isView(value)) return this.bytes(value);
    if (value instanceof Date) return this.value(value.getTime());
    if (value instanceof RegExp) return this.text(String(value));
    if (value instanceof Map || value instanceof Set) return this.items([...value]);
    const keys = Object.keys(value);
    this.word(2 * keys.length);
    for (const key of keys) {
      this.value(key);
      this.value((value as Record<string, unknown>)[key]);
    }
  }

  private items(items: unknown[]): void {
    this.word(items.length);
    for (const item of items) this.value(item);
  }

  value(value: unknown): void {
    if (typeof value === 'function') throw new TypeError('A function is not plain data: capture it as a closure.');
    if (typeof value === 'number') {
      floatBits[0] = value;
      this.word(1);
      this.word(floatWords[0]);
      this.word(floatWords[1]);
    } else if (typeof value === 'object' && value !== null) {
      this.word(2);
      this.object(value);
    } else {
      this.word(typeof value === 'string' ? 3 : 4);
      this.text(String(value));
    }
  }

  digest(): string {
    const last = this.d;
    this.word(last);
    // That cleared the last lane, by mixing it with itself.
    this.d = mixLane(this.c, last, 0x27d4eb2f);
    return [this.a, this.b, this.c, this.d].map((lane) => (lane >>> 0).toString(16).padStart(8, '0')).join('');
  }
}

/** Equal plain data gives equal text, on every thread and host. */
export function fingerprint(value: unknown): string {
  const hasher = new Hasher();
  hasher.value(value);
  return hasher.digest();
}

/** A non-negative 31-bit seed that depends on `parts` alone. */
export function seedFrom(...parts: unknown[]): number {
  return parseInt(fingerprint(parts).slice(-8), 16) >>> 1;
}
