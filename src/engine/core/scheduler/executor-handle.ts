import type { ErrorData } from '../common/errors.ts';
import { Control } from '../executor/protocol.ts';
import type {
  BatchReply,
  ExecutorLink,
  MemoryProvider,
  ShiftOrder,
  ShiftReply,
  TaskBatch,
} from '../executor/protocol.ts';
import { OutOfMemoryError } from '../memory/heap.ts';
import { outOfMemoryMessage, type MemoryManager } from '../memory/memory-manager.ts';
import { alignedSize, byteLength, type Slice } from '../memory/slice.ts';

export interface ExecutorLoss {
  cause: string;
  /** True if the executor was removed to shrink the cluster. */
  planned: boolean;
}

/** The driver's end of one executor: its link, its control words and its reservation of memory. */
export class ExecutorHandle implements MemoryProvider {
  alive = true;
  /** Why the current batch was refused memory, if it was. */
  private memoryError: string | undefined;
  private readonly controlSlice: Slice<'i32'>;
  private readonly control: Int32Array;
  private stageName = (): string => '';
  /** Names the input of its last shift, which it still has. */
  private loopKey: number | undefined;

  constructor(
    readonly id: number,
    private readonly link: ExecutorLink,
    private readonly memory: MemoryManager,
  ) {
    const shape = { $slice: 'i32', length: Control.length } as const;
    const bytes = alignedSize(byteLength(shape));
    const reserved = memory.reserve(id, bytes, bytes);
    if (!reserved) throw new OutOfMemoryError(outOfMemoryMessage('Starting an executor', bytes, memory));
    this.controlSlice = { ...shape, offset: reserved.offset, allocation: reserved.offset };
    this.control = memory.heap.view(this.controlSlice).fill(0);
  }

  /** Whether it is inside a batch, as opposed to having been sent one. */
  get working(): boolean {
    return Atomics.load(this.control, Control.working) === 1;
  }

  send(stageName: string, batch: Omit<TaskBatch, 'control'>): Promise<BatchReply> {
    this.prepare(() => stageName);
    return this.link.runBatch({ ...batch, control: this.controlSlice });
  }

  sendToLoop(
    loop: { key: number; shared: unknown; stageName: () => string },
    order: Pick<ShiftOrder, 'board' | 'sentAt'>,
  ): Promise<ShiftReply> {
    const input = loop.key === this.loopKey ? undefined : { shared: loop.shared };
    this.loopKey = loop.key;
    this.prepare(loop.stageName);
    return this.link.runShift({ ...order, executor: this.id, input, control: this.controlSlice });
  }

  /** Tells it how to go on with its shift, and says whether that is news. */
  steerShift(isRecalled: boolean, tasksLeftToOthers: number): boolean {
    const changes = (word: number, value: number): boolean => Atomics.exchange(this.control, word, value) !== value;
    return [
      changes(Control.recalled, Number(isRecalled)),
      changes(Control.tasksLeftToOthers, tasksLeftToOthers),
    ].includes(true);
  }

  /** The executor knows only that memory was refused. This adds why. */
  explain(error: ErrorData): ErrorData {
    return error.name === 'OutOfMemoryError' && this.memoryError ? { ...error, message: this.memoryError } : error;
  }

  cancelBatch(): void {
    this.signal(Control.cancelled);
  }

  requestMemory(needed: number, wanted: number): void {
    // A request can arrive after its sender is gone, when the control words may be someone else's data.
    if (!this.alive) return;
    const reserved = this.memory.reserve(this.id, needed, wanted);
    if (!reserved) this.memoryError = outOfMemoryMessage(this.stageName(), needed, this.memory);
    this.control[Control.reservedOffset] = reserved?.offset ?? 0;
    this.control[Control.reservedBytes] = reserved?.bytes ?? 0;
    this.signal(Control.answered);
  }

  /** Also releases it from any wait, so that it can end at once. */
  markLost(): void {
    this.alive = false;
    this.cancelBatch();
    Atomics.store(this.control, Control.working, 0);
  }

  private prepare(stageName: () => string): void {
    this.stageName = stageName;
    this.memoryError = undefined;
    Atomics.store(this.control, Control.cancelled, 0);
  }

  private signal(word: number): void {
    Atomics.store(this.control, word, 1);
    Atomics.notify(this.control, word);
  }
}
