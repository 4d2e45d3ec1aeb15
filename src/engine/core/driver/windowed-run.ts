import { CancelledError } from '../common/errors.ts';
import { groupBy } from '../common/group-by.ts';
import { statusOfError, type Ending } from '../events/events.ts';
import { isOutOfMemory } from './refusal.ts';
import { blocksIn, type Block, type Dataset } from './dataset.ts';
import { expectedBytesOf, splitOf } from './flow.ts';
import type { ReadLocks } from './read-locks.ts';
import type { Scope } from './scope.ts';
import { Stage, type Commit } from './stage.ts';
import { planWindows, type WindowPlan } from './window-plan.ts';
import { runLanes, WindowSlots, type Lane, type WindowLimits } from './window-slots.ts';

/** One partition runs on each executor while the next is made ready. */
const PARTITIONS_PER_EXECUTOR = 2;

/** The share of the budget that a stage's inputs may take. The rest is for its tasks, and for what the job keeps. */
const WINDOW_SHARE = 1 / 3;

/** Blocks that come to more than this share of the budget would not all be there for the next job. */
const MAX_KEPT_SHARE = 3 / 4;

/** A block that will be read again is spared from early eviction, up to this share of the budget for all of them. */
const MAX_SPARED_SHARE = 1 / 4;

/**
 * Runs a chain of stages over more data than memory holds. Each partition goes through the whole chain, as a task of
 * each stage, and its inputs are unlocked as soon as they have been read. Only a few partitions are under way at once.
 */
export class WindowedRun {
  private readonly stages = new Map<string, Stage>();
  private readonly slots = new Map<Stage, WindowSlots>();
  private readonly held: ReadLocks;
  private plan!: WindowPlan;
  private readonly readAtDepth: { blocks: number; bytes: number }[] = [];
  private readonly spared = new Set<string>();
  private sparedBytes = 0;
  /** Lowered when a task is refused memory. */
  private maxPartitions = Infinity;
  private isAbandoned = false;

  private constructor(private readonly scope: Scope) {
    this.held = scope.newLocks();
  }

  /** Starts the stages that `wanted` needs, for as long as `work` takes to read those blocks. */
  static over(scope: Scope, wanted: readonly Block[], work: (run: WindowedRun) => Promise<void>): Promise<void> {
    return scope.track(async () => {
      const run = new WindowedRun(scope);
      let status: Ending = 'succeeded';
      try {
        await run.start(wanted);
        await work(run);
      } catch (error) {
        status = statusOfError(error);
        throw error;
      } finally {
        for (const stage of run.slots.keys()) stage.end(status);
        run.held.release();
      }
    });
  }

  /**
   * Runs the outermost lanes, in the order given. If one is refused memory, all let go of what they hold, and those that
   * are left start again in a narrower window. So a refusal stands only if a lane had the memory to itself.
   */
  async runLanes(lanes: readonly Lane[], isRepeatable = true): Promise<void> {
    const left = new Map<number, Lane>();
    for (const lane of lanes) {
      left.set(lane.index, { ...lane, run: () => lane.run().then(() => void left.delete(lane.index)) });
    }
    while (left.size > 0) {
      const { partitions } = this.limits();
      try {
        await runLanes([...left.values()], this.newSlots(), () => (this.isAbandoned = true));
      } catch (error) {
        if (!isOutOfMemory(error) || partitions === 1 || !isRepeatable) throw error;
        this.maxPartitions = Math.floor(partitions / 2);
        this.isAbandoned = false;
      }
    }
  }

  /** Calls `work` for each block, in any order. Those made from one split go together, so that it is read only once. */
  forEach(blocks: readonly Block[], work: (block: Block) => Promise<void>): Promise<void> {
    const bySplit = groupBy(lanesFor(blocks, work), ({ index }) => splitOf(blocks[index]));
    return this.runLanes([...bySplit.values()].flat());
  }

  /** As `forEach`, for the inputs of one task. */
  forEachInput(blocks: readonly Block[], work: (block: Block) => Promise<void>): Promise<void> {
    return runLanes(lanesFor(blocks, work), this.newSlots());
  }

  /** Makes a block, as a task of its dataset's stage. */
  async make(block: Block, commit: Commit): Promise<void> {
    const stage = this.stages.get(block.dataset.$fingerprint) ?? this.addStage(block.dataset, 0);
    await this.runTask(
      stage,
      block.partition,
      Math.max(block.flow!.bytes, expectedBytesOf(block.flow!.inputs)),
      commit,
    );
    if (!stage.isComplete) return;
    stage.end('succeeded');
    this.stages.delete(block.dataset.$fingerprint);
  }

