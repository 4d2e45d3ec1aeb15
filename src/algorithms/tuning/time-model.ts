/**
 * Predicts a job's time on the full data. Each kind of stage grows in its own way, so its tasks' time is extrapolated
 * by itself, and divided among the executors that it will keep busy. The time outside tasks is added to their sum.
 */
import type { StageTotals } from '../../engine/core/events/stage-totals.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import { distanceBetween, extrapolate, LINEAR, rangeOf, risingPowers } from './extrapolate.ts';
import type { Curves, Point, Range, Size } from './extrapolate.ts';
import type { KnownWork, Work } from './known-work.ts';
import { largestOf, type Observation } from './observations.ts';

/** Why a time may be off the true curve, as shares of it. A sample is less telling the more it differs from the largest. */
const NOISE = { always: 0.04, perDistance: 0.15, otherMethod: 0.8 };
/** Tasks are timed by the executors. The rest is waiting for other threads, which varies far more. */
const JITTER = { tasks: { ms: 1, share: 0 }, outside: { ms: 10, share: 0.2 } };
/** Graph work reads at random, so each step takes longer as the graph outgrows one cache after another. */
const GRAPH_STEEPENING = 0.1;
/** Larger tasks are evener, so the executors that a stage keeps busy grow at least by this power of the rows. */
const EVENING_POWER = 0.2;
/** A task this short may be alone only because there is so little to share. */
const SHORT_TASK_MS = 1;
/** Two runs of one job differ by about this factor. */
const RUN_MARGIN = 1.2;
/** Samples are timed warm, while a first full run may also wait this long for fresh memory and for code to be compiled. */
const FIRST_RUN_SECONDS = 0.08;
/** For what no sample shows, the range also widens by these powers of the step to the full data. */
const STEP_MARGINS = { usual: 0.05, graphAbove: 0.15 };

const GRAPH_POWERS = [1, 1.15, 1.3, 1.5, 1.75, 2];
/** Three tables may be joined pair by pair. */
const TABLE_POWERS = [...GRAPH_POWERS, 3];
/** A stage that runs this often is a step of an iteration. */
const MIN_ROUNDS = 5;
/** Such a step nearly always makes one pass over the data, so it takes strong evidence to believe in steeper growth. */
const PRIORS = { single: { rarity: 2.5, product: 0.4, pairs: 1 }, iterated: { rarity: 8, product: 0.02, pairs: 0 } };
/** Scheduling grows slowly, with the number of tasks. Only moving results, or the cell's own code, grows with the data. */
const SCHEDULING_POWER = 0.25;
/** Scheduling seldom takes longer than this. */
const MAX_SCHEDULING_MS = { fixed: 20, perStage: 3 };
/** The prior of linear growth outside tasks. It rises by this power of the time, once scheduling cannot explain that. */
const LINEAR_OUTSIDE = { prior: 0.05, rise: 4 };
const MIN_MS = 0.01;

function pointOf(run: Observation, largest: Observation, ms: number, jitter: typeof JITTER.tasks): Point {
  const cost = Math.max(ms, MIN_MS);
  const unlikeness = NOISE.perDistance * distanceBetween(run.size, largest.size);
  const noise = Math.hypot(
    NOISE.always,
    unlikeness,
    run.method === largest.method ? 0 : NOISE.otherMethod,
    jitter.ms / cost,
    jitter.share,
  );
  return { size: run.size, cost, noise };
}

type Step = StageTotals & { run: Observation };

/** For each end of the time's range. More data brings more tasks if it has done so from `before` to `last`. */
function busyExecutors([last, before = last]: Step[], full: Size, executors: number): Range {
  const tasksOf = ({ tasks, stages }: Step): number => tasks / stages;
  const observed = last.packedMs > 0 ? last.busyMs / last.packedMs : 1;
  const trend = Math.log(tasksOf(last) / tasksOf(before)) / Math.log(last.run.size.rows / before.run.size.rows) || 0;
  const power = Math.min(1, Math.max(trend, tasksOf(last) > 1 ? EVENING_POWER : 0));
  const upTo = (growth: number): number => Math.min(executors, observed * growth);
  const growth = full.rows / last.run.size.rows;
  const estimate = upTo(growth ** power);
  const mayBeCut = last.busyMs / last.tasks < SHORT_TASK_MS;
  return { low: mayBeCut ? upTo(growth) : estimate, estimate, high: estimate };
}

