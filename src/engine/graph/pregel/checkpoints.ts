// Supersteps update their state in place, so a task that is lost half way corrupts it. A run therefore checkpoints its
// masters periodically and replays from the last checkpoint. A replay runs the same tasks, so the result is identical.
import { KindlingError } from '../../core/common/errors.ts';
import { IterationStateLost, type Procedure } from '../../core/driver/job.ts';
import { MAX_ATTEMPTS } from '../../core/driver/task-losses.ts';
import { defineTask } from '../../core/executor/task.ts';
import { OutOfMemoryError } from '../../core/memory/heap.ts';
import { byteLength, type Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import type { Notes } from './phases.ts';
import type { Run } from './run.ts';
import { Step, type Progress } from './superstep.ts';

const copyTask = defineTask('pregel.copy', ({ heap }, _shared: undefined, own: { from: Slice; to: Slice }) => {
  heap.view(own.to as Slice<'u8'>).set(heap.view(own.from as Slice<'u8'>));
});

/** A checkpoint is saved once the supersteps since the last one have cost this many times as much as saving it. */
const MAX_WORK_PER_COPY_COST = 32;
const BYTES_COPIED_PER_ARC = 2;
/** What a return to the driver and a stage of its own cost, in arcs. */
const WORK_PER_STAGE = 16_384;

interface Checkpoint {
  progress: Progress;
  /** Copies of the run's buffers, followed by copies of its arenas. */
  copies: Slice[];
  /** The size of each range's arena, if it had one. */
  arenaSizes: (number | undefined)[];
}

/** Runs supersteps, and recovers from lost executors. */
export class CheckpointedRun {
  private last: Checkpoint | undefined;
  private lossesSinceCheckpoint = 0;
  private workPerCopyCost = MAX_WORK_PER_COPY_COST;

  constructor(
    private readonly procedure: Procedure,
    private readonly run: Run,
  ) {}

  /** As `Run.advance`, but after a loss it returns the earlier progress from which to resume. */
  async advance(from: Progress, untilSuperstep: number): Promise<[Progress, Notes[]]> {
    const cost = WORK_PER_STAGE + sumOf(this.masters().map(byteLength)) / BYTES_COPIED_PER_ARC;
    const work = Math.max(1, this.workPerCopyCost * cost);
    try {
      if (from.step !== Step.send || from.work < work) {
        return await this.run.advance(from, { superstep: untilSuperstep, work });
      }
    } catch (error) {
      if (!(error instanceof IterationStateLost)) throw error;
      return [await this.recover(error), []];
    }
    const progress = { ...from, work: 0 };
    await this.save(progress);
    return [progress, []];
  }

  dropCheckpoint(): void {
    this.procedure.free(this.last?.copies);
    this.last = undefined;
  }

  /** All the state that the next superstep needs, except the mirrors, which can be rebuilt from it. */
  private masters(): Slice[] {
    const { state, buffers } = this.run;
    const cells = state.cells.flatMap(({ numbers, boxes }) => [numbers, boxes]);
    const frontier = [state.stamps, state.inbox.receivers, state.activeInRange, state.written];
    return [...cells, ...frontier, state.sourceMessages, ...buffers.list('arena')].filter(
      (slice) => slice !== undefined,
    );
  }

  /** Saving does not modify the state, so the previous checkpoint is freed first to make room. */
  private async save(progress: Progress): Promise<void> {
    this.dropCheckpoint();
    const masters = this.masters();
    const copies: Slice[] = [];
    try {
      for (const { $slice, length } of masters) copies.push(this.procedure.allocate($slice, length));
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      // Skip the checkpoint instead of failing a run that would fit in memory without it.
      return this.procedure.free(copies);
    }
    await this.copy('save a checkpoint', masters, copies);
    this.last = { progress, copies, arenaSizes: this.run.buffers.list('arena').map((arena) => arena?.length) };
    this.lossesSinceCheckpoint = 0;
    this.workPerCopyCost = Math.min(MAX_WORK_PER_COPY_COST, 2 * this.workPerCopyCost + 1);
  }

  private async recover(error: IterationStateLost): Promise<Progress> {
    const { procedure, run, last } = this;
    if (++this.lossesSinceCheckpoint >= MAX_ATTEMPTS) {
      throw new KindlingError(
        `pregel lost an executor ${MAX_ATTEMPTS} times without getting past superstep ${last?.progress.superstep ?? 0} ` +
          `(last: ${error.message}). If its functions bring executors down, have them hold less at once.`,
      );
    }
    // Another loss is likely, so checkpoint after the next superstep and lengthen the interval gradually.
    this.workPerCopyCost = 0;
    run.buffers.clear('arena', 'stream', 'log', 'notes');
    last?.arenaSizes.forEach((size, range) => size !== undefined && run.buffers.allocate('arena', range, size));
    if (last) await this.copy('restore the checkpoint', last.copies, this.masters());
    procedure.heap.clear(run.state.inbox.kinds);
    return { ...(last?.progress ?? run.beginning), needsReset: 1 };
  }

  private async copy(name: string, sources: Slice[], targets: Slice[]): Promise<void> {
    const partitions = sources.map((from, i) => ({ from, to: targets[i] }));
    await this.run.stage({ name, task: copyTask, shared: undefined, partitions });
  }
}
