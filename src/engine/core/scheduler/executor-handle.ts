import {
  Control,
  type BatchReply,
  type ExecutorLink,
  type MemoryLender,
  type TaskBatch,
} from '../executor/protocol.ts';
import { OutOfMemoryError } from '../memory/heap.ts';
import type { MemoryManager } from '../memory/memory-manager.ts';
import { refusalMessage } from '../memory/refusal.ts';
import { alignedSize, byteLength, type Slice } from '../memory/slice.ts';

/** The driver's end of one executor: its link, its control words and its loans of memory. */
export class ExecutorHandle implements MemoryLender {
  alive = true;
  /** Why the current batch was refused memory, if it was. */
  refusal: string | undefined;
  private readonly controlSlice: Slice<'i32'>;
  private readonly control: Int32Array;
  private stageName = '';

  constructor(
    readonly id: number,
    private readonly link: ExecutorLink,
    private readonly memory: MemoryManager,
  ) {
    const shape = { $slice: 'i32', length: Control.length } as const;
    const bytes = alignedSize(byteLength(shape));
    const loan = memory.lend(id, bytes, bytes);
    if (!loan) throw new OutOfMemoryError(refusalMessage('Starting an executor', bytes, memory));
    this.controlSlice = { ...shape, offset: loan.offset, allocation: loan.offset };
    this.control = memory.heap.view(this.controlSlice).fill(0);
  }

  /** Whether it is inside a batch, as opposed to having been sent one. */
  get working(): boolean {
    return Atomics.load(this.control, Control.working) === 1;
  }

  send(stageName: string, batch: Omit<TaskBatch, 'control'>): Promise<BatchReply> {
    this.stageName = stageName;
    this.refusal = undefined;
    Atomics.store(this.control, Control.cancelled, 0);
    return this.link.runBatch({ ...batch, control: this.controlSlice });
  }

  cancelBatch(): void {
    this.signal(Control.cancelled);
  }

  requestMemory(needed: number, wanted: number): void {
    // A request can arrive after its sender is gone, when the control words may be someone else's data.
    if (!this.alive) return;
    const loan = this.memory.lend(this.id, needed, wanted);
    if (!loan) this.refusal = refusalMessage(this.stageName, needed, this.memory);
    this.control[Control.loanOffset] = loan?.offset ?? 0;
    this.control[Control.loanBytes] = loan?.bytes ?? 0;
    this.signal(Control.answered);
  }

  /** Also releases it from any wait, so that it can end at once. */
  markLost(): void {
    this.alive = false;
    this.cancelBatch();
    Atomics.store(this.control, Control.working, 0);
  }

  private signal(word: number): void {
    Atomics.store(this.control, word, 1);
    Atomics.notify(this.control, word);
  }
}