  /** Runs all the tasks of a stage that makes no dataset, whose own inputs are what this run was started for. */
  async runStage(stage: Stage, commit: Commit): Promise<void> {
    const { shared, own } = stage.recipe;
    await this.scope.lockAll(blocksIn(shared), this.held);
    this.slots.set(stage, this.newSlots());
    stage.log.start([...own.keys()], this.held);
    const run = (partition: number): Promise<void> =>
      this.runTask(stage, partition, expectedBytesOf(blocksIn(own[partition])), commit);
    await this.runLanes(
      own.map((_, index) => ({ index, bytes: 0, run: () => run(index) })),
      stage.isRepeatable,
    );
  }

  private async runTask(stage: Stage, partition: number, bytes: number, commit: Commit): Promise<void> {
    const release = await this.slots.get(stage)!.acquire(bytes);
    try {
      if (this.isAbandoned) throw new CancelledError();
      const error = await stage.runTasks([partition], commit, this);
      if (error) throw error;
    } finally {
      release();
    }
  }

  /** Called with blocks that have been read and are about to be unlocked. */
  noteRead(blocks: readonly Block[], locks: ReadLocks): void {
    const { store } = this.scope.job.driver;
    for (const block of blocks) {
      if (!block.flow) continue;
      const { key, bytes, retention } = locks.get(block);
      const readsLeft = (this.plan.reads.get(key) ?? 1) - 1;
      this.plan.reads.set(key, readsLeft);
      if (this.spared.delete(key)) this.sparedBytes -= bytes;
      const isTooLarge = this.projectedBytes(block, bytes) > MAX_KEPT_SHARE * store.memory.budget;
      if (readsLeft > 0 && retention === 'once') this.held.tryLock(block);
      else if (readsLeft > 0 && this.sparedBytes < MAX_SPARED_SHARE * store.memory.budget) {
        this.spared.add(key);
        this.sparedBytes += bytes;
      } else if (isTooLarge) store.markSpent(block);
    }
  }

  /** Locks again shared inputs that were lost with an executor and made anew, so that they are made only once. */
  keep(shared: readonly Block[]): void {
    for (const block of shared) this.held.tryLock(block);
  }

  /** The size of all the blocks at this one's depth, to judge by those read so far. */
  private projectedBytes({ flow, dataset }: Block, bytes: number): number {
    const read = (this.readAtDepth[flow!.depth] ??= { blocks: 0, bytes: 0 });
    const mean = (read.bytes += bytes) / ++read.blocks;
    return mean * Math.max(this.plan.blocksAtDepth[flow!.depth] ?? 0, dataset.blocks.length);
  }

  private async start(wanted: readonly Block[]): Promise<void> {
    const { scope, held } = this;
    // Making what is held may add or evict other blocks, so the plan is made again afterwards.
    for (let isReady = false; !isReady;) {
      this.plan = planWindows(scope.job, wanted);
      isReady = this.plan.held.every((block) => held.tryLock(block));
      await scope.lockAll(this.plan.held, held);
    }
    for (const dataset of this.plan.found) scope.noteIfSkipped(dataset);
    for (const { dataset, blocks } of this.plan.stages) {
      const partitions = blocks.map(({ partition }) => partition);
      this.addStage(dataset, blocks.length).log.start(partitions, held);
    }
  }

  private addStage(dataset: Dataset, taskCount: number): Stage {
    const stage = Stage.of(this.scope, dataset, taskCount);
    this.stages.set(dataset.$fingerprint, stage);
    this.slots.set(stage, this.newSlots());
    return stage;
  }

  private newSlots(): WindowSlots {
    return new WindowSlots(() => this.limits());
  }

  private limits(): WindowLimits {
    const { scheduler, store } = this.scope.job.driver;
    const partitions = PARTITIONS_PER_EXECUTOR * Math.max(1, scheduler.aliveExecutors().length);
    return { partitions: Math.min(partitions, this.maxPartitions), bytes: WINDOW_SHARE * store.memory.budget };
  }
}

function lanesFor(blocks: readonly Block[], work: (block: Block) => Promise<void>): Lane[] {
  return blocks.map((block, index) => ({ index, bytes: 0, run: () => work(block) }));
}
