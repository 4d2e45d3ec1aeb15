import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { runOnSamples, type Draw, type Observation } from '../../../src/algorithms/tuning/observations.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
afterEach(() => void vi.useRealTimers());

/** The fractions that a job of this many seconds is run on, and how often. */
async function runsOf(fullSeconds: number, { roomUpTo = 1, failure = undefined as Error | undefined } = {}) {
  const run = async ({ fraction }: Draw): Promise<Observation> => {
    if (failure && fraction > 0.25) throw failure;
    const seconds = fraction * fullSeconds;
    vi.advanceTimersByTime(1000 * seconds);
    return { fraction, seconds, size: { rows: 1, bytes: 0, isKept: true }, stages: [], results: 0, scratch: 0 };
  };
  const repeats = await runOnSamples({
    draws: [{ fraction: 0.05 }, { fraction: 0.1 }],
    largerDraws: [{ fraction: 0.25 }, { fraction: 0.5 }],
    warmUp: await run({ fraction: 0.05 }),
    run,
    hasRoomAfter: ({ fraction }) => fraction < roomUpTo,
  });
  return Object.fromEntries(repeats.map((runs) => [runs[0].fraction, runs.length]));
}

test('a quick job gets larger samples and repeats, and a long one neither', async () => {
  expect(await runsOf(0.1)).toEqual({ 0.05: 5, 0.1: 5, 0.25: 5, 0.5: 5 });
  expect(await runsOf(8)).toEqual({ 0.05: 1, 0.1: 1, 0.25: 1 });
  expect(await runsOf(600)).toEqual({ 0.05: 1, 0.1: 1 });
});

test('samples stop growing when memory runs short, but any other failure is reported', async () => {
  const refusal = Object.assign(new Error('Too large.'), { name: 'OutOfMemoryError' });
  expect(await runsOf(0.1, { roomUpTo: 0.25 })).not.toHaveProperty(['0.5']);
  expect(await runsOf(0.1, { failure: refusal })).toEqual({ 0.05: 5, 0.1: 5, 0.25: 5 });
  await expect(runsOf(0.1, { failure: new Error('A bad row.') })).rejects.toThrow('A bad row.');
});
