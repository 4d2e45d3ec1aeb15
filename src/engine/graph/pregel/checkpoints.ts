// Supersteps update their state in place, so a task that is lost half way spoils it. A run therefore copies its masters
// now and then, and replays from the last copy. A replay repeats the same tasks, so it changes no bit of the answer.
import { KindlingError } from '../../core/common/errors.ts';
import { IterationStateLost, type Procedure } from '../../core/driver/job.ts';
import { MAX_ATTEMPTS } from '../../core/driver/stage.ts';
import { defineTask } from '../../core/executor/task.ts';
import { OutOfMemoryError } from '../../core/memory/heap.ts';
import { type Slice, byteLength } from '../../core/memory/slice.ts';
import { sumOf } from '../../data/columns/concat.ts';
import type { EdgePartition } from '../partitions/edge-partition.ts';
import type { Run } from './run.ts';
import { Mail, SIDES, type State } from './state.ts';
import { TINY_WORK, workOf, type Figures, type Frontier } from './superstep.ts';

export const copyTask = defineTask('pregel.copy', ({ heap }, _shared: undefined, own: { from: Slice; to: Slice }) => {
  heap.view(own.to as Slice<'u8'>).set(heap.view(own.from as Slice<'u8'>));
});

/** Fills a partition's mirrors from the masters, and throws away the messages that a lost superstep left there. */
export const resetMirrorsTask = defineTask('pregel.reset', (task, state: State, partition: EdgePartition): void => {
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

/** How many times the cost of a copy is spent on supersteps before the next copy. */
const USUAL_SPACING = 32;
const BYTES_COPIED_PER_ARC = 2;

interface Checkpoint {
  frontier: Frontier;
  /** Of the run's buffers, and then of the arenas that it had. */
  copies: Slice[];
  /** The size of each range's arena, if it had one. */
  arenaSizes: (number | undefined)[];
}

/** Takes a run through its supersteps, whatever executors are lost on the way. */
export class CheckpointedRun {
  private last: Checkpoint | undefined;
  private workSinceCopy = 0;
  private lossesSinceCopy = 0;
  private spacing = USUAL_SPACING;

  constructor(
    private readonly procedure: Procedure,
    private readonly run: Run,
    private readonly initialMessage: Uint8Array | undefined,
  ) {}

  start(): Promise<Frontier> {
    return this.run.start(this.initialMessage).catch((error: unknown) => this.recover(error));
  }

  /** As `Run.advance`, but after a loss it gives no figures, and an earlier frontier to go on from. */
  async advance(frontier: Frontier): Promise<{ figures: Figures[]; next: Frontier | undefined }> {
    const progress = await this.run
      .advance(frontier)
      .catch(async (error: unknown) => ({ figures: [], next: await this.recover(error) }));
    const { figures, next } = progress;
    if (!next || figures.length === 0) return progress;
    this.workSinceCopy += TINY_WORK + workOf(frontier) + sumOf(figures.map(({ messages }) => messages));
    const cost = TINY_WORK + sumOf(this.masters().map(byteLength)) / BYTES_COPIED_PER_ARC;
    if (this.workSinceCopy >= this.spacing * cost) await this.save(next);
    return progress;
  }

  dropCopy(): void {
    this.procedure.free(this.last?.copies);
    this.last = undefined;
  }

  /** All that the next superstep needs, but for the mirrors, which follow from it. */
  private masters(): Slice[] {
    const { state, arenas } = this.run;
    const cells = state.cells.flatMap(({ numbers, boxes }) => [numbers, boxes]);
    return [...cells, state.stamps, state.inbox.receivers, ...arenas.filter((arena) => arena !== undefined)];
  }

  /** The state stays whole while it is copied, so the last copy can make room for this one. */
  private async save({ superstep, ranges }: Frontier): Promise<void> {
    this.dropCopy();
    this.workSinceCopy = 0;
    const masters = this.masters();
    const copies: Slice[] = [];
    try {
      for (const { $slice, length } of masters) copies.push(this.procedure.allocate($slice, length));
    } catch (error) {
      if (!(error instanceof OutOfMemoryError)) throw error;
      // A run that fits must not be refused for the sake of its copy.
      return this.procedure.free(copies);
    }
    await this.copy('save a checkpoint', masters, copies);
    const frontier = { superstep, ranges: ranges.map((range) => ({ ...range, arena: undefined })) };
    this.last = { frontier, copies, arenaSizes: this.run.arenas.map((arena) => arena?.length) };
    this.lossesSinceCopy = 0;
    this.spacing = Math.min(USUAL_SPACING, 2 * this.spacing + 1);
  }

  private async recover(error: unknown): Promise<Frontier> {
    if (!(error instanceof IterationStateLost)) throw error;
    const { procedure, run, last } = this;
    if (++this.lossesSinceCopy >= MAX_ATTEMPTS) {
      throw new KindlingError(
        `pregel lost an executor ${MAX_ATTEMPTS} times without getting past superstep ${last?.frontier.superstep ?? 0} ` +
          `(last: ${error.message}). If its functions bring executors down, have them hold less at once.`,
      );
    }
    // One loss makes another likelier.
    this.spacing = 0;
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
