import { withSite } from '../common/errors.ts';
import { blocksIn, type Block, type Dataset, type StoredBlock } from './dataset.ts';
import type { JobState } from './job-state.ts';
import { runProcedure } from './procedure.ts';
import { ReadLocks } from './read-locks.ts';
import { blameGathered, isOutOfMemory } from './refusal.ts';
import { Stage, type Commit } from './stage.ts';
import { needsWindows } from './window-plan.ts';
import { WindowedRun } from './windowed-run.ts';

/** The lifetime of a job or of a procedure within it. It gets blocks for them, from the store or from their lineage. */
export class Scope {
  private readonly used = new Set<StoredBlock>();
  private readonly unfinished = new Set<Promise<unknown>>();

  constructor(readonly job: JobState) {}

  newLocks(): ReadLocks {
    return new ReadLocks(this.job.driver.store, this.used, this.job.id);
  }

  /** Locks all of `blocks`, computing those that are missing, within `run` if any. The caller releases the locks. */
  lockForReading(blocks: readonly Block[], run?: WindowedRun): Promise<ReadLocks> {
    return this.track(async () => {
      const locks = this.newLocks();
      try {
        await this.lockAll(blocks, locks, run);
        return locks;
      } catch (error) {
        locks.release();
        throw error;
      }
    });
  }

  /** Keeps the scope open until `work` has settled, even if whoever started it has failed and moved on. */
  track<T>(work: () => Promise<T>): Promise<T> {
    const promise = work();
    const forget = (): boolean => this.unfinished.delete(promise);
    this.unfinished.add(promise);
    promise.then(forget, forget);
    return promise;
  }

  /** Resolves when no task of this scope is running any more, and releases its temporary blocks. */
  async close(): Promise<void> {
    while (this.unfinished.size > 0) await Promise.allSettled(this.unfinished);
    this.job.driver.store.stopUsing([...this.used]);
    this.used.clear();
  }

  /** Repeats until all exist at once, since some may be lost with an executor while others are being computed. */
  async lockAll(blocks: readonly Block[], locks: ReadLocks, run?: WindowedRun): Promise<void> {
    for (;;) {
      this.job.throwIfStopped();
      const missing = new Map<string, Set<Block>>();
      for (const block of blocks) {
        if (locks.tryLock(block)) continue;
        const key = block.dataset.$fingerprint;
        const siblings = missing.get(key) ?? new Set();
        // Equal datasets may be described twice, so blocks are taken from the first description.
        const [first = block] = siblings;
        const dataset = this.job.sources.get(key) ?? first.dataset;
        missing.set(key, siblings.add(dataset.blocks[block.partition]));
      }
      for (const block of blocks) {
        // A block with no owner was uploaded, which takes no stage.
        const isFound = !missing.has(block.dataset.$fingerprint) && locks.get(block).owner !== undefined;
        if (isFound) this.noteIfSkipped(block.dataset);
      }
      if (missing.size === 0) return;
      try {
        await this.computeAll(
          [...missing.values()].map((group) => [...group]),
          locks,
          run,
        );
      } catch (error) {
        throw blameGathered(error, blocks, locks, this.job.driver.store.memory);
      }
    }
  }

  /** Makes the missing blocks of several datasets: in windows if their inputs are large, and else each in one go. */
  private async computeAll(groups: Block[][], locks: ReadLocks, outer: WindowedRun | undefined): Promise<void> {
    const blocks = groups.flat();
    if (outer && blocks.length === 1) return this.compute(blocks, locks, blocks[0].flow && outer);
    if (outer) return outer.forEachInput(blocks, (block) => this.lockAll([block], locks, outer));
    const inputs = blocks.flatMap(({ flow }) => flow?.inputs ?? []);
    const areConsumed = groups.some(([{ dataset }]) => dataset.consumesInputs);
    if (!needsWindows(this.job, inputs, areConsumed)) {
      const outcomes = await Promise.allSettled(groups.map((group) => this.compute(group, locks)));
      const failure = outcomes.find((outcome) => outcome.status === 'rejected');
      if (!failure) return;
      if (!isOutOfMemory(failure.reason) || !this.job.noteShortOfMemory(inputs)) throw failure.reason;
    }
    await WindowedRun.over(this, blocks, (run) => run.forEach(blocks, (block) => this.lockAll([block], locks, run)));
  }

  /** Makes missing blocks of one dataset, or waits for the stage that is already making them. */
  private async compute(blocks: Block[], locks: ReadLocks, run?: WindowedRun): Promise<void> {
    const { inProgress } = this.job.driver;
    const awaited = new Set(blocks.flatMap((block) => inProgress.get(block.$fingerprint) ?? []));
    const claimed = blocks.filter((block) => !inProgress.has(block.$fingerprint));
    if (claimed.length > 0) {
      const made = this.make(claimed, locks, run).finally(() => {
        for (const block of claimed) inProgress.delete(block.$fingerprint);
      });
      const settled = made.catch(() => {});
      for (const block of claimed) inProgress.set(block.$fingerprint, settled);
      await made;
    }
    await Promise.all(awaited);
  }

  private async make(blocks: Block[], locks: ReadLocks, run?: WindowedRun): Promise<void> {
    // Yielding here keeps a long lineage from overflowing the stack.
    await Promise.resolve();
    const { dataset } = blocks[0];
    const { recipe, plan } = dataset;
    try {
      if (typeof recipe === 'function') {
        for (const block of blocks) {
          this.job.throwIfStopped();
          await runProcedure(
            this.job,
            dataset,
            (procedure) => recipe(procedure, block.partition),
            (value, owner) => locks.add(block, value, owner),
          );
        }
        return;
      }
      const commit: Commit = (partition, value, executor) => {
        locks.add(dataset.blocks[partition], value, executor);
        if (!dataset.consumesInputs) return;
        for (const input of blocksIn(recipe.own[partition])) this.job.driver.store.consume(input);
      };
      if (run) return await run.make(blocks[0], commit);
      const partitions = blocks.map((block) => block.partition);
      await Stage.of(this, dataset, blocks.length).runToEnd(partitions, commit);
    } catch (error) {
      throw withSite(error, plan.site);
    }
  }

  noteIfSkipped({ $fingerprint: key, name, operators, blocks, viewed }: Dataset): void {
    const { job } = this;
    if (job.stagesOfDataset.has(key)) return;
    // A view is no stage, so what was skipped is the making of the blocks behind it.
    if (viewed) {
      for (const { dataset } of viewed) this.noteIfSkipped(dataset);
      return void job.stagesOfDataset.set(key, job.stagesOf(viewed));
    }
    const stage = job.nextStageId();
    job.stagesOfDataset.set(key, [stage]);
    const description = {
      name,
      operators,
      taskCount: blocks.length,
      parents: [...(job.planningStages.get(key) ?? [])],
    };
    job.driver.emit({ type: 'stage-skipped', job: job.id, stage, ...description });
  }
}
