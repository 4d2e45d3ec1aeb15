import type { EndedTask, EventOf, TaskEnding } from './events.ts';
import type { JobRecord, StageGroup, StageRecord, Work } from './records.ts';

// How the events of stages and tasks change their job's record. Totals are kept as they come, so that no view has to
// go through the tasks while a job runs, and so that they stay true when old tasks are dropped.

export function noWork(): Work {
  const tasks = { taskCount: 0, tasksDone: 0, lost: 0, retried: 0 };
  return { stages: 0, skipped: 0, ...tasks, rows: 0, bytesRead: 0, bytesWritten: 0, shuffleRead: 0 };
}

/** Stages and groups are logged in the order of their ids. */
function findById<T extends { id: number }>(records: T[], id: number): T | undefined {
  let [low, high] = [0, records.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (records[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return records[low]?.id === id ? records[low] : undefined;
}

export function findStage(job: JobRecord, id: number): StageRecord | undefined {
  return findById(job.stages, id);
}

function findGroup(job: JobRecord, id: number): StageGroup | undefined {
  return findById(job.groups, id);
}

function inputsOf(
  job: JobRecord,
  parents: number[],
  shuffles: { stage: number; bytes: number }[] = [],
): StageGroup['inputs'] {
  return parents.flatMap((parent) => {
    const from = findGroup(job, parent) ?? job.groups.findLast(({ lastStage }) => lastStage === parent);
    return from ? { group: from.id, shuffleBytes: shuffles.find(({ stage }) => stage === parent)?.bytes } : [];
  });
}

function addWork(job: JobRecord, { group }: StageRecord, work: Partial<Work>): void {
  for (const total of [job.work, findGroup(job, group)?.work]) {
    if (total) for (const name of Object.keys(work) as (keyof Work)[]) total[name] += work[name]!;
  }
}

export function skipStage(job: JobRecord, event: EventOf<'stage-skipped'>): void {
  const { stage: id, name, operators, taskCount, parents, time } = event;
  const common = { id, name, operators, status: 'skipped' as const };
  const span = { start: time, end: time };
  const stage = { ...common, ...span, group: id, parents, taskCount, tasksDone: 0, tasks: [] };
  job.stages.push(stage);
  job.groups.push({ ...common, lastStage: id, inputs: inputsOf(job, parents), milliseconds: 0, work: noWork() });
  addWork(job, stage, { stages: 1, skipped: 1 });
}

export function startStage(job: JobRecord, event: EventOf<'stage-started'>): void {
  const { stage: id, name, operators, taskCount, parents, shuffles, procedure, time: start } = event;
  const common = { id, name, operators, status: 'running' as const };
  let group = event.repeats === undefined ? undefined : findGroup(job, event.repeats);
  if (!group) {
    const inputs = inputsOf(job, parents, shuffles);
    job.groups.push((group = { ...common, procedure, lastStage: id, inputs, milliseconds: 0, work: noWork() }));
  }
  Object.assign(group, { status: 'running', lastStage: id });
  const stage = { ...common, group: group.id, parents, taskCount, tasksDone: 0, tasks: [], start };
  job.stages.push(stage);
  addWork(job, stage, { stages: 1, taskCount, shuffleRead: shuffles.reduce((total, { bytes }) => total + bytes, 0) });
}

export function resizeStage(job: JobRecord, stage: StageRecord, taskCount: number): void {
  addWork(job, stage, { taskCount: taskCount - stage.taskCount });
  stage.taskCount = taskCount;
}

export function endStage(job: JobRecord, stage: StageRecord, status: StageRecord['status'], end: number): void {
  Object.assign(stage, { status, end });
  const group = findGroup(job, stage.group);
  if (!group) return;
  group.milliseconds += end - stage.start;
  if (group.lastStage === stage.id) group.status = status;
}

export function launchTasks(
  job: JobRecord,
  stage: StageRecord,
  event: EventOf<'tasks-launched'>,
  slowdown: number,
): void {
  const { executor, time: start } = event;
  let retried = 0;
  for (const { partition, attempt } of event.tasks) {
    if (attempt > 1) retried++;
    // Every field is there from the start, which keeps each of very many records small.
    stage.tasks.push({
      partition,
      attempt,
      executor,
      slowdown,
      status: 'running',
      start,
      end: undefined,
      rows: 0,
      bytesRead: undefined,
      bytesWritten: 0,
    });
  }
  if (retried > 0) addWork(job, stage, { retried });
}

export function endTasks(job: JobRecord, stage: StageRecord, event: EventOf<'tasks-ended'>): void {
  const { tasks } = stage;
  const endings = new Map<number, TaskEnding>(event.tasks.map((ending) => [ending.partition, ending]));
  // The batch is this executor's latest run of tasks in the stage.
  let position = tasks.findLastIndex((task) => task.executor === event.executor);
  for (; tasks[position]?.executor === event.executor && tasks[position].status === 'running'; position--) {
    const ending = endings.get(tasks[position].partition);
    if (!ending) {
      // A task that its batch never started is not recorded.
      tasks.splice(position, 1);
      continue;
    }
    Object.assign(tasks[position], ending);
  }
  countEndings(job, stage, event.tasks);
}

/** A task that was logged as running has its record completed. */
export function addEndedTasks(
  job: JobRecord,
  stage: StageRecord,
  tasks: EndedTask[],
  slowdownOf: (executor: number) => number,
): void {
  const running = stage.tasks.filter(({ status }) => status === 'running');
  let retried = 0;
  for (const task of tasks) {
    const { partition, attempt, executor, status, start, end, rows, bytesRead, bytesWritten } = task;
    const launched = running.find((record) => record.partition === partition);
    if (launched) {
      Object.assign(launched, task);
      continue;
    }
    if (attempt > 1) retried++;
    const slowdown = slowdownOf(executor);
    stage.tasks.push({ partition, attempt, executor, slowdown, status, start, end, rows, bytesRead, bytesWritten });
  }
  if (retried > 0) addWork(job, stage, { retried });
  countEndings(job, stage, tasks);
}

function countEndings(job: JobRecord, stage: StageRecord, endings: TaskEnding[]): void {
  const work = { tasksDone: 0, lost: 0, rows: 0, bytesRead: 0, bytesWritten: 0 };
  for (const ending of endings) {
    if (ending.status === 'lost') work.lost++;
    if (ending.status === 'succeeded') work.tasksDone++;
    work.rows += ending.rows;
    work.bytesRead += ending.bytesRead ?? 0;
    work.bytesWritten += ending.bytesWritten;
  }
  stage.tasksDone += work.tasksDone;
  addWork(job, stage, work);
}

/** Ends the record of a job whose driver has ended. */
export function cancelRunning(job: JobRecord, end: number): void {
  for (const stage of job.stages) {
    if (stage.status !== 'running') continue;
    endStage(job, stage, 'cancelled', end);
    for (const task of stage.tasks) if (task.status === 'running') Object.assign(task, { status: 'cancelled', end });
  }
  if (job.status === 'running') Object.assign(job, { status: 'cancelled', end });
}

/** Drops the oldest ended stages until that many stages and tasks have gone, and gives the number of tasks. */
export function rollUp(job: JobRecord, excess: { stages: number; tasks: number }): number {
  let [stages, tasks] = [0, 0];
  job.stages = job.stages.filter((stage) => {
    if (stage.status === 'running' || (stages >= excess.stages && tasks >= excess.tasks)) return true;
    const total = (job.rolledUp ??= { stages: 0, tasks: 0, busyMilliseconds: {}, end: job.start });
    total.stages++;
    total.tasks += stage.tasks.length;
    total.end = Math.max(total.end, stage.end ?? stage.start);
    for (const { executor, start, end = start } of stage.tasks) {
      total.busyMilliseconds[executor] = (total.busyMilliseconds[executor] ?? 0) + end - start;
    }
    stages++;
    tasks += stage.tasks.length;
    return false;
  });
  return tasks;
}
