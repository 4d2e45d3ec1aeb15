import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { allocateCopy } from '../../../engine/core/memory/heap.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';

const CHUNK_BYTES = 2 ** 18;
const MAX_BYTES_PER_CHARACTER = 3;
/** Up to this length, copying ASCII by hand beats the call to an encoder. */
const SHORT_TEXT = 64;

const encoder = new TextEncoder();

/** Collects lines as UTF-8, and moves them to shared memory a chunk at a time. */
export class TextBuffer {
  /** Of the bytes that are in no chunk yet. */
  length = 0;
  private bytes = new Uint8Array(256);
  private readonly chunks: Slice<'u8'>[] = [];

  constructor(private readonly task: TaskContext) {}

  addText(text: string): void {
    const bytes = this.reserve(text.length * MAX_BYTES_PER_CHARACTER);
    const start = this.length;
    let copied = 0;
    if (text.length <= SHORT_TEXT)
      for (; copied < text.length && text.charCodeAt(copied) < 0x80; copied++)
        bytes[start + copied] = text.charCodeAt(copied);
    this.length += copied === text.length ? copied : encoder.encodeInto(text, bytes.subarray(start)).written;
  }

  addBytes(source: Uint8Array, start: number, end: number): void {
    const bytes = this.reserve(end - start);
    let at = this.length;
    for (let i = start; i < end; i++) bytes[at++] = source[i];
    this.length = at;
  }

  /** Whether the bytes from `start` on are just this text. */
  holds(ascii: string, start: number): boolean {
    return (
      this.length - start === ascii.length &&
      this.bytes.subarray(start, this.length).every((byte, i) => byte === ascii.charCodeAt(i))
    );
  }

  endLine(): void {
    if (this.length >= CHUNK_BYTES) this.flush();
  }

  finish(): Slice<'u8'>[] {
    if (this.length > 0) this.flush();
    return this.chunks;
  }

  private flush(): void {
    this.task.checkCancelled();
    this.chunks.push(allocateCopy(this.task, 'u8', this.bytes.subarray(0, this.length)));
    this.length = 0;
  }

  private reserve(count: number): Uint8Array {
    if (this.length + count <= this.bytes.length) return this.bytes;
    const larger = new Uint8Array(Math.max(2 * this.bytes.length, this.length + count));
    larger.set(this.bytes.subarray(0, this.length));
    return (this.bytes = larger);
  }
}
