// Notices when the job of a forecast is run at full size, in whatever cell, and says how good the forecast was.
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { postOrder } from '../../engine/core/plan/traversal.ts';
import { sumOf } from '../../engine/data/columns/concat.ts';
import type { DataSize } from '../../engine/sampling/size.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';
import type { Session, JobCost } from '../session/session.ts';
import { describeOutcome, type Forecast } from './forecast-result.ts';
import { bytesTakenBy, stagesOf } from './metering.ts';
import type { Data } from './samples.ts';

/** What differs between two cells that ask for the same work. */
const INCIDENTAL = new Set(['seed', 'place', 'site', 'origin', 'views']);

/** For each job, the way to end its watch: a new forecast of the same job takes over from the last. */
const watches = new WeakMap<Session, Map<string, () => void>>();

function essenceOf(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(essenceOf);
  if ('$fingerprint' in value) return null;
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.entries(value).flatMap(([key, part]) => (INCIDENTAL.has(key) ? [] : [key, essenceOf(part)]));
}

/** The same for actions that do the same to the same data, where `standIn` counts as the data that it was drawn from. */
function shapeOf(action: Plan, standIn?: { sample: Plan; shape: string }): string {
  const shapes = new Map<Plan, string>();
  for (const plan of postOrder([action])) {
    const inputs = plan.inputs.map((input) => shapes.get(input));
    shapes.set(
      plan,
      plan === standIn?.sample ? standIn.shape : fingerprint([plan.operator, essenceOf(plan.options), inputs]),
    );
  }
  return shapes.get(action)!;
}

/** Nothing else lets a full run do with far fewer stages than any sample needed. */
export function foundItsAnswerKept(jobs: JobCost[], fewestStages: number): boolean {
  return stagesOf(jobs) < fewestStages / 2;
}

interface DryRun {
  /** One of the samples, and the jobs that ran on it. */
  sample: Data;
  jobs: JobCost[];
  data: Data;
  full: DataSize;
  /** On any of the samples. */
  fewestStages: number;
}

/** Gives the function that ends the watch. */
export function watchForFullRun(forecast: Forecast, { sample, jobs, data, full, fewestStages }: DryRun): () => void {
  const session = sessionOf(data);
  const standIn = { sample: planOf<unknown>(sample), shape: shapeOf(planOf<unknown>(data)) };
  const awaited = jobs.map(({ action }) => ({ operator: action.operator, shape: shapeOf(action, standIn) }));
  const seen: JobCost[] = [];
  const stop = (): void => void session.jobWatchers.delete(watch);
  function watch(job: JobCost): void {
    if (session.dial.setting || !awaited.some(({ operator }) => operator === job.action.operator)) return;
    const shape = shapeOf(job.action);
    const position = awaited.findIndex((action) => action.shape === shape);
    if (position < 0) return;
    awaited.splice(position, 1);
    seen.push(job);
    if (awaited.length > 0) return;
    stop();
    const seconds = sumOf(seen.map(({ start, end }) => end - start)) / 1000;
    if (foundItsAnswerKept(seen, fewestStages)) return;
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
