import { formatBytes } from '../../engine/core/common/format.ts';
import type { GraphMethod } from '../../engine/sampling/graph.ts';
import { toOutput, type Output, type TableOutput } from '../outputs/output.ts';
import { describeSample, percentOf, type Sample } from '../../engine/sampling/sample-names.ts';
import type { Range } from '../../algorithms/tuning/extrapolate.ts';

/** What a job takes once its data is loaded. The bytes are the data's, plus the most that the job adds to them. */
export interface Cost {
  seconds: number;
  bytes: number;
}

interface Size {
  /** Rows, records or edges. */
  rows: number;
  vertices?: number;
}

export interface SampleRun extends Cost, Size {
  fraction: number;
  /** How a graph was sampled. */
  method?: GraphMethod;
}

interface Findings {
  budget: number;
  runs: SampleRun[];
  full: Size;
  loadSeconds: number | undefined;
  sample: Sample | undefined;
}

function formatSeconds(seconds: number): string {
  const [amount, unit] = seconds < 1 ? [seconds * 1000, 'ms'] : seconds < 120 ? [seconds, 's'] : [seconds / 60, 'min'];
  return `${Number(amount.toPrecision(2))} ${unit}`;
}

const FORMATS = { seconds: formatSeconds, bytes: formatBytes };

function describeSize({ rows, vertices }: Size): string {
  const count = rows.toLocaleString('en');
  return vertices === undefined ? `${count} rows` : `${vertices.toLocaleString('en')} vertices and ${count} edges`;
}

/** What `spark.forecast` expects of a job at full size. */
export class Forecast {
  /** With the data already loaded. */
  readonly seconds: Range;
  /** What loading the full data took, on top of `seconds`. Undefined if it was in memory already. */
  readonly loadSeconds: number | undefined;
  /** The data's, plus the most that the job adds to them. */
  readonly bytes: Range;
  /** Whether the estimate is within the memory budget. */
  readonly fits: boolean;
  /** What was measured on each sample. */
  readonly runs: SampleRun[];
  /** Set if the job reads something that exists only as a sample. The figures are then for that sample. */
  readonly sample: Sample | undefined;
  /** What the full run took, once there has been one. */
  actual: Cost | undefined;
  readonly #budget: number;
  readonly #full: Size;
  readonly #runFull: () => Promise<Cost>;

  constructor(
    { seconds, bytes }: Record<keyof Cost, Range>,
    { budget, runs, full, loadSeconds, sample }: Findings,
    runFull: () => Promise<Cost>,
  ) {
    this.seconds = seconds;
    this.loadSeconds = loadSeconds;
    this.bytes = bytes;
    this.fits = bytes.estimate <= budget;
    this.runs = runs;
    this.sample = sample;
    this.#budget = budget;
    this.#full = full;
    this.#runFull = runFull;
  }

  /** After a full run: how far each estimate was from it. 0.1 is a tenth too high. */
  get error(): Cost | undefined {
    const { actual, seconds, bytes } = this;
    // A job that only streams records takes no shared memory at all.
    const errorOf = ({ estimate }: Range, real: number): number => (estimate === real ? 0 : estimate / real - 1);
    return actual && { seconds: errorOf(seconds, actual.seconds), bytes: errorOf(bytes, actual.bytes) };
  }

  /** Runs the job on all the data, and gives this forecast with its `actual` and `error`. */
  async runFull(): Promise<this> {
    this.actual ??= await this.#runFull();
    return this;
  }

  [toOutput](): Output {
    const range = (figure: keyof Cost): string => {
      const [{ low, estimate, high }, format] = [this[figure], FORMATS[figure]];
      return `${format(estimate)} (${format(low)} to ${format(high)})`;
    };
    const facts = [
      { name: 'Time', value: range('seconds') },
      { name: 'Loading', value: this.#describeLoading() },
      { name: 'Memory', value: range('bytes') },
      { name: 'Fits this machine', value: this.#describeFit() },
      ...(this.actual ? [{ name: 'Full run', value: describeOutcome(this) }] : []),
    ];
    const limit = this.sample ? `, with ${describeSample(this.sample)} and not the full data` : '';
    return { kind: 'summary', title: `Forecast for ${describeSize(this.#full)}${limit}`, facts };
  }

  #describeLoading(): string {
    const { loadSeconds } = this;
    if (loadSeconds === undefined) return 'Not counted: the data was in memory already';
    return `${formatSeconds(loadSeconds)} more in a fresh run, as measured just now`;
  }

  #describeFit(): string {
    const budget = `the budget of ${formatBytes(this.#budget)}`;
    if (this.bytes.high <= this.#budget) return `Yes, within ${budget}`;
    if (this.fits) return `Probably, but it comes close to ${budget}`;
    return `${this.bytes.low <= this.#budget ? 'Probably not' : 'No'}: it is over ${budget}. kindling export makes a job for real Spark`;
  }
}

/** The forecast must have had its full run. */
export function describeOutcome({ actual, error }: Forecast): string {
  const miss = (share: number): string => `${Math.abs(share * 100).toFixed(0)}% too ${share > 0 ? 'high' : 'low'}`;
  const real = `${formatSeconds(actual!.seconds)} and ${formatBytes(actual!.bytes)}`;
  return `${real}: the forecast was ${miss(error!.seconds)} in time and ${miss(error!.bytes)} in memory`;
}

export function tableOfRuns(runs: SampleRun[]): TableOutput {
  const columns = ['sample', 'size', 'time', 'memory'].map((name) => ({ name, type: 'string' }));
  const rows = runs.map((run) => [
    percentOf(run.fraction) + (run.method ? ` by ${run.method}` : ''),
    describeSize(run),
    formatSeconds(run.seconds),
    formatBytes(run.bytes),
  ]);
  return { kind: 'table', columns, rows, totalRows: rows.length };
}
