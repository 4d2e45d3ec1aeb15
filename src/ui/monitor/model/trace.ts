import type { Site } from '../../../engine/core/common/site.ts';
import type { EventLog } from '../../../engine/core/events/event-log.ts';
import type { JobRecord } from '../../../engine/core/events/records.ts';
import { metricTitle } from './convergence.ts';
import { buildTimeline } from './timeline.ts';

/** An event of Chrome's trace format: a slice (`X`), an instant (`i`), a counter (`C`) or a track's name (`M`). */
interface TraceEvent {
  ph: 'X' | 'i' | 'C' | 'M';
  name: string;
  cat?: string;
  pid: number;
  tid?: number;
  /** Whole microseconds, so that no rounding in a viewer can make neighbours overlap. */
  ts?: number;
  dur?: number;
  /** An instant's scope. */
  s?: 't';
  args: Record<string, unknown>;
}

interface Trace {
  traceEvents: TraceEvent[];
  otherData: { producer: string; version: number; start: string };
}

type Slice = Pick<TraceEvent, 'name' | 'cat' | 'args'> & { ts: number; dur: number };

/** Process ids. Viewers treat a thread with its process's id as the main thread, and thread 0 as the idle task. */
const DRIVER = 1_000_000;
const EXECUTORS = 2_000_000;
const FIRST_JOB_TRACK = DRIVER + 1;
const FIRST_STAGE_TRACK = DRIVER + 10_001;

const microseconds = (milliseconds: number): number => Math.round(milliseconds * 1000);

/** A trace with a track for each executor, plus jobs, stages and counters. Times count from the first job's start. */
export function buildTrace(
  log: EventLog,
  jobs: JobRecord[],
  now: number,
  describe: (site: Site, job: JobRecord) => string,
): Trace {
  const origin = Math.min(...jobs.map((job) => job.start));
  const { lanes, milliseconds } = buildTimeline(jobs, log.executors, now);
  const at = (time: number): number => microseconds(time - origin);
  const span = ({ start, end = now }: { start: number; end?: number }): Pick<Slice, 'ts' | 'dur'> => ({
    ts: at(start),
    dur: Math.max(0, at(end) - at(start)),
  });
  const counter = (name: string, time: number, value: number): TraceEvent[] =>
    time >= origin && time <= origin + milliseconds && Number.isFinite(value)
      ? [{ ph: 'C', name, pid: DRIVER, ts: at(time), args: { value } }]
      : [];

  const jobSlices = jobs.map((job): Slice => {
    const { id, name, status, error, site, work } = job;
    const args = { job: id, status, error, source: site && describe(site, job), ...work };
    return { name: `Job ${id}: ${name}`, cat: 'job', ...span(job), args };
  });
  const stageSlices = jobs.flatMap((job) =>
    job.stages.map(({ id, name, status, parents, taskCount, ...stage }): Slice => {
      // Their details are left out, since those may quote values.
      const operators = stage.operators.map(({ name: operator, site }) =>
        site ? `${operator}: ${describe(site, job)}` : operator,
      );
      const args = { job: job.id, stage: id, status, parents, taskCount, operators };
      return { name: status === 'skipped' ? `${name} (skipped)` : name, cat: 'stage', ...span(stage), args };
    }),
  );
  const executorEvents = lanes.flatMap(({ executor: tid, bars, loss }): TraceEvent[] => {
    const place = { pid: EXECUTORS, tid };
    let previous = { ts: 0, dur: 0 };
    const tasks = bars.map(({ job, stage, task, from, to }): TraceEvent => {
      // The tasks of a lost or running batch share its span, and nest. Any other overlap is the clocks' rounding.
      const isSameSpan = microseconds(from) === previous.ts && microseconds(to) === previous.ts + previous.dur;
      const ts = isSameSpan ? previous.ts : Math.max(microseconds(from), previous.ts + previous.dur);
      previous = { ts, dur: Math.max(0, microseconds(to) - ts) };
      const { partition, attempt, status, rows, bytesRead, bytesWritten } = task;
      const args = { job: job.id, stage: stage.id, partition, attempt, status, rows, bytesRead, bytesWritten };
      const name = status === 'succeeded' ? stage.name : `${stage.name} (${status})`;
      return { ph: 'X', name, cat: 'task', ...place, ...previous, args };
    });
    if (loss) {
      tasks.push({ ph: 'i', s: 't', name: 'Lost', ...place, ts: microseconds(loss.at), args: { cause: loss.cause } });
    }
    return [trackName(EXECUTORS, tid, `Executor ${tid}`), ...tasks];
  });
  const counters = [
    log.memory.samples.flatMap(({ time, usedBytes }) => counter('Memory in use, bytes', time, usedBytes)),
    ...jobs
      .flatMap((job) => job.iterations)
      .flatMap(({ name, figures, time }) =>
        Object.entries(figures).map(([figure, value]) => counter(`${name}: ${metricTitle(figure)}`, time, value)),
      ),
    ...log.streams.flatMap(({ name, progress }) =>
      progress.flatMap(({ end, rowsPerSecond, delay }) => [
        counter(`${name}: rows a second`, end, rowsPerSecond),
        counter(`${name}: delay, ms`, end, delay),
      ]),
    ),
  ].flat();

  return {
    traceEvents: [
      { ph: 'M', name: 'process_name', pid: DRIVER, args: { name: 'Driver' } },
      { ph: 'M', name: 'process_name', pid: EXECUTORS, args: { name: 'Executors' } },
      ...onTracks(jobSlices, 'Jobs', FIRST_JOB_TRACK),
      ...onTracks(stageSlices, 'Stages', FIRST_STAGE_TRACK),
      ...executorEvents,
      ...counters,
    ],
    otherData: { producer: 'Kindling', version: 1, start: new Date(origin).toISOString() },
  };
}

function trackName(pid: number, tid: number, name: string): TraceEvent {
  return { ph: 'M', name: 'thread_name', pid, tid, args: { name } };
}

/** Slices on one track must not partly overlap, so concurrent ones go on separate tracks. */
function onTracks(slices: Slice[], name: string, firstTrack: number): TraceEvent[] {
  const freeAt: number[] = [];
  const events = slices
    .toSorted((a, b) => a.ts - b.ts || a.dur - b.dur)
    .map((slice): TraceEvent => {
      const free = freeAt.findIndex((time) => time <= slice.ts);
      const track = free < 0 ? freeAt.length : free;
      freeAt[track] = slice.ts + slice.dur;
      return { ph: 'X', pid: DRIVER, tid: firstTrack + track, ...slice };
    });
  return [...freeAt.map((_, track) => trackName(DRIVER, firstTrack + track, name)), ...events];
}
