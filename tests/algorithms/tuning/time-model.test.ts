import { expect, test } from 'vitest';
import type { Observation } from '../../../src/algorithms/tuning/observations.ts';
import { forecastSeconds } from '../../../src/algorithms/tuning/time-model.ts';

const ROWS = 1e6;
const FIXED_MS = 50;
type Kinds = Record<string, (fraction: number) => { busyMs: number; tasks: number }>;

/** A run on an ideal machine, whose tasks are all alike. */
function run(kinds: Kinds, executors: number, fraction: number): Observation {
  const stages = Object.entries(kinds).map(([kind, at]) => {
    const { busyMs, tasks } = at(fraction);
    return { kind, stages: 1, tasks, busyMs, packedMs: (busyMs / tasks) * Math.ceil(tasks / executors) };
  });
  const seconds = stages.reduce((ms, { packedMs }) => ms + packedMs, FIXED_MS) / 1000;
  return { fraction, size: { rows: ROWS * fraction, bytes: 0, isKept: true }, seconds, stages, results: 0, scratch: 0 };
}

test.each<[string, Kinds]>([
  ['a stage that stays one task', { serial: (f) => ({ busyMs: 20_000 * f, tasks: 1 }) }],
  ['a stage whose tasks multiply', { cut: (f) => ({ busyMs: 20_000 * f, tasks: Math.ceil(20 * f) }) }],
  [
    'a square that a line hides on the samples',
    { scan: (f) => ({ busyMs: 80_000 * f, tasks: 8 }), pairs: (f) => ({ busyMs: 400_000 * f * f, tasks: 8 }) },
  ],
])('on 8 executors, forecasts %s', (_, kinds) => {
  const runs = [0.02, 0.05, 0.1].map((fraction) => run(kinds, 8, fraction));
  const { low, estimate, high } = forecastSeconds(runs, { rows: ROWS }, 8);
  const { seconds } = run(kinds, 8, 1);
  expect(Math.abs(estimate / seconds - 1)).toBeLessThan(0.3);
  expect([low < seconds, seconds < high]).toEqual([true, true]);
});

test.each([1000, 20_000])("forecasts %i ms of collecting rows, or of the cell's own code", (ms) => {
  const at = (fraction: number): Observation => {
    const observation = run({ scan: (f) => ({ busyMs: 100 * f, tasks: 2 }) }, 2, fraction);
    return { ...observation, seconds: observation.seconds + (ms * fraction) / 1000 };
  };
  const { low, estimate, high } = forecastSeconds([0.02, 0.05, 0.1].map(at), { rows: ROWS }, 2);
  const { seconds } = at(1);
  expect(Math.abs(estimate / seconds - 1)).toBeLessThan(0.3);
  expect([low < seconds, seconds < high]).toEqual([true, true]);
});
