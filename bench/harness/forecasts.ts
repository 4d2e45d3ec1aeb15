import { inChromium } from './chromium.ts';
import type { ForecastJob } from './forecast-jobs.ts';
import type { Row } from './suite.ts';

interface Outcome {
  seconds: Record<'low' | 'estimate' | 'high', number>;
  bytes: Record<'low' | 'estimate' | 'high', number>;
  actual: { seconds: number; bytes: number };
  largestFraction: number;
  forecastingSeconds: number;
}

const LONG_JOB_SECONDS = 1;
const TOLERANCE = 0.3;

const errorOf = ({ seconds, actual }: Outcome): number => seconds.estimate / actual.seconds - 1;
const widthOf = ({ seconds }: Outcome): number => seconds.high / seconds.low;
const isInRange = ({ seconds, actual }: Outcome): boolean =>
  seconds.low <= actual.seconds && actual.seconds <= seconds.high;
const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1];

function rowOf(work: string, outcome: Outcome): Row {
  const { seconds, bytes, actual } = outcome;
  return {
    work,
    'forecast s': seconds.estimate,
    'range s': `${seconds.low.toPrecision(2)} to ${seconds.high.toPrecision(2)}`,
    'real s': actual.seconds,
    'time error %': Math.round(100 * errorOf(outcome)),
    'in range': isInRange(outcome) ? 'yes' : 'no',
    'high / low': widthOf(outcome),
    'memory error %': Math.round(100 * (bytes.estimate / actual.bytes - 1)),
    'largest sample %': 100 * outcome.largestFraction,
    'forecasting s': outcome.forecastingSeconds,
  };
}

function summaryOf(title: string, outcomes: Outcome[]): Row {
  const errors = outcomes.map((outcome) => Math.abs(errorOf(outcome)));
  const memoryErrors = outcomes.map(({ bytes, actual }) => Math.abs(bytes.estimate / actual.bytes - 1));
  const close = errors.filter((error) => error <= TOLERANCE).length;
  return {
    work: `${title}: ${close} of ${outcomes.length} within ${100 * TOLERANCE}%. Medians`,
    'time error %': Math.round(100 * median(errors)),
    'in range': `${outcomes.filter(isInRange).length} of ${outcomes.length}`,
    'high / low': median(outcomes.map(widthOf)),
    'memory error %': Math.round(100 * median(memoryErrors)),
  };
}

/** Each forecast is judged by the first full run of its job. They share one tab. */
export async function judgeForecasts(jobs: ForecastJob[], fractions?: number[]): Promise<Row[]> {
  const outcomes = await inChromium<Outcome[]>(`
      const outcomes = []
      for (const job of [${jobs.map(({ data, run }) => `{ data: ${data}, run: ${run} }`).join(',\n')}]) {
        await spark.cluster.dropKeptResults()
        const start = performance.now()
        const forecast = await spark.forecast({ ...job, seed: 1, fractions: ${JSON.stringify(fractions)} })
        const forecastingSeconds = (performance.now() - start) / 1000 - (forecast.loadSeconds ?? 0)
        const { seconds, bytes, actual, runs } = await forecast.runFull()
        outcomes.push({ seconds, bytes, actual, forecastingSeconds, largestFraction: Math.max(...runs.map((run) => run.fraction)) })
      }
      report(outcomes)`);
  const long = outcomes.filter(({ actual }) => actual.seconds > LONG_JOB_SECONDS);
  return [
    ...outcomes.map((outcome, i) => rowOf(jobs[i].title, outcome)),
    summaryOf('All jobs', outcomes),
    summaryOf('Jobs of over a second', long),
  ];
}
