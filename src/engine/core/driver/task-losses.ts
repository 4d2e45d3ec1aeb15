import { KindlingError } from '../common/errors.ts';
import type { ExecutorLoss } from '../scheduler/executor-handle.ts';
import { IterationStateLost } from './job.ts';

/** As in Spark. A task is retried only if its executor was lost: one that threw would throw again. */
export const MAX_ATTEMPTS = 4;

interface LostStage {
  id: number;
  name: string;
  isRepeatable: boolean;
}

/** Counts how often each task has lost its executor. */
export class TaskLosses {
  /** By stage and partition. */
  private readonly deaths = new Map<string, number>();

  /** Gives the error with which the stage ends, unless the task may run again. */
  note(stage: LostStage, partition: number, { cause, planned }: ExecutorLoss): Error | undefined {
    const task = `${stage.id} ${partition}`;
    const deaths = (this.deaths.get(task) ?? 0) + (planned ? 0 : 1);
    this.deaths.set(task, deaths);
    if (deaths < MAX_ATTEMPTS) return stage.isRepeatable ? undefined : new IterationStateLost(cause);
    return new KindlingError(
      `Task ${partition} of "${stage.name}" lost its executor ${MAX_ATTEMPTS} times (last: ${cause}). ` +
        'If the task itself brings executors down, give it less to hold at once, for example with more partitions.',
    );
  }
}
