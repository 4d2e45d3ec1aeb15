import type { JobRecord, StageRecord } from './records.ts';

/** What all the stages of one kind took, such as one step of an iteration in all its rounds. */
export interface StageTotals {
  /** The same for the same step on other data. */
  kind: string;
  stages: number;
  tasks: number;
  /** Summed over the tasks. */
  busyMs: number;
  /** What the stages would take on the executors if each task began as soon as one was free. */
  packedMs: number;
}

/** Each task in turn goes to the lane that is free first. */
export function msOnLanes(taskMs: readonly number[], lanes: number): number {
  const ends = new Float64Array(lanes);
  for (const ms of taskMs) ends[ends.indexOf(Math.min(...ends))] += ms;
  return Math.max(...ends);
}

function taskMsOf({ tasks }: StageRecord): number[] {
  return tasks.filter(({ status }) => status === 'succeeded').map(({ start, end = start }) => end - start);
}

export function stageTotals(jobs: readonly JobRecord[], executors: number): StageTotals[] {
  const totals = new Map<string, StageTotals>();
  for (const job of jobs) {
    const groups = new Map(job.groups.map((group) => [group.id, { ...group, logged: 0, busyMs: 0, packedMs: 0 }]));
    for (const stage of job.stages) {
      const [group, taskMs] = [groups.get(stage.group), taskMsOf(stage)];
      if (!group || taskMs.length === 0) continue;
      group.logged++;
      group.busyMs += msOnLanes(taskMs, 1);
      group.packedMs += msOnLanes(taskMs, executors);
    }
    for (const { name, procedure, work, logged, busyMs, packedMs } of groups.values()) {
      if (logged === 0) continue;
      const kind = procedure ? `${procedure.name}: ${name}` : name;
      const total = totals.get(kind) ?? { kind, stages: 0, tasks: 0, busyMs: 0, packedMs: 0 };
      // The log may have dropped the tasks of a long job's first rounds.
      total.busyMs += (busyMs * work.stages) / logged;
      total.packedMs += (packedMs * work.stages) / logged;
      total.stages += work.stages;
      total.tasks += work.tasksDone;
      totals.set(kind, total);
    }
  }
  return [...totals.values()];
}