function curvesOf(rounds: number, full: Size): Curves {
  const { rarity, ...priors } = rounds < MIN_ROUNDS ? PRIORS.single : PRIORS.iterated;
  return full.vertices === undefined
    ? { ...priors, powers: risingPowers(TABLE_POWERS, rarity) }
    : { ...priors, powers: risingPowers(GRAPH_POWERS, rarity), steepening: GRAPH_STEEPENING };
}

function busyMsOf(steps: Step[], largest: Observation, full: Size, work: Work | undefined): Range {
  if (work) {
    const points = steps.map(({ run, busyMs }) => ({
      ...pointOf(run, largest, busyMs, JITTER.tasks),
      size: work(run.size),
    }));
    return extrapolate(points, work(largest.size), work(full), LINEAR);
  }
  const rounds = steps.find(({ run }) => run === largest)!.stages;
  // A small sample that was slow to converge would pass its extra rounds off as a fixed cost.
  const points = steps.map(({ run, busyMs, stages }) =>
    pointOf(run, largest, busyMs * Math.min(1, rounds / stages), JITTER.tasks),
  );
  return extrapolate(points, largest.size, full, curvesOf(rounds, full));
}

function stageMs(kind: string, runs: Observation[], full: Size, executors: number, work: Work | undefined): Range {
  const largest = largestOf(runs);
  const steps = runs.flatMap((run) =>
    run.stages.filter((totals) => totals.kind === kind).map((totals) => ({ ...totals, run })),
  );
  const busyMs = busyMsOf(steps, largest, full, work);
  const lanes = busyExecutors(steps.filter(({ run }) => run.method === largest.method).reverse(), full, executors);
  return rangeOf((end) => busyMs[end] / lanes[end]);
}

/** Planning, the waits between stages, reading results, and the cell's own code. */
function outsideMs(runs: Observation[], largest: Observation, full: Size): Range {
  const msOf = ({ seconds, stages }: Observation): number =>
    1000 * seconds - sumOf(stages.map(({ packedMs }) => packedMs));
  const points = runs.map((run) => pointOf(run, largest, msOf(run), JITTER.outside));
  const schedulingMs =
    MAX_SCHEDULING_MS.fixed + MAX_SCHEDULING_MS.perStage * sumOf(largest.stages.map(({ stages }) => stages));
  const excess = Math.max(1, msOf(largest) / schedulingMs);
  const powers = [
    { power: SCHEDULING_POWER, prior: 1 },
    { power: 1, prior: LINEAR_OUTSIDE.prior * excess ** LINEAR_OUTSIDE.rise },
  ];
  return extrapolate(points, largest.size, full, { powers });
}

/** No sample may be empty. */
export function forecastSeconds(
  runs: Observation[],
  full: Size,
  executors: number,
  known?: KnownWork['stages'],
): Range {
  const largest = largestOf(runs);
  const parts = [
    ...largest.stages.map(({ kind }) => stageMs(kind, runs, full, executors, known?.get(kind))),
    outsideMs(runs, largest, full),
  ];
  const { low, estimate, high } = rangeOf((end) => sumOf(parts.map((part) => part[end])) / 1000);
  const margin = (power: number): number => RUN_MARGIN * Math.exp(power * distanceBetween(full, largest.size));
  return {
    low: low / margin(STEP_MARGINS.usual),
    estimate,
    high: high * margin(full.vertices === undefined ? STEP_MARGINS.usual : STEP_MARGINS.graphAbove) + FIRST_RUN_SECONDS,
  };
}
