import { KindlingError } from '../common/errors.ts';
import type { ProcedureName } from '../events/events.ts';
import { LoopBoard } from '../executor/loop-board.ts';
import type { LoopState } from '../executor/loop.ts';
import { clearSlice } from '../executor/task.ts';
import { OutOfMemoryError, type Heap } from '../memory/heap.ts';
import { outOfMemoryMessage, type MemoryManager } from '../memory/memory-manager.ts';
import { alignedSize, byteLength, slicesIn, subslice, type ElementType, type Slice } from '../memory/slice.ts';
import { blocksIn, outlastsJobs, recipeOf, type Dataset, type Resolved, type StageSpec } from './dataset.ts';
import type { JobState } from './job-state.ts';
import { IterationStateLost, type LoopSpec, type Procedure } from './job.ts';
import { LoopLog } from './loop-log.ts';
import { LoopRun } from './loop-run.ts';
import { NodePlanner } from './planner.ts';
import type { ReadLocks } from './read-locks.ts';
import { Scope } from './scope.ts';
import { Stage, type Commit } from './stage.ts';
import { MAX_ATTEMPTS } from './task-losses.ts';
import { needsWindows } from './window-plan.ts';
import { WindowedRun } from './windowed-run.ts';

/** Clearing more than this would hold up the driver for longer than a stage takes. */
const MAX_BYTES_CLEARED_BY_DRIVER = 2 * 1024 * 1024;

/** Makes a block of `dataset`, starting over when state that was being updated in place is lost. */
export async function runProcedure(
  job: JobState,
  dataset: Dataset,
  recipe: (procedure: Procedure) => unknown,
  commit: (value: unknown, owner: number | undefined) => void,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const run = new ProcedureRun(new Scope(job), dataset);
    try {
      const value = await recipe(run);
      // The procedure's stages are already in the log. This keeps it from also showing as skipped.
      job.stagesOfDataset.set(dataset.$fingerprint, run.latestStages);
      return commit(value, run.owner());
    } catch (error) {
      if (!(error instanceof IterationStateLost)) throw error;
      if (attempt < MAX_ATTEMPTS) continue;
      throw new KindlingError(
        `"${dataset.name}" lost an executor in each of ${MAX_ATTEMPTS} attempts (last: ${error.message}). Run it again.`,
      );
    } finally {
      await run.close();
    }
  }
}

class ProcedureRun extends NodePlanner implements Procedure {
  readonly heap: Heap;
  private readonly identity: ProcedureName;
  private readonly memory: MemoryManager;
  private readonly allocations = new Set<number>();
  private readonly readLocks: ReadLocks[] = [];
  private lastExecutor: number | undefined;
  private closed = false;

  constructor(
    scope: Scope,
    private readonly result: Dataset,
  ) {
    super(scope, result.plan);
    this.memory = scope.job.driver.store.memory;
    this.heap = this.memory.heap;
    this.latestStages = scope.job.planningStages.get(result.$fingerprint) ?? [];
    this.identity = { id: scope.job.nextProcedureId(), name: result.name };
  }

  async stage<Shared, Own, Output>(spec: StageSpec<Shared, Own, Output> & { repeatable?: boolean }): Promise<Output[]> {
    this.checkOpen();
    const recipe = recipeOf(spec);
    const outputs: Output[] = Array.from({ length: recipe.own.length });
    const after = this.latestStages;
    const stage = new Stage(this.scope, {
      name: spec.name,
      procedure: this.identity,
      after,
      operators: spec.operators ?? this.result.operators,
      recipe,
      keptAs: this.keptAs,
      taskCount: recipe.own.length,
      repeatable: spec.repeatable ?? true,
    });
    const made: Slice[] = [];
    const commit: Commit = (partition, value, executor) => {
      for (const slice of slicesIn(value)) if (!this.allocations.has(slice.allocation)) made.push(slice);
      this.retain(value);
      outputs[partition] = value as Output;
      this.lastExecutor = executor;
    };
    const inputs = blocksIn(recipe.own);
    try {
      if (!needsWindows(this.scope.job, inputs)) await stage.runToEnd([...recipe.own.keys()], commit);
      else await WindowedRun.over(this.scope, inputs, (run) => run.runStage(stage, commit));
    } catch (error) {
      // The procedure may try the stage again.
      this.free(made);
      throw error;
    }
    this.follow(after, stage.log.id);
    return outputs;
  }

