import type { ExecutorRecord, JobRecord, StageRecord, TaskRecord } from '../../../engine/core/events/records.ts';
import { isLive, stageColors, type StageColors } from './runs.ts';
import type { TimeWindow } from './time-window.ts';

const FEW_LANES = 4;

export interface Bar {
  job: JobRecord;
  stage: StageRecord;
  task: TaskRecord;
  /** Milliseconds from the start of the timeline. */
  from: number;
  to: number;
  /** The total duration of all earlier bars in the same lane. */
  busyBefore: number;
}

export interface Lane {
  executor: number;
  /** An executor runs one batch at a time, so these are sorted by both start and end. */
  bars: Bar[];
  /** The bars of failed, lost and retried tasks, which are drawn however thin they are. */
  marked: Bar[];
  /** The executor's greatest slowdown during these jobs. */
  slowdown: number;
  /** When the executor joined, if that was while the jobs ran, and otherwise 0. */
  joinedAt: number;
  /** Present if the executor ended while the jobs ran. */
  loss?: { at: number; cause: string };
}

export interface Timeline {
  milliseconds: number;
  lanes: Lane[];
  colors: StageColors;
  /** The end of the early stages whose tasks the log has rolled up. */
  rolledUpUntil: number;
}

export function isFault({ task }: Bar): boolean {
  return task.status === 'lost' || task.status === 'failed';
}

/** Builds the timeline of some jobs from the log's records. Tasks that are still running extend to `now`. */
export function buildTimeline(jobs: JobRecord[], executors: ExecutorRecord[], now: number): Timeline {
  const start = Math.min(...jobs.map((job) => job.start));
  const end = jobs.some(isLive) ? now : Math.max(...jobs.map((job) => Math.max(job.end!, job.stages.at(-1)?.end ?? 0)));
  const lanes = new Map<number, Lane>();
  const laneOf = (executor: number): Lane =>
    lanes.get(executor) ??
    lanes.set(executor, { executor, bars: [], marked: [], slowdown: 1, joinedAt: 0 }).get(executor)!;

  for (const { id, start: joined, end: ended = Infinity, cause = '', slowdown, slowedAt = 0 } of executors) {
    if (joined > end || ended < start) continue;
    const loss = ended <= end ? { at: ended - start, cause } : undefined;
    // The scheduler may give a slowed executor no task, so its empty lane must still show the slowdown.
    Object.assign(laneOf(id), {
      joinedAt: Math.max(0, joined - start),
      loss,
      slowdown: slowedAt <= start ? slowdown : 1,
    });
  }
  for (const job of jobs) {
    for (const stage of job.stages) {
      for (const task of stage.tasks) {
        const [from, to] = [task.start - start, (task.end ?? end) - start];
        laneOf(task.executor).bars.push({ job, stage, task, from, to, busyBefore: 0 });
      }
    }
  }
  for (const lane of lanes.values()) indexBars(lane);
  return {
    milliseconds: end - start,
    lanes: [...lanes.values()].sort((a, b) => a.executor - b.executor),
    colors: stageColors(jobs),
    rolledUpUntil: Math.max(...jobs.map((job) => job.rolledUp?.end ?? start)) - start,
  };
}

/** On a computer of many cores, the empty lanes of a small job would push its result off the screen. */
export function withoutIdleLanes(timeline: Timeline): Timeline {
  if (timeline.lanes.length <= FEW_LANES) return timeline;
  return {
    ...timeline,
    lanes: timeline.lanes.filter(({ bars, slowdown, loss }) => bars.length > 0 || slowdown > 1 || loss),
  };
}

function indexBars(lane: Lane): void {
  let busy = 0;
  for (const bar of lane.bars.sort((a, b) => a.from - b.from)) {
    bar.busyBefore = busy;
    busy += bar.to - bar.from;
    lane.slowdown = Math.max(lane.slowdown, bar.task.slowdown);
    if (isFault(bar) || bar.task.attempt > 1) lane.marked.push(bar);
  }
}

/** The position of the first bar whose `edge` is at `time` or later. */
export function firstFrom(bars: Bar[], edge: 'from' | 'to', time: number): number {
  let [low, high] = [0, bars.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (bars[middle][edge] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function barOf({ lanes }: Timeline, task: TaskRecord): Bar | undefined {
  return lanes.find(({ executor }) => executor === task.executor)?.bars.find((bar) => bar.task === task);
}

/** The bar under a time, or else the nearest within `reach`, since a task can be thinner than a pixel. */
export function barAt({ bars }: Lane, time: number, reach: number): Bar | undefined {
  const position = firstFrom(bars, 'to', time);
  const distance = (bar: Bar | undefined): number => (bar ? Math.max(0, bar.from - time, time - bar.to) : Infinity);
  const nearest = distance(bars[position - 1]) < distance(bars[position]) ? bars[position - 1] : bars[position];
  return distance(nearest) <= reach ? nearest : undefined;
}

/** A rectangle to draw: one task, or all the thin ones that start in one column of pixels. */
interface Stroke {
  /** The first of the tasks. */
  bar: Bar;
  count: number;
  x: number;
  width: number;
  /** The fraction of the width that is time spent in tasks. */
  density: number;
}

/** At most two strokes per pixel, each found by binary search, so drawing costs the same for any number of tasks. */
export function strokesOf(bars: Bar[], { from, to }: TimeWindow, pixels: number): Stroke[] {
  const scale = pixels / (to - from);
  const widthOf = (bar: Bar): number => (bar.to - bar.from) * scale;
  const strokes: Stroke[] = [];
  for (let position = firstFrom(bars, 'to', from); position < bars.length && bars[position].from <= to;) {
    const bar = bars[position];
    const x = (bar.from - from) * scale;
    if (widthOf(bar) >= 1) {
      // The tasks of a batch that is running, or was lost, all have the batch's span.
      const first = position;
      while (bars[++position]?.from === bar.from && bars[position].to === bar.to);
      strokes.push({ bar, count: position - first, x, width: widthOf(bar), density: 1 });
      continue;
    }
    const column = Math.floor(x);
    let next = Math.max(position + 1, firstFrom(bars, 'from', from + (column + 1) / scale));
    while (widthOf(bars[next - 1]) >= 1) next--;
    const last = bars[next - 1];
    const density = Math.min(1, (last.busyBefore - bar.busyBefore) * scale + widthOf(last));
    strokes.push({ bar, count: next - position, x: column, width: 1, density });
    position = next;
  }
  return strokes;
}
