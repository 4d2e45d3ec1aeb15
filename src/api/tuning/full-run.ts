// Detects a full-size run of a forecast's job, in any cell, and reports the forecast's error.
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { postOrder, withoutCheckpoints } from '../../engine/core/plan/traversal.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import type { DataSize } from '../../engine/sampling/size.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';
import type { Session, JobCost } from '../session/session.ts';
import { describeOutcome, type Forecast } from './forecast-result.ts';
import { bytesTakenBy, sizeOf, stagesOf } from './metering.ts';
import type { Data } from './samples.ts';

/** Plan options that can differ between two cells that ask for the same work. */
const INCIDENTAL_OPTIONS = new Set(['seed', 'place', 'site', 'origin', 'views']);

/** The function that stops the watch on each job. A new forecast of the same job replaces the previous watch. */
const watches = new WeakMap<Session, Map<string, () => void>>();

function withoutIncidentals(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(withoutIncidentals);
  if ('$fingerprint' in value) return null;
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.entries(value).flatMap(([key, part]) =>
    INCIDENTAL_OPTIONS.has(key) ? [] : [key, withoutIncidentals(part)],
  );
}

/** Equal for actions that do the same to the same data. `substitute` makes a sample count as the data it came from. */
function signatureOf(action: Plan, substitute?: { sample: Plan; signature: string }): string {
  const signatures = new Map<Plan, string>();
  for (const plan of postOrder([action])) {
    const inputs = plan.inputs.map((input) => signatures.get(input));
    signatures.set(
      plan,
      plan.id === substitute?.sample.id
        ? substitute.signature
        : fingerprint([plan.operator, withoutIncidentals(plan.options), inputs]),
    );
  }
  return signatures.get(action)!;
}

/** Only cached results let a full run use far fewer stages than every sample did. */
export function reusedCachedResults(jobs: JobCost[], fewestStages: number): boolean {
  return stagesOf(jobs) < fewestStages / 2;
}

interface SampledJob {
  /** One of the samples, and the jobs that ran on it. */
  sample: Data;
  jobs: JobCost[];
  data: Data;
  full: DataSize;
  /** The fewest stages that the job ran on any sample. */
  fewestStages: number;
}

/** Returns the function that stops the watch. */
export function watchForFullRun(
  forecast: Forecast,
  { sample, jobs, data, full, fewestStages }: SampledJob,
): () => void {
  const session = sessionOf(data);
  const substitute = {
    sample: planOf<unknown>(sample),
    signature: signatureOf(withoutCheckpoints(planOf<unknown>(data))),
  };
  const awaited = jobs.map(({ action }) => ({ operator: action.operator, signature: signatureOf(action, substitute) }));
  const seen: JobCost[] = [];
  const stop = (): void => void session.jobWatchers.delete(watch);
  async function watch(job: JobCost): Promise<void> {
    if (job.sample || !awaited.some(({ operator }) => operator === job.action.operator)) return;
    const signature = signatureOf(job.action);
    const position = awaited.findIndex((action) => action.signature === signature);
    if (position < 0) return;
    awaited.splice(position, 1);
    seen.push(job);
    if (awaited.length > 0) return;
    stop();
    const seconds = sumOf(seen.map(({ start, end }) => end - start)) / 1000;
    if (reusedCachedResults(seen, fewestStages)) return;
    // A signature names the data, which may have been changed or dropped since. That is no failure of the user's action.
    const size = await sizeOf(data).catch(() => undefined);
    if (size?.rows !== full.rows) return;
    forecast.actual = { seconds, bytes: bytesTakenBy(seen, full) };
    session.notify(`This full run took ${describeOutcome(forecast)}.`);
  }
  session.jobWatchers.add(watch);
  const stops = watches.get(session) ?? new Map<string, () => void>();
  const key = fingerprint(awaited);
  stops.get(key)?.();
  watches.set(session, stops.set(key, stop));
  return stop;
}
