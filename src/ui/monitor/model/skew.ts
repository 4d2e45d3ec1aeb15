import type { TaskRecord } from '../../../engine/core/events/records.ts';

/** A task's data is uneven from this many times the median. */
const UNEVEN_RATIO = 2;
/** A task is slow from this many times what its data explains. */
const SLOW_RATIO = 3;
/** Smaller differences are not worth a mark. */
const MIN_EXCESS = { rows: 10_000, bytesRead: 2 ** 20, milliseconds: 20 };

export interface Outlier {
  task: TaskRecord;
  /** Against the median task of its stage. Infinite if that is 0. */
  ratio: number;
}

export interface Outliers {
  /** The task that read far more than the others, and of what. */
  skewed?: Outlier & { measure: 'rows' | 'bytesRead'; share: number };
  /** The task that took far longer than the others, by more than its data explains. */
  slow?: Outlier;
}

/** Of a task that has ended, in milliseconds. */
export const timeOf = ({ start, end }: TaskRecord): number => Math.max(0, end! - start);

function median(values: number[]): number {
  return Float64Array.from(values).sort()[Math.ceil(values.length / 2) - 1];
}

function largest<T>(items: T[], size: (item: T) => number): T | undefined {
  return items.reduce((best, item) => (size(item) > size(best) ? item : best), items[0]);
}

/** How many times longer a task may take for having `dataRatio` times the data. Work on a hot key is often quadratic. */
function explainedFactor({ slowdown }: TaskRecord, dataRatio: number): number {
  if (slowdown > 1) return 1;
  return dataRatio < UNEVEN_RATIO ? dataRatio : dataRatio ** 2;
}

function outliersOfStage(tasks: TaskRecord[]): Outliers {
  const usualTime = median(tasks.map(timeOf));
  const measures = (['rows', 'bytesRead'] as const).map((measure) => {
    const sizeOf = (task: TaskRecord): number => task[measure] ?? 0;
    const usual = median(tasks.map(sizeOf));
    const ratioOf = (task: TaskRecord): number => (sizeOf(task) > usual ? sizeOf(task) / usual : 1);
    const isHeavy = (task: TaskRecord): boolean =>
      ratioOf(task) >= UNEVEN_RATIO && sizeOf(task) - usual >= MIN_EXCESS[measure];
    return { measure, sizeOf, ratioOf, isHeavy };
  });
  const isLate = (task: TaskRecord, factor: number): boolean =>
    timeOf(task) >= SLOW_RATIO * factor * usualTime && timeOf(task) - usualTime >= MIN_EXCESS.milliseconds;
  const isSlow = (task: TaskRecord): boolean =>
    measures.every(({ ratioOf, isHeavy }) => !isHeavy(task) && isLate(task, explainedFactor(task, ratioOf(task))));

  const [skewed] = measures.flatMap(({ measure, sizeOf, ratioOf, isHeavy }) => {
    const task = largest(tasks, sizeOf)!;
    const explainsDelay = ratioOf(task) >= UNEVEN_RATIO && isLate(task, 1) && !isSlow(task);
    if (!isHeavy(task) && !explainsDelay) return [];
    const total = tasks.reduce((sum, each) => sum + sizeOf(each), 0);
    return { task, measure, ratio: ratioOf(task), share: sizeOf(task) / total };
  });
  const slowest = largest(tasks.filter(isSlow), timeOf);
  return { skewed, slow: slowest && { task: slowest, ratio: timeOf(slowest) / usualTime } };
}

/** Takes the finished tasks of each round. Rounds differ in size, so a task is compared only with those of its own. */
export function findOutliers(rounds: TaskRecord[][]): Outliers {
  const found = rounds.filter((tasks) => tasks.length > 1).map(outliersOfStage);
  return {
    skewed: largest(
      found.flatMap(({ skewed }) => skewed ?? []),
      ({ task }) => task.rows,
    ),
    slow: largest(
      found.flatMap(({ slow }) => slow ?? []),
      ({ task }) => timeOf(task),
    ),
  };
}
