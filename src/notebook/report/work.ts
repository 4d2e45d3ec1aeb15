import type { JobRecord, TaskRecord } from '../../engine/core/events/records.ts';

/** A timeline is cut into this many slots, so that its size does not grow with the number of tasks. */
export const SLOTS = 400;

/** Slots from `start` up to `end` in which an executor worked on one stage. `stage` is a position in `stageNames`. */
export interface Stretch {
  start: number;
  end: number;
  stage: number;
}

/** The cluster's work for one run of a cell. */
export interface CellWork {
  jobs: number;
  stages: number;
  tasks: number;
  retries: number;
  /** Whether the log had dropped the times of some early tasks. They are counted, but not drawn. */
  isRolledUp: boolean;
  milliseconds: number;
  stageNames: string[];
  lanes: { executor: number; stretches: Stretch[] }[];
}

function stretchesOf(slots: Int32Array): Stretch[] {
  const stretches: Stretch[] = [];
  slots.forEach((stage, slot) => {
    if (stage < 0) return;
    if (slot > 0 && slots[slot - 1] === stage) stretches.at(-1)!.end++;
    else stretches.push({ start: slot, end: slot + 1, stage });
  });
  return stretches;
}

export function workOf(jobs: readonly JobRecord[]): CellWork | undefined {
  if (jobs.length === 0) return undefined;
  const stages = jobs.flatMap((job) => job.stages).filter(({ status }) => status !== 'skipped');
  const stageNames = [...new Set(stages.map(({ name }) => name))];
  const tasks: TaskRecord[] = stages.flatMap((stage) => stage.tasks);
  const begin = jobs[0].start;
  const milliseconds = [...jobs, ...tasks].reduce((last, { start, end = start }) => Math.max(last, end), begin) - begin;
  const slotAt = (time: number): number => Math.max(0, Math.floor(((time - begin) / milliseconds) * (SLOTS - 1)) || 0);
  const slotsByExecutor = new Map<number, Int32Array>();
  for (const stage of stages) {
    for (const { executor, start, end = start } of stage.tasks) {
      if (!slotsByExecutor.has(executor)) slotsByExecutor.set(executor, new Int32Array(SLOTS).fill(-1));
      slotsByExecutor.get(executor)!.fill(stageNames.indexOf(stage.name), slotAt(start), slotAt(end) + 1);
    }
  }
  const total = (figure: keyof JobRecord['work']): number => jobs.reduce((sum, { work }) => sum + work[figure], 0);
  return {
    jobs: jobs.length,
    stages: total('stages'),
    tasks: total('tasksDone'),
    retries: total('retried'),
    isRolledUp: jobs.some((job) => job.rolledUp),
    milliseconds,
    stageNames,
    lanes: [...slotsByExecutor]
      .sort(([a], [b]) => a - b)
      .map(([executor, slots]) => ({ executor, stretches: stretchesOf(slots) })),
  };
}
