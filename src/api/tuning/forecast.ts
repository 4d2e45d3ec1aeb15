import { knownWorkOf } from '../../algorithms/tuning/known-work.ts';
import { forecastBytes } from '../../algorithms/tuning/memory-model.ts';
import {
  runOnSamples,
  seriesOf,
  summarizeRepeats,
  type Draw,
  type Observation,
} from '../../algorithms/tuning/observations.ts';
import { forecastSeconds } from '../../algorithms/tuning/time-model.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { formatCount } from '../../engine/core/common/format.ts';
import { checkArgument, is } from '../../engine/core/common/options.ts';
import { describeSample, percentOf, smallestOf, type Sample } from '../../engine/sampling/sample-names.ts';
import { Graph } from '../graph/graph.ts';
import { toOutput } from '../outputs/output.ts';
import type { TrialScope } from '../session/trial-scope.ts';
import { planOf } from '../session/plan-handle.ts';
import type { Session, JobCost } from '../session/session.ts';
import { Forecast, tableOfRuns, type Cost } from './forecast-result.ts';
import { watchForFullRun, reusedCachedResults } from './full-run.ts';
import { shapeOf, sizeOf, bytesTakenBy, growthOf, recordingJobs, stagesOf, measureLoading } from './metering.ts';
import { checkTrialOptions, drawSample, IS_FRACTIONS, plansBuiltOn, releaseSample, SAMPLING_RULES } from './samples.ts';
import type { Data, SamplingOptions } from './samples.ts';

export interface ForecastOptions<D extends Data> extends SamplingOptions<D> {
  /** The job, which must await its actions. It is called several times on each sample. */
  run: (sample: D) => unknown;
  /** The samples to time it on: at least two. The default is `[0.02, 0.05, 0.1]`, and larger ones too if those prove quick. */
  fractions?: readonly number[];
}

const RULES = { ...SAMPLING_RULES, run: is.function, fractions: IS_FRACTIONS };

const DEFAULT_FRACTIONS = [0.02, 0.05, 0.1];
/** The default parts of data that is a sample itself grow to keep their size, but only up to half of it. */
const MAX_DEFAULT_GROWTH = 5;
/** A small sample fits the caches and may fall apart into pieces, so a larger one says more than any number of repeats. */
const LARGER_FRACTIONS = [0.25, 0.5];
/** What the next larger sample may take, as a multiple of the last one's memory. */
const MEMORY_HEADROOM = 10;

interface Measurement extends Observation, Cost {
  sample: Data;
  jobs: JobCost[];
}

function checkFull(sampleRead: Sample | undefined): void {
  if (!sampleRead) return;
  throw new KindlingError(
    `runFull cannot run on all the data, since the job reads something that was stored, fitted or collected from ${describeSample(sampleRead)}. ` +
      'Run the cells that make it on the full data first, or make it inside run.',
  );
}

function checkSizesDiffer(series: Observation[]): void {
  if (new Set(series.map(({ size }) => size.rows).filter((rows) => rows > 0)).size > 1) return;
  const sizes = series.map(({ fraction, size }) => `${size.rows} at ${percentOf(fraction)}`).join(', ');
  throw new KindlingError(
    `spark.forecast needs samples of two sizes, but their rows are ${sizes}. Give larger fractions.`,
  );
}

class Forecaster<D extends Data> {
  private readonly origin;
  /** What the data is, past the dial. Undefined if it is the full data. */
  private whole: Sample | undefined;

  constructor(
    private readonly session: Session,
    private readonly settings: ForecastOptions<D> & { seed: number },
  ) {
    this.origin = session.origin;
  }

  async forecast(): Promise<Forecast> {
    const scope: TrialScope = { isFull: true };
    return this.session.dial.within(scope, () => this.extrapolate(scope));
  }

  private async extrapolate(scope: TrialScope): Promise<Forecast> {
    const { session, settings } = this;
    this.whole = await session.sampleOf(planOf<unknown>(settings.data));
    if (session.dial.isTurned && !this.whole)
      session.notify('spark.forecast looks past the sample dial: it draws its own samples, from the full data.');
    const { full, loadSeconds, recomputeSeconds } = await measureLoading(settings.data);
    const { budget } = await session.engine.driver.memoryReport();
    const repeats = await this.timeSamples(budget - full.bytes);
    const series = seriesOf(repeats.map(summarizeRepeats));
    series.forEach(checkSizesDiffer);
    const observations = series.flat();
    const usable = observations.filter(({ size }) => size.rows > 0);
    const executors = (await session.engine.manager.executors()).filter(({ alive }) => alive).length;
    const { sample, jobs } = repeats[0][0];
    const known = knownWorkOf(
      jobs.map(({ action }) => action),
      full,
    );
    const { low, estimate, high } = forecastSeconds(usable, full, executors, known.stages);
    const costs = {
      // The low end omits recomputing the data, since a job that reads few columns may spend far less on that.
      seconds: { low, estimate: estimate + recomputeSeconds, high: high + recomputeSeconds },
      bytes: forecastBytes(usable, full, known.memory),
    };
    const runs = observations.map(
      ({ fraction, method, size: { rows, vertices, bytes }, seconds, results, scratch }) => ({
        fraction: this.ofFullData(fraction),
        method,
        rows,
        vertices,
        seconds,
        bytes: bytes + results + scratch,
      }),
    );
    session.display({ [toOutput]: () => tableOfRuns(runs) });
    const fewestStages = Math.min(...repeats.map(([{ jobs }]) => stagesOf(jobs)));
    const sampleRead = smallestOf([this.whole, scope.sampleRead]);
    const forecast = new Forecast(costs, { budget, runs, full, loadSeconds, sample: sampleRead }, () => {
      checkFull(sampleRead);
      stopWatching();
      return this.runFull(full.rows, fewestStages);
    });
    if (sampleRead) return forecast;
    const stopWatching = watchForFullRun(forecast, { sample, jobs, data: settings.data, full, fewestStages });
    return forecast;
  }

