// Supersteps update their state in place, so a task that is lost half way corrupts it. A run therefore checkpoints its
// masters periodically and replays from the last checkpoint. A replay runs the same tasks, so the result is identical.
import { KindlingError } from '../../core/common/errors.ts';
import { IterationStateLost, type Procedure } from '../../core/driver/job.ts';
import { MAX_ATTEMPTS } from '../../core/driver/stage.ts';
import { defineTask } from '../../core/executor/task.ts';
import { OutOfMemoryError } from '../../core/memory/heap.ts';
import { byteLength, type Slice } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import type { Run } from './run.ts';
import { Mail, SIDES, type State } from './state.ts';
import { TINY_WORK, workOf, type SuperstepMetrics, type Frontier } from './superstep.ts';

const copyTask = defineTask('pregel.copy', ({ heap }, _shared: undefined, own: { from: Slice; to: Slice }) => {
  heap.view(own.to as Slice<'u8'>).set(heap.view(own.from as Slice<'u8'>));
});

/** Fills a partition's mirrors from the masters, and throws away the messages that a lost superstep left there. */
const resetMirrorsTask = defineTask('pregel.reset', (task, state: State, partition: EdgePartition): void => {
  const { heap } = task;
  for (const side of SIDES) {
    const { bases, mirrors, mail } = state.sides[side];
    const base = bases[task.partition];
    const vertices = heap.view(partition[side].vertices);
    if (mail) heap.view(mail.inbox.kinds).fill(Mail.none, base, base + vertices.length);
    state.program.reads[side].forEach((column, i) => {
      const [cells, mirror] = [heap.view(state.cells[column].numbers), heap.view(mirrors[i])];
      for (let local = 0; local < vertices.length; local++) mirror[base + local] = cells[vertices[local]];
    });
    task.rows += vertices.length;
  }
});

/** A checkpoint is saved once the supersteps since the last one have cost this many times as much as saving it. */
const MAX_WORK_PER_COPY_COST = 32;
const BYTES_COPIED_PER_ARC = 2;

interface Checkpoint {
  frontier: Frontier;
  /** Copies of the run's buffers, followed by copies of its arenas. */
  copies: Slice[];
  /** The size of each range's arena, if it had one. */
  arenaSizes: (number | undefined)[];
}

/** Runs supersteps, and recovers from lost executors. */
export class CheckpointedRun {
  private last: Checkpoint | undefined;
  private workSinceCheckpoint = 0;
  private lossesSinceCheckpoint = 0;
  private workPerCopyCost = MAX_WORK_PER_COPY_COST;

  constructor(
    private readonly procedure: Procedure,
    private readonly run: Run,
    private readonly initialMessage: Uint8Array | undefined,
  ) {}

  start(): Promise<Frontier> {
    return this.run.start(this.initialMessage).catch((error: unknown) => this.recover(error));
  }

  /** As `Run.advance`, but after a loss it returns no metrics, and the earlier frontier from which to resume. */
  async advance(frontier: Frontier): Promise<{ metrics: SuperstepMetrics[]; next: Frontier | undefined }> {
    const progress = await this.run
      .advance(frontier)
      .catch(async (error: unknown) => ({ metrics: [], next: await this.recover(error) }));
    const { metrics, next } = progress;
    if (!next || metrics.length === 0) return progress;
    this.workSinceCheckpoint += TINY_WORK + workOf(frontier) + sumOf(metrics.map(({ messages }) => messages));
    const cost = TINY_WORK + sumOf(this.masters().map(byteLength)) / BYTES_COPIED_PER_ARC;
    if (this.workSinceCheckpoint >= this.workPerCopyCost * cost) await this.save(next);
    return progress;
  }

  dropCheckpoint(): void {
    this.procedure.free(this.last?.copies);
    this.last = undefined;
  }

  /** All the state that the next superstep needs, except the mirrors, which can be rebuilt from it. */
  private masters(): Slice[] {
    const { state, arenas } = this.run;
    const cells = state.cells.flatMap(({ numbers, boxes }) => [numbers, boxes]);
    return [...cells, state.stamps, state.inbox.receivers, ...arenas.filter((arena) => arena !== undefined)];
  }

  /** Saving does not modify the state, so the previous checkpoint is freed first to make room. */
  private async save({ superstep, ranges }: Frontier): Promise<void> {
    this.dropCheckpoint();
    this.workSinceCheckpoint = 0;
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
    const frontier = { superstep, ranges: ranges.map((range) => ({ ...range, arena: undefined })) };
    this.last = { frontier, copies, arenaSizes: this.run.arenas.map((arena) => arena?.length) };
    this.lossesSinceCheckpoint = 0;
    this.workPerCopyCost = Math.min(MAX_WORK_PER_COPY_COST, 2 * this.workPerCopyCost + 1);
  }

  private async recover(error: unknown): Promise<Frontier> {
    if (!(error instanceof IterationStateLost)) throw error;
    const { procedure, run, last } = this;
    if (++this.lossesSinceCheckpoint >= MAX_ATTEMPTS) {
      throw new KindlingError(
        `pregel lost an executor ${MAX_ATTEMPTS} times without getting past superstep ${last?.frontier.superstep ?? 0} ` +
          `(last: ${error.message}). If its functions bring executors down, have them hold less at once.`,
      );
    }
    // Another loss is likely, so checkpoint after the next superstep and lengthen the interval gradually.
    this.workPerCopyCost = 0;
    run.arenas.forEach((_, range) => {
      const size = last?.arenaSizes[range];
      run.replaceArena(range, undefined);
      if (size !== undefined) run.replaceArena(range, procedure.allocate('u8', size));
    });
    if (last) await this.copy('restore the checkpoint', last.copies, this.masters());
    procedure.heap.clear(run.state.inbox.kinds);
    const { partitions } = run.input.arcs;
    await run.stage({
      name: 'reset the mirrors',
      task: resetMirrorsTask,
      shared: run.state,
      partitions,
      repeatable: true,
    });
    return last?.frontier ?? this.start();
  }

  private async copy(name: string, sources: Slice[], targets: Slice[]): Promise<void> {
    const partitions = sources.map((from, i) => ({ from, to: targets[i] }));
    await this.run.stage({ name, task: copyTask, shared: undefined, partitions, repeatable: true });
  }
}
