import { findAll } from '../common/nested-values.ts';
import type { Ending, ProcedureName } from '../events/events.ts';
import type { StageOperator } from '../events/stage-operators.ts';
import { isCombined } from './combine.ts';
import { blocksIn, Dataset, isReference, type StageRecipe } from './dataset.ts';
import type { JobState } from './job-state.ts';
import type { ReadLocks } from './read-locks.ts';

export interface StageDescription {
  name: string;
  operators: readonly StageOperator[];
  recipe: StageRecipe;
  /** The dataset that it makes, if any. */
  datasetKey?: string;
  /** The procedure that runs it, if any. */
  procedure?: ProcedureName;
  /** The stages that it depends on besides those of its input blocks. */
  after?: readonly number[];
  /** How many tasks it is expected to run. */
  taskCount: number;
}

/** Tells the event log of one stage. */
export class StageLog {
  /** Assigned after its parents', so that they come first in the log. */
  id: number | undefined;
  taskCount: number;
  private hasEnded = false;

  constructor(
    private readonly job: JobState,
    private readonly description: StageDescription,
  ) {
    this.taskCount = description.taskCount;
  }

  /** `locks` holds the stage's shared inputs. */
  start(partitions: readonly number[], locks: ReadLocks): void {
    const { job, taskCount } = this;
    const { name, operators, datasetKey, recipe, procedure, after = [] } = this.description;
    const shared = findAll(recipe.shared, isReference);
    const inputs = blocksIn([shared, partitions.map((partition) => recipe.own[partition])]);
    const stage = (this.id = job.nextStageId());
    const parents = [...new Set([...after, ...job.stagesOf(inputs)])];
    // A dataset in a stage's shared input is a shuffle: each task reads its own part of every block.
    const shuffled = shared.flatMap((found) =>
      found instanceof Dataset ? found : isCombined(found) ? found.dataset : [],
    );
    const shuffles = [...new Set(shuffled)].flatMap(({ blocks }) => {
      const bytes = blocks.reduce((total, block) => total + locks.get(block).bytes, 0);
      const stages = job.stagesOf(blocks);
      return (blocks.some(isCombined) ? stages.slice(-1) : stages).map((parent) => ({ stage: parent, bytes }));
    });
    const repeats = job.firstStageOf(datasetKey ?? `${procedure?.id} ${name}`, stage);
    if (datasetKey) job.stagesOfDataset.set(datasetKey, [stage]);
    const lineage = { parents, shuffles, procedure, repeats };
    job.driver.emit({ type: 'stage-started', job: job.id, stage, name, operators, taskCount, ...lineage });
  }

  resize(taskCount: number): void {
    const { job, id: stage } = this;
    if (taskCount === this.taskCount) return;
    this.taskCount = taskCount;
    if (stage !== undefined) job.driver.emit({ type: 'stage-resized', job: job.id, stage, taskCount });
  }

  end(status: Ending): void {
    const { job, id: stage } = this;
    if (stage !== undefined && !this.hasEnded) job.driver.emit({ type: 'stage-ended', job: job.id, stage, status });
    this.hasEnded = true;
  }
}
