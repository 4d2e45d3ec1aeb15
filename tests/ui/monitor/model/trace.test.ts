import { expect, test } from 'vitest';
import { buildTrace } from '../../../../src/ui/monitor/model/trace.ts';
import { iterated, numbers } from '../../../engine/core/driver/toy-operators.ts';
import { Simulation } from '../../../support/simulation.ts';

/** As a viewer reads a track: by time, with a stack of open slices. Gives those that end after the one around them. */
function misnested(slices) {
  const openUntil = [];
  return slices
    .toSorted((a, b) => a.ts - b.ts)
    .filter(({ ts, dur }) => {
      while (openUntil.at(-1) <= ts) openUntil.pop();
      openUntil.push(ts + dur);
      return ts + dur > openUntil.at(-2);
    });
}

test.each([1, 2, 3])('a trace of overlapping jobs that lose executors nests, and is whole (seed %i)', async (seed) => {
  const simulation = new Simulation({ seed, executors: 3 });
  Object.assign(simulation, { killsLeft: 2, killChance: 0.2 });
  const plans = [5, 40, 17].map((partitions) =>
    iterated([numbers([], { partitions, length: 1 })], { rounds: 4, inPlace: false }),
  );
  await simulation.run(() => Promise.all(plans.map((plan) => simulation.session.run(plan))));
  const { log, now } = simulation;
  const { traceEvents } = JSON.parse(JSON.stringify(buildTrace(log, log.jobs, now, String)));

  const slices = traceEvents.filter(({ ph }) => ph === 'X');
  expect(
    slices.filter(({ ts, dur }) => !(Number.isInteger(ts) && Number.isInteger(dur) && ts >= 0 && dur >= 0)),
  ).toEqual([]);
  const tracks = traceEvents.filter(({ name }) => name === 'thread_name');
  const slicesByTrack = tracks.map(({ pid, tid }) => slices.filter((slice) => slice.pid === pid && slice.tid === tid));
  expect(slicesByTrack.flat()).toHaveLength(slices.length);
  expect(slicesByTrack.flatMap(misnested)).toEqual([]);
  expect(misnested(slices)).not.toEqual([]);

  const tasks = slices.filter(({ cat }) => cat === 'task');
  const attempts = simulation.attempts();
  expect(tasks).toHaveLength(attempts.length);
  const busyMilliseconds = attempts.reduce((total, { start, end }) => total + end - start, 0);
  expect(tasks.reduce((total, { dur }) => total + dur, 0) / 1000).toBeCloseTo(busyMilliseconds, 0);
  expect(simulation.kills).toBe(2);
  expect(traceEvents.filter(({ ph }) => ph === 'i')).toHaveLength(2);
  expect(traceEvents.some(({ ph }) => ph === 'C')).toBe(true);
});
