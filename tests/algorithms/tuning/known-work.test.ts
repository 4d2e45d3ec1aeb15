import { expect, test } from 'vitest';
import { betweenness } from '../../../src/algorithms/graph/betweenness.ts';
import { ease } from '../../../src/algorithms/recommend/model/trainers.ts';
import type { Size } from '../../../src/algorithms/tuning/extrapolate.ts';
import { knownWorkOf } from '../../../src/algorithms/tuning/known-work.ts';
import { forecastBytes } from '../../../src/algorithms/tuning/memory-model.ts';
import type { Observation } from '../../../src/algorithms/tuning/observations.ts';
import { forecastSeconds } from '../../../src/algorithms/tuning/time-model.ts';

const NO_INPUTS = [] as never;

function run(kind: string, size: Size, ms: number, results = 0): Observation {
  const stages = [{ kind, stages: 1, tasks: 1, busyMs: ms, packedMs: ms }];
  return { fraction: 0, size: { ...size, bytes: 0, isKept: true }, seconds: ms / 1000, stages, results, scratch: 0 };
}

test.each([
  ['above every sample', 4000],
  ['among the samples', 1500],
  ['above all the data', 20_000],
])("forecasts EASE's time and memory with maxItems %s", (_, maxItems) => {
  const at = (rows: number, items: number): Observation => {
    const side = Math.min(items, maxItems);
    return run('EASE: Invert: sweep', { rows, items }, side ** 3 / 1e7, 16 * rows + 10 * side ** 2);
  };
  const runs = [at(2000, 1000), at(5000, 1800), at(10_000, 2700)];
  const full = at(100_000, 10_000);
  const plan = ease(NO_INPUTS, { columns: {}, settings: { maxItems, regParam: 1 } });
  const { stages, memory } = knownWorkOf([plan], full.size);
  expect(forecastSeconds(runs, full.size, 1, stages).estimate / full.seconds).toBeCloseTo(1, 1);
  expect(forecastBytes(runs, full.size, memory).estimate / full.results).toBeCloseTo(1, 0.5);
});

test('betweenness stops gaining sources at the number that it was given', () => {
  const at = (vertices: number): Observation =>
    run(
      'Betweenness: Betweenness: search',
      { rows: 50 * vertices, vertices },
      (Math.min(300, vertices) * vertices) / 100,
    );
  const full = at(2000);
  const { stages } = knownWorkOf([betweenness(NO_INPUTS, { sources: 300, seed: 1, as: 'score' })], full.size);
  expect(forecastSeconds([40, 100, 200].map(at), full.size, 1, stages).estimate / full.seconds).toBeCloseTo(1, 0.7);
});