  async loop<Shared, State, Phase extends string>(spec: LoopSpec<Shared, State, Phase>): Promise<State> {
    const { loop, shared, stages, state, maxTasks } = spec;
    const { scope, identity: procedure, result } = this;
    this.checkOpen();
    return scope.track(async () => {
      await this.hold(shared);
      const after = this.latestStages;
      const board = LoopBoard.create(this, loop.name, state as LoopState, maxTasks, scope.job.driver.clock.now());
      const log = new LoopLog(scope.job, board, { procedure, operators: result.operators, stages, after });
      const input = { shared, maxTasks, keptAs: this.keptAs, retain: this.retainAllocation.bind(this) };
      try {
        return (await new LoopRun(scope, board, log, input).runToEnd()) as State;
      } finally {
        this.free(board.layout);
        this.follow(after, log.id);
        this.lastExecutor = log.lastExecutor ?? this.lastExecutor;
      }
    });
  }

  hold<T>(value: T): Promise<Resolved<T>> {
    this.checkOpen();
    return this.scope.track(async () => {
      const locks = await this.scope.lockForReading(blocksIn(value));
      this.readLocks.push(locks);
      this.dependOn(value);
      if (this.result.viewed) this.lastExecutor = locks.owners().at(-1);
      return locks.resolve(value) as Resolved<T>;
    });
  }

  allocate<T extends ElementType>(type: T, length: number): Slice<T> {
    this.checkOpen();
    const bytes = alignedSize(byteLength({ $slice: type, length }));
    const offset = this.memory.allocate(bytes);
    if (offset === undefined) throw new OutOfMemoryError(outOfMemoryMessage(this.result.name, bytes, this.memory));
    this.allocations.add(offset);
    return { $slice: type, offset, length, allocation: offset };
  }

  async zeros<T extends ElementType>(type: T, length: number): Promise<Slice<T>> {
    const slice = this.allocate(type, length);
    const chunks = Math.ceil(byteLength(slice) / MAX_BYTES_CLEARED_BY_DRIVER);
    if (chunks <= 1) {
      this.heap.clear(slice);
      return slice;
    }
    const step = Math.ceil(length / chunks / 8) * 8;
    const partitions = Array.from({ length: Math.ceil(length / step) }, (_, chunk) =>
      subslice(slice, chunk * step, Math.min(length, (chunk + 1) * step)),
    );
    await this.stage({ name: 'Clear a buffer', task: clearSlice, shared: undefined, partitions });
    return slice;
  }

  free(value: unknown): void {
    for (const { allocation } of slicesIn(value)) {
      if (this.allocations.delete(allocation)) this.memory.release(allocation);
    }
  }

  reportIteration(iteration: number, figures: Record<string, number>): void {
    const { job } = this.scope;
    const { id: procedure, name } = this.identity;
    job.driver.emit({ type: 'iteration-ended', job: job.id, procedure, name, iteration, figures });
  }

  /** Many executors wrote the result. It belongs to the last of them, or a view to its input's, if that is still alive. */
  owner(): number | undefined {
    if (this.lastExecutor === undefined) return undefined;
    const alive = this.scope.job.driver.scheduler.aliveExecutors();
    return alive.includes(this.lastExecutor) ? this.lastExecutor : alive[0];
  }

  async close(): Promise<void> {
    this.closed = true;
    await this.scope.close();
    for (const locks of this.readLocks) locks.release();
    for (const allocation of this.allocations) this.memory.release(allocation);
    this.allocations.clear();
  }

  retain(value: unknown): void {
    for (const { allocation } of slicesIn(value)) this.retainAllocation(allocation);
  }

  private retainAllocation(allocation: number): void {
    if (this.allocations.has(allocation)) return;
    this.memory.retain(allocation);
    this.allocations.add(allocation);
  }

  private get keptAs(): string | undefined {
    return outlastsJobs(this.result.retention) ? this.result.$fingerprint : undefined;
  }

  /** `stage` came after `earlier`, and takes their place as a parent of whatever comes next. */
  private follow(earlier: readonly number[], stage: number | undefined): void {
    if (stage !== undefined) this.latestStages = [...this.latestStages.filter((id) => !earlier.includes(id)), stage];
  }

  /** One branch of a procedure may still be running when another has failed. */
  private checkOpen(): void {
    if (this.closed) throw new Error(`"${this.result.name}" has already ended.`);
  }
}
