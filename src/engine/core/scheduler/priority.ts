import { totalWeight, type Offer, type PendingTask } from './task-set.ts';

/** Measurements are noisy, so a speed near the best counts as the best. */
export const FULL_SPEED_THRESHOLD = 0.75;

/** Work is withheld only below this speed, since withholding it after one noisy measurement wastes an executor. */
export const SLOW_THRESHOLD = 0.6;

/** A local task is preferred to a heavier one only while that cannot unbalance the end of the stage by much. */
const MIN_LOCAL_WEIGHT_SHARE = 0.75;

interface Lane {
  id: number;
  speed: number;
  /** When it will have finished what it has, in units of weight at speed 1. */
  freeAt: number;
  /** Undefined for an executor that is busy, or can take no more now. */
  batch: PendingTask[] | undefined;
}

/**
 * Resource-priority scheduling. The executor that will be free soonest, and of those the fastest, takes its most local
 * large task. A slow executor gets nothing if the others would finish all that is left before it finished one task.
 * After SDASA (Hu, Sheng and Mao, 2020).
 */
export function priority({ tasks, executors, batchWeight }: Offer): Map<number, PendingTask[]> {
  const lanes: Lane[] = executors
    .toSorted((a, b) => b.speed - a.speed)
    .map(({ id, speed, busyFor }) => ({
      id,
      speed: speed < FULL_SPEED_THRESHOLD ? speed : 1,
      freeAt: busyFor,
      batch: busyFor === 0 ? [] : undefined,
    }));
  const batches = new Map(lanes.flatMap(({ id, batch }) => (batch ? [[id, batch] as const] : [])));
  const waiting = [...tasks];
  const evenEnd = balancedEnd(lanes, totalWeight(tasks));

  while (waiting.length > 0) {
    const lane = soonestFree(lanes.filter(({ batch }) => batch));
    if (!lane?.batch) break;
    const position = chooseTask(lane, lanes, waiting);
    const finish = position === undefined ? Infinity : lane.freeAt + waiting[position].weight / lane.speed;
    // More than one task goes in a message only while it stays short, and within the executor's share of the stage.
    const fits = lane.batch.length === 0 || (finish <= batchWeight && lane.freeAt < evenEnd);
    if (position === undefined || !fits) {
      lane.batch = undefined;
      continue;
    }
    lane.batch.push(...waiting.splice(position, 1));
    lane.freeAt = finish;
  }
  return batches;
}

/**
 * The first of the `waiting` tasks, for a busy executor to go on with. It gets only as many as leave each of the others
 * as much to do, so that no task sits behind a long one while another executor is idle.
 */
export function tasksToSendAhead(
  waiting: readonly PendingTask[],
  executor: { speed: number; runningWeight: number; others: number; batchWeight: number },
): PendingTask[] {
  const { speed, runningWeight, others, batchWeight } = executor;
  if (speed < FULL_SPEED_THRESHOLD) return [];
  const total = totalWeight(waiting);
  let weight = 0;
  const count = waiting.findIndex((task, position) => {
    weight += task.weight;
    return (position > 0 && weight > batchWeight) || total - weight < others * (runningWeight + weight);
  });
  return waiting.slice(0, count < 0 ? undefined : count);
}

/**
 * The same rule as `priority`'s, for a loop, where executors claim tasks themselves: how many of a stage's last tasks one of this speed
 * leaves, because the others would finish them, and the half task that each has left on average, before it finished one.
 */
export function tasksLeftToOthers(speed: number, speeds: readonly number[]): number {
  if (speed >= SLOW_THRESHOLD) return 0;
  const fast = speeds.filter((other) => other >= SLOW_THRESHOLD);
  return fast.reduce((total, other) => total + Math.floor(other / speed - 0.5), 0);
}

/** When the work would end if it could be divided at will. */
function balancedEnd(lanes: Lane[], weight: number): number {
  let [end, work, speed] = [Infinity, weight, 0];
  for (const lane of lanes.toSorted((a, b) => a.freeAt - b.freeAt)) {
    if (lane.freeAt >= end) break;
    work += lane.freeAt * lane.speed;
    speed += lane.speed;
    end = work / speed;
  }
  return end;
}

function soonestFree(lanes: Lane[]): Lane | undefined {
  return lanes.reduce((best, lane) => (lane.freeAt < best.freeAt ? lane : best), lanes[0]);
}

function chooseTask(lane: Lane, lanes: Lane[], waiting: PendingTask[]): number | undefined {
  const lightestLocal = waiting[0].weight * MIN_LOCAL_WEIGHT_SHARE;
  const local = waiting.findIndex((task) => task.preferredExecutor === lane.id && task.weight >= lightestLocal);
  const first = Math.max(0, local);
  if (lane.speed >= SLOW_THRESHOLD) return first;
  const others = lanes.filter((other) => other !== lane);
  return [first, waiting.length - 1].find(
    (position) => !finishAllBefore(others, waiting, lane.freeAt + waiting[position].weight / lane.speed),
  );
}

/** Whether these executors, each task going to the one that would end it first, are done by `deadline`. */
function finishAllBefore(lanes: Lane[], tasks: PendingTask[], deadline: number): boolean {
  const freeAt = lanes.map((lane) => lane.freeAt);
  return tasks.every(({ weight }) => {
    const finishes = lanes.map((lane, i) => freeAt[i] + weight / lane.speed);
    const earliest = Math.min(...finishes);
    freeAt[finishes.indexOf(earliest)] = earliest;
    return earliest < deadline;
  });
}
