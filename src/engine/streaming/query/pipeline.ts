import { encodeLocalRecords } from '../../rdd/sources.ts';
import type { Malformed } from '../batch/malformed.ts';
import type { BatchInput } from '../batch/micro-batch.ts';
import type { Resident } from '../batch/resident.ts';
import type { StepPlan } from '../batch/steps.ts';
import { Segment, type SegmentSettings } from './segment.ts';
import { Windows, type WindowOptions, type WindowSpan } from './windows.ts';

export interface BatchInfo {
  /** Counts this output's batches from 1. */
  batch: number;
  /** After `window`: the window that the batch is of. */
  window?: WindowSpan;
}

/** Consumes a batch's events. It may report some as malformed. */
export type Sink = (events: unknown[], info: BatchInfo) => Promise<Malformed | void>;

/** One method call on a stream. A step's plan is built lazily, since that may run a job. */
export type Operation =
  { step: () => StepPlan | Promise<StepPlan> } | { window: WindowOptions<unknown> } | { sink: Sink };

type Part = Segment | Windows | { sink: Sink; batches: number };

/** A running query's operations: segments on the executors, with windows and sinks in the kernel between them. */
export class Pipeline {
  private readonly parts: Part[] = [];

  constructor(
    private readonly settings: SegmentSettings,
    private readonly onMalformed: (malformed: Malformed) => void,
  ) {}

  /** Also runs an empty batch, which trains and ships the models, so that the first real batch is not delayed. */
  async open(operations: readonly Operation[], table: Resident | undefined): Promise<void> {
    const { parts, settings } = this;
    let steps: StepPlan[] = [];
    const endSegment = (): void => {
      if (parts.length === 0 || steps.length > 0)
        parts.push(new Segment(settings, steps, parts.length === 0 ? table : undefined));
      steps = [];
    };
    for (const operation of operations) {
      if ('step' in operation) steps.push(await operation.step());
      else {
        endSegment();
        parts.push('window' in operation ? new Windows(operation.window) : { ...operation, batches: 0 });
      }
    }
    endSegment();
    for (const part of parts) if (part instanceof Segment) await part.run({ records: encodeLocalRecords([], 1) });
  }

  async process(input: BatchInput): Promise<void> {
    const { events, malformed } = await (this.parts[0] as Segment).run(input);
    this.onMalformed(malformed);
    await this.forward(1, events, undefined);
  }

  /** Forwards the windows that are complete. */
  async advanceWindows(isEnd: boolean): Promise<void> {
    for (const [position, part] of this.parts.entries()) {
      if (!(part instanceof Windows)) continue;
      for (const { events, window } of part.takeComplete(isEnd)) await this.forward(position + 1, events, window);
    }
  }

  close(): void {
    for (const part of this.parts) if (part instanceof Segment) part.release();
  }

  private async forward(from: number, events: unknown[], window: WindowSpan | undefined): Promise<void> {
    for (const part of this.parts.slice(from)) {
      this.settings.signal?.throwIfAborted();
      if (events.length === 0) return;
      if (part instanceof Windows) return this.onMalformed(part.add(events));
      if (part instanceof Segment) {
        const output = await part.run({ records: encodeLocalRecords(events) });
        this.onMalformed(output.malformed);
        events = output.events;
      } else {
        const malformed = await part.sink(events, { batch: ++part.batches, ...(window && { window }) });
        if (malformed) this.onMalformed(malformed);
      }
    }
  }
}
