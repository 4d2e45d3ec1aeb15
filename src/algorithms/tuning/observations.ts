// Which samples a forecast runs its job on, how often, and what it keeps of each run.
import type { StageTotals } from '../../engine/core/events/stage-totals.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import type { GraphMethod } from '../../engine/sampling/graph.ts';
import type { DataSize } from '../../engine/sampling/size.ts';

export interface Draw {
  fraction: number;
  method?: GraphMethod;
}

/** A job's measurements on one sample. */
export interface Observation extends Draw {
  size: DataSize;
  seconds: number;
  stages: StageTotals[];
  /** The peak bytes held by finished tasks and by loops. */
  results: number;
  /** The further bytes used by running tasks. */
  scratch: number;
}

/** Compiled code gets faster over its first runs. A warm-up that took this long did so within itself, and is usable. */
const MIN_USABLE_WARM_UP_SECONDS = 2;
/** A larger sample is tried only if the one before it was drawn and run within this time. */
const MAX_SECONDS_BEFORE_GROWING = 1;
/** Short runs are noisy, so they are repeated until the forecast has taken this long. */
const MAX_SECONDS_FOR_REPEATS = 2.5;
const MAX_RUNS = 5;

export interface Trials<Run extends Observation> {
  draws: Draw[];
  /** Ascending, for a job that proves quick. They continue the draws of their method. */
  largerDraws: Draw[];
  /** Of the first draw. */
  warmUp: Run;
  run(draw: Draw): Promise<Run>;
  hasRoomAfter(run: Run): boolean;
}

/** Gives the runs on each sample that was tried. */
export async function runOnSamples<Run extends Observation>(trials: Trials<Run>): Promise<Run[][]> {
  const { draws, largerDraws, warmUp } = trials;
  const start = performance.now();
  const tried: { draw: Draw; runs: Run[]; seconds: number }[] = [];
  const tryDraw = async (draw: Draw): Promise<void> => {
    const before = performance.now();
    const run = await trials.run(draw);
    tried.push({ draw, runs: [run], seconds: (performance.now() - before) / 1000 });
  };
  if (warmUp.seconds > MIN_USABLE_WARM_UP_SECONDS)
    tried.push({ draw: draws[0], runs: [warmUp], seconds: warmUp.seconds });
  for (const draw of draws.slice(tried.length)) await tryDraw(draw);
  try {
    for (const draw of largerDraws) {
      const { runs, seconds } = tried.findLast((earlier) => earlier.draw.method === draw.method)!;
      if (seconds > MAX_SECONDS_BEFORE_GROWING || !trials.hasRoomAfter(runs[0])) break;
      await tryDraw(draw);
    }
  } catch (error) {
    // That the job outgrows the memory is for the forecast to say, from the smaller samples.
    if ((error as Error).name !== 'OutOfMemoryError') throw error;
  }
  // The largest samples count most.
  const byImportance = tried.toSorted((a, b) => b.draw.fraction - a.draw.fraction);
  for (let pass = 1; pass < MAX_RUNS; pass++) {
    for (const { draw, runs, seconds } of byImportance) {
      if ((performance.now() - start) / 1000 + seconds < MAX_SECONDS_FOR_REPEATS) runs.push(await trials.run(draw));
    }
  }
  return tried.map(({ runs }) => runs);
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];
}

/** Times are the mean of the faster half of the runs. The others ran uncompiled code, or on a busy machine. */
export function summarizeRepeats(repeats: Observation[]): Observation {
  const faster = repeats.toSorted((a, b) => a.seconds - b.seconds).slice(0, Math.ceil(repeats.length / 2));
  const mean = (values: number[]): number => sumOf(values) / values.length;
  const stages = faster[0].stages.map((totals) => {
    const same = faster.flatMap((run) => run.stages.filter(({ kind }) => kind === totals.kind));
    return {
      ...totals,
      busyMs: mean(same.map(({ busyMs }) => busyMs)),
      packedMs: mean(same.map(({ packedMs }) => packedMs)),
    };
  });
  return {
    ...faster[0],
    seconds: mean(faster.map(({ seconds }) => seconds)),
    stages,
    results: median(repeats.map(({ results }) => results)),
    scratch: median(repeats.map(({ scratch }) => scratch)),
  };
}

/** The observations of each method of sampling, in the order in which the methods were first tried. */
export function seriesOf(observations: Observation[]): Observation[][] {
  const methods = [...new Set(observations.map(({ method }) => method))];
  return methods.map((wanted) => observations.filter(({ method }) => method === wanted));
}

/** The largest sample of the first method, which is the one most like the full data. */
export function largestOf(observations: Observation[]): Observation {
  return seriesOf(observations)[0].at(-1)!;
}
