import type { JobOrigin } from '../../core/events/events.ts';
import type { Heap } from '../../core/memory/heap.ts';
import { uniqueNumber } from '../../data/closures/shared-variables.ts';
import { ValueReader } from '../../data/values/value-reader.ts';
import type { Malformed } from '../batch/malformed.ts';
import { microBatch, stateKey, streamSteps } from '../batch/micro-batch.ts';
import type { BatchInput, BatchResult, ByStage } from '../batch/micro-batch.ts';
import { Resident, retryOnLoss } from '../batch/resident.ts';
import type { StepPlan } from '../batch/steps.ts';
import type { StreamSession } from '../stream-session.ts';

export interface SegmentSettings {
  session: StreamSession;
  origin: JobOrigin;
  partitions: number;
  /** Prevents further attempts at a batch. */
  signal?: AbortSignal;
}

interface SegmentOutput {
  events: unknown[];
  malformed: Malformed;
}

/**
 * Consecutive steps of a stream that run on the executors, as one job per batch. It checkpoints their state by copying
 * each new run, and advances to the next version only once it has read the batch's results.
 */
export class Segment {
  private readonly id = uniqueNumber();
  private readonly steps: Resident;
  private version = 0;
  private checkpoint: ByStage<Int32Array[]> = [];

  /** `table` is the one being replayed, if batches are ranges of its rows. */
  constructor(
    private readonly settings: SegmentSettings,
    steps: StepPlan[],
    private readonly table?: Resident,
  ) {
    this.steps = new Resident("A stream's functions and models", streamSteps(steps, null));
  }

  async run(input: BatchInput): Promise<SegmentOutput> {
    const { session, origin, partitions, signal } = this.settings;
    const { id, version, steps, table } = this;
    const { checkpoint, ...output } = await retryOnLoss((isRetry) => {
      signal?.throwIfAborted();
      const residents = (table ? [steps, table] : [steps]).map((resident) => resident.plan(isRetry));
      const options = { id, version, partitions, input, checkpoint: isRetry ? this.checkpoint : undefined };
      return session.runFor(origin, microBatch(residents, options), (result, heap) => this.read(result, heap));
    });
    this.checkpoint = checkpoint;
    session.dropDataset(stateKey(id, this.version++));
    return output;
  }

  release(): void {
    const { session } = this.settings;
    this.checkpoint = [];
    for (const version of [this.version, this.version + 1]) session.dropDataset(stateKey(this.id, version));
    this.steps.release(session);
  }

  private read(
    { state, kept, outputs, malformed }: BatchResult,
    heap: Heap,
  ): SegmentOutput & { checkpoint: Segment['checkpoint'] } {
    const checkpoint = state.map((partitions, stage) =>
      partitions.map((runs, partition) =>
        runs.map((run, i) =>
          i < kept[stage][partition] ? this.checkpoint[stage][partition][i] : heap.view(run).slice(),
        ),
      ),
    );
    const events = outputs.flatMap(({ count, stream }) => {
      const reader = new ValueReader(heap.view(stream), undefined);
      return Array.from({ length: count }, () => reader.read());
    });
    return { events, malformed, checkpoint };
  }
}
