import { withSite } from '../common/errors.ts';
import { outlastsJobs, type Block, type Dataset, type StoredBlock } from './dataset.ts';
import type { JobState } from './job-state.ts';
import { runProcedure } from './procedure.ts';
import { ReadLocks } from './read-locks.ts';
import { runStage } from './stage.ts';

/** The lifetime of a job or of a procedure within it. It gets blocks for them, from the store or from their lineage. */
export class Scope {
  private readonly used = new Set<StoredBlock>();
  private readonly unfinished = new Set<Promise<unknown>>();

  constructor(readonly job: JobState) {}

  /** Locks all of `blocks`, computing those that are missing. The caller releases the locks. */
  lockForReading(blocks: readonly Block[]): Promise<ReadLocks> {
    return this.track(async () => {
      const locks = new ReadLocks(this.job.driver.store, this.used, this.job.id);
      try {
        await this.lockAll(blocks, locks);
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
  private async lockAll(blocks: readonly Block[], locks: ReadLocks): Promise<void> {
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
      const outcomes = await Promise.allSettled([...missing.values()].map((group) => this.compute([...group], locks)));
      for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason;
    }
  }

  /** Makes missing blocks of one dataset, or waits for the stage that is already making them. */
  private async compute(blocks: Block[], locks: ReadLocks): Promise<void> {
    const { inProgress } = this.job.driver;
    const awaited = new Set(blocks.flatMap((block) => inProgress.get(block.$fingerprint) ?? []));
    const claimed = blocks.filter((block) => !inProgress.has(block.$fingerprint));
    if (claimed.length > 0) {
      const made = this.make(claimed, locks).finally(() => {
        for (const block of claimed) inProgress.delete(block.$fingerprint);
      });
      const settled = made.catch(() => {});
      for (const block of claimed) inProgress.set(block.$fingerprint, settled);
      await made;
    }
    await Promise.all(awaited);
  }

  private async make(blocks: Block[], locks: ReadLocks): Promise<void> {
    // Yielding here keeps a long lineage from overflowing the stack.
    await Promise.resolve();
    const { dataset } = blocks[0];
    const { name, operators, recipe, plan, $fingerprint: datasetKey } = dataset;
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
      await runStage(this, {
        name,
        operators,
        recipe,
        datasetKey,
        after: this.job.planningStages.get(datasetKey),
        keptAs: outlastsJobs(dataset.retention) ? datasetKey : undefined,
        partitions: blocks.map((block) => block.partition),
        repeatable: true,
        commit: (partition, value, executor) => locks.add(dataset.blocks[partition], value, executor),
      });
    } catch (error) {
      throw withSite(error, plan.site);
    }
  }

  private noteIfSkipped({ $fingerprint: key, name, operators, blocks }: Dataset): void {
    const { job } = this;
    if (job.stagesOfDataset.has(key)) return;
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