  private async runFull(forecastRows: number, fewestStages: number): Promise<Cost> {
    const { data } = this.settings;
    const scope: TrialScope = { isFull: true };
    const { rows } = await this.session.dial.within(scope, () => sizeOf(data));
    if (rows !== forecastRows) {
      throw new KindlingError(
        `This forecast is for ${formatCount(forecastRows)} rows, but its data now has ${formatCount(rows)}. Forecast again.`,
      );
    }
    const measure = (): Promise<Measurement> => this.session.dial.within(scope, () => this.measure(data, 1));
    let run = await measure();
    checkFull(scope.sampleRead);
    if (reusedCachedResults(run.jobs, fewestStages)) {
      for (const plan of plansBuiltOn(data, run.jobs)) this.session.unpersist(plan);
      run = await measure();
    }
    return { seconds: run.seconds, bytes: run.bytes };
  }

  private ofFullData(share: number): number {
    return Number((share * (this.whole?.fraction ?? 1)).toPrecision(10));
  }

  /**
   * A forest fire keeps a graph connected, so its samples show the trend. A sample of edges has far more vertices for
   * each edge, which tells the cost of the one from that of the other.
   */
  private methods(): Draw['method'][] {
    const { data, method } = this.settings;
    return data instanceof Graph && !method ? ['forest-fire', 'edge'] : [method];
  }

  private async timeSamples(freeBytes: number): Promise<Measurement[][]> {
    const growth = Math.min(1 / (this.whole?.fraction ?? 1), MAX_DEFAULT_GROWTH);
    const { fractions = DEFAULT_FRACTIONS.map((fraction) => fraction * growth) } = this.settings;
    const larger = this.settings.fractions ? [] : LARGER_FRACTIONS.filter((fraction) => fraction > fractions.at(-1)!);
    const methods = this.methods();
    const draws = methods.flatMap((method) => fractions.map((fraction) => ({ method, fraction })));
    const warmUp = await this.measureSample(draws[0]);
    if (plansBuiltOn(warmUp.sample, warmUp.jobs).length === 0) {
      throw new KindlingError(
        'The run given to spark.forecast ended no job on its sample. Have it return an action, as in (sample) => sample.count().',
      );
    }
    return runOnSamples({
      draws,
      largerDraws: larger.map((fraction) => ({ method: methods[0], fraction })),
      warmUp,
      run: (draw) => this.measureSample(draw),
      hasRoomAfter: ({ bytes }) => MEMORY_HEADROOM * bytes < freeBytes,
    });
  }

  /** Releases everything afterwards, or the next run would reuse this one's cached results. */
  private async measureSample({ method, fraction }: Draw): Promise<Measurement> {
    const sample = drawSample({ ...this.settings, method }, this.whole, this.ofFullData(fraction));
    const jobs: JobCost[] = [];
    try {
      return { ...(await this.measure(sample, fraction, jobs)), method };
    } finally {
      releaseSample(sample, jobs);
    }
  }

  private async measure(sample: D, fraction: number, jobs: JobCost[] = []): Promise<Measurement> {
    const { session, settings } = this;
    if (fraction < 1) session.checkStopped(this.origin);
    const size = { ...(await sizeOf(sample)), ...(await shapeOf(sample)) };
    const start = performance.now();
    const scope = { fraction: this.ofFullData(fraction) };
    await recordingJobs(session, jobs, () => session.runTrial(scope, settings.seed, () => settings.run(sample)));
    const seconds = (performance.now() - start) / 1000;
    const results = growthOf(jobs, 'allocated');
    const scratch = Math.max(0, growthOf(jobs, 'used') - results);
    const stages = await session.engine.manager.stageTotals(jobs.map(({ id }) => id));
    return { fraction, seconds, stages, bytes: bytesTakenBy(jobs, size), results, scratch, size, sample, jobs };
  }
}

export async function forecast<D extends Data>(session: Session, options: ForecastOptions<D>): Promise<Forecast> {
  const given = checkTrialOptions('spark.forecast', options, RULES);
  const { fractions = DEFAULT_FRACTIONS, seed = session.nextSeed() } = given;
  checkArgument('The option fractions of spark.forecast', fractions, {
    expected: 'at least two fractions, all below 1',
    accepts: () => fractions.length > 1 && !fractions.includes(1),
  });
  return session.searchOnce(() => new Forecaster(session, { ...given, seed }).forecast());
}
