/** A power of two, so that the counters may wrap. */
const RING_BYTES = 2 ** 16;

const Word = { written: 0, read: 1, stream: 2, isAnnounced: 3, length: 4 } as const;
const HEADER_BYTES = Word.length * Int32Array.BYTES_PER_ELEMENT;

const STREAMS = ['stdout', 'stderr'] as const;
export type StandardStream = (typeof STREAMS)[number];

/**
 * What Python prints, in a ring of shared memory. The kernel can read it while Python is busy, a print costs no message,
 * and an endless loop of prints waits for the kernel. The ring holds the bytes of one stream at a time.
 */
export class Printout {
  private readonly words: Int32Array;
  private readonly ring: Uint8Array;
  private readonly decoders = STREAMS.map(() => new TextDecoder('utf-8', { ignoreBOM: true }));

  constructor(readonly buffer = new SharedArrayBuffer(HEADER_BYTES + RING_BYTES)) {
    this.words = new Int32Array(buffer, 0, Word.length);
    this.ring = new Uint8Array(buffer, HEADER_BYTES);
  }

  /** `announce` must make the other thread call `read`: soon, or at once if this one is waiting for that. */
  write(stream: StandardStream, bytes: Uint8Array, announce: (isWaiting: boolean) => void): void {
    const { words, ring } = this;
    for (let offset = 0; offset < bytes.length; offset += RING_BYTES) {
      const part = bytes.subarray(offset, offset + RING_BYTES);
      const written = words[Word.written];
      const read = Atomics.load(words, Word.read);
      const fits = STREAMS[words[Word.stream]] === stream && ((written - read) | 0) + part.length <= RING_BYTES;
      if (!fits && read !== written) {
        announce(true);
        for (let seen = read; seen !== written; seen = Atomics.load(words, Word.read))
          Atomics.wait(words, Word.read, seen);
      }
      const start = written & (RING_BYTES - 1);
      ring.set(part.subarray(0, RING_BYTES - start), start);
      ring.set(part.subarray(RING_BYTES - start));
      words[Word.stream] = STREAMS.indexOf(stream);
      Atomics.store(words, Word.written, written + part.length);
    }
    if (Atomics.exchange(words, Word.isAnnounced, 1) === 0) announce(false);
  }

  read(): { stream: StandardStream; text: string } | undefined {
    const { words, ring } = this;
    Atomics.store(words, Word.isAnnounced, 0);
    const written = Atomics.load(words, Word.written);
    const bytes = new Uint8Array((written - words[Word.read]) | 0);
    if (bytes.length === 0) return undefined;
    const start = words[Word.read] & (RING_BYTES - 1);
    const first = ring.subarray(start, start + bytes.length);
    bytes.set(first);
    bytes.set(ring.subarray(0, bytes.length - first.length), first.length);
    const stream = words[Word.stream];
    Atomics.store(words, Word.read, written);
    Atomics.notify(words, Word.read);
    return { stream: STREAMS[stream], text: this.decoders[stream].decode(bytes, { stream: true }) };
  }
}
