/** Shared memory is never freed in useful time, so longer messages pass through one small buffer in parts. */
const PART_BYTES = 2 ** 20;

const Word = { isFull: 0, kind: 1, totalBytes: 2, length: 3 } as const;
const HEADER_BYTES = Word.length * Int32Array.BYTES_PER_ELEMENT;

/** The answer to Python's latest call, or a function that Python must run before that answer comes. */
export const Kind = { reply: 0, invocation: 1 } as const;

export interface Mail {
  kind: (typeof Kind)[keyof typeof Kind];
  bytes: Uint8Array;
}

/** Carries the kernel's messages to Python's thread, which is blocked and so cannot receive from a port. */
export class Mailbox {
  private readonly words: Int32Array;
  private readonly part: Uint8Array;
  private unsent: Uint8Array = new Uint8Array();

  constructor(readonly buffer = new SharedArrayBuffer(HEADER_BYTES + PART_BYTES)) {
    this.words = new Int32Array(buffer, 0, Word.length);
    this.part = new Uint8Array(buffer, HEADER_BYTES);
  }

  send({ kind, bytes }: Mail): void {
    this.words[Word.kind] = kind;
    this.words[Word.totalBytes] = bytes.length;
    this.unsent = bytes;
    this.sendNextPart();
  }

  sendNextPart(): void {
    this.part.set(this.unsent.subarray(0, PART_BYTES));
    this.unsent = this.unsent.length > PART_BYTES ? this.unsent.subarray(PART_BYTES) : new Uint8Array();
    Atomics.store(this.words, Word.isFull, 1);
    Atomics.notify(this.words, Word.isFull);
  }

  /** Blocks until a whole message has come. `askForMore` must make the other thread call `sendNextPart`. */
  receive(askForMore: () => void): Mail {
    this.awaitPart();
    const bytes = new Uint8Array(this.words[Word.totalBytes] >>> 0);
    for (let offset = 0; ; offset += PART_BYTES) {
      bytes.set(this.part.subarray(0, Math.min(PART_BYTES, bytes.length - offset)), offset);
      if (offset + PART_BYTES >= bytes.length) return { kind: this.words[Word.kind] as Mail['kind'], bytes };
      askForMore();
      this.awaitPart();
    }
  }

  private awaitPart(): void {
    while (Atomics.exchange(this.words, Word.isFull, 0) === 0) Atomics.wait(this.words, Word.isFull, 0);
  }
}
