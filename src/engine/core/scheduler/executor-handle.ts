import type { ErrorData } from '../common/errors.ts';
import type { LoopBoard } from '../executor/loop-board.ts';
import { Control } from '../executor/protocol.ts';
import type {
  BatchReply,
  ExecutorLink,
  MemoryAccount,
  MemoryProvider,
  Order,
  ShiftReply,
} from '../executor/protocol.ts';
import { MIN_RESERVATION_BYTES } from '../executor/task-memory.ts';
import { OutOfMemoryError } from '../memory/heap.ts';
import { outOfMemoryMessage, type MemoryManager } from '../memory/memory-manager.ts';
import type { ByteRange } from '../memory/range-set.ts';
import { alignedSize, byteLength, type Slice } from '../memory/slice.ts';
import type { SharedInput } from './shared-input.ts';
import type { PendingTask, TaskSet } from './task-set.ts';

export interface ExecutorLoss {
  cause: string;
  /** True if the executor was removed to shrink the cluster. */
  planned: boolean;
}

/** An order's advance is what the last of its kind needed and this much again, since tasks differ and arrays leave gaps. */
const ADVANCE_MARGIN = 1 / 4;

const MAX_KINDS_REMEMBERED = 1000;

/** The driver's end of one executor: its link, its control words and its reservation of memory. */
export class ExecutorHandle implements MemoryProvider {
  alive = true;
  /** Why the current batch was refused memory, if it was. */
  private memoryError: string | undefined;
  private readonly controlSlice: Slice<'i32'>;
  private readonly control: Int32Array;
  private stageName = (): string => '';
  private lastInput: number | undefined;
  private ordersOut = 0;
  /** The memory that the last order of each kind needed. */
  private readonly peakBytes = new Map<string, number>();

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

  sendBatch({ name, task, input }: TaskSet, tasks: readonly PendingTask[], sentAt: number): Promise<BatchReply> {
    const owns = tasks.map(({ partition, own }) => ({ partition, own }));
    return this.send(
      `${task} ${name}`,
      () => name,
      input,
      (order) => this.link.runBatch({ ...order, task, tasks: owns, sentAt }),
    );
  }

  sendToLoop(
    { stageName, input, board }: { stageName: () => string; input: SharedInput; board: LoopBoard },
    sentAt: number,
  ): Promise<ShiftReply> {
    return this.send(board.layout.loop, stageName, input, (order) =>
      this.link.runShift({ ...order, executor: this.id, board: board.layout, sentAt }),
    );
  }

  /** Takes back the memory that it `returned`. Of what it `kept`, only what `retain` retains stays allocated. */
  settleMemory(returned: readonly ByteRange[], kept: readonly ByteRange[], retain: () => void): void {
    for (const range of returned) this.memory.unreserve(this.id, range);
    for (const range of kept) this.memory.commit(this.id, range);
    retain();
    for (const { offset } of kept) this.memory.release(offset);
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

  requestMemory(needed: number, wanted: number, returned: ByteRange[]): void {
    // A request can arrive after its sender is gone, when the control words may be someone else's data.
    if (!this.alive) return;
    for (const range of returned) this.memory.unreserve(this.id, range);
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

  private async send<Reply extends MemoryAccount>(
    kind: string,
    stageName: () => string,
    { id, value }: SharedInput,
    call: (order: Pick<Order, 'input' | 'control' | 'advance'>) => Promise<Reply>,
  ): Promise<Reply> {
    // An order that is sent ahead shares the fate of the one before it.
    if (this.ordersOut++ === 0) {
      this.stageName = stageName;
      this.memoryError = undefined;
      Atomics.store(this.control, Control.cancelled, 0);
    }
    const input = id === this.lastInput ? { id } : { id, value };
    this.lastInput = id;
    const advance = this.advanceFor(kind);
    try {
      const reply = await call({ input, control: this.controlSlice, advance });
      if (this.peakBytes.size >= MAX_KINDS_REMEMBERED) this.peakBytes.clear();
      this.peakBytes.set(kind, reply.peakBytes);
      return reply;
    } catch (error) {
      this.lastInput = undefined;
      // An order that could not be copied never arrived. After any other failure, the executor has the advance.
      if (advance && (error as Error).name === 'DataCloneError') this.memory.unreserve(this.id, advance);
      throw error;
    } finally {
      this.ordersOut--;
    }
  }

  /** A task that asks for memory waits for the driver's thread, which takes up to a millisecond when every core is busy. */
  private advanceFor(kind: string): ByteRange | undefined {
    const bytes = (1 + ADVANCE_MARGIN) * (this.peakBytes.get(kind) ?? 0);
    return bytes > MIN_RESERVATION_BYTES ? this.memory.reserveIfPlentiful(this.id, bytes) : undefined;
  }

  private signal(word: number): void {
    Atomics.store(this.control, word, 1);
    Atomics.notify(this.control, word);
  }
}
