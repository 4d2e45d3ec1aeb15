import { expect, test } from 'vitest';
import { Simulation } from '../../../support/simulation.ts';
import { collect, iterated, numbers, plainIterate, plainNumbers, plainRedeal, shuffled } from './toy-operators.ts';

const SEEDS = 1000;

/** Two or three jobs at once over a shared lineage, with shapes, faults and sometimes a Stop drawn from the seed. */
async function simulate(seed) {
  const simulation = new Simulation({
    seed,
    executors: 1 + (seed % 4),
    scheduler: seed % 3 ? 'priority' : 'round-robin',
    slowdown: seed % 5 ? [] : [4],
  });
  const { random, session } = simulation;
  const upTo = (most) => 1 + Math.floor(random() * most);
  const retention = () => ['kept', 'job', 'once'][upTo(3) - 1];
  // Three losses can never use up a task's four attempts.
  simulation.killsLeft = 3;
  simulation.killChance = 0.1;

  const shape = { partitions: upTo(6), length: upTo(40), retention: retention() };
  let [plan, expected] = [numbers([], shape), plainNumbers(shape)];
  const jobs = [];
  for (let depth = upTo(3); depth > 0; depth--) {
    const partitions = upTo(6);
    [plan, expected] = [shuffled([plan], { partitions, retention: retention() }), plainRedeal(expected, partitions)];
    const loop = { rounds: upTo(4), inPlace: random() < 0.5, onExecutors: random() < 0.5 };
    jobs.push({ plan: iterated([plan], loop), expected: plainIterate(expected, loop) });
  }
  jobs.push({ plan, expected });

  const stoppedRun = random() < 0.3 ? upTo(jobs.length) - 1 : undefined;
  if (stoppedRun !== undefined) simulation.after(20 * random(), () => simulation.driver.cancel(stoppedRun));
  simulation.after(30 * random(), () => simulation.driver.dropKeptResults({ cached: false }));
  const outcomes = await simulation.run(() =>
    Promise.allSettled(
      jobs.map((job, run) => {
        session.enterCell({ run }, '');
        return collect(session, job.plan);
      }),
    ),
  );
  const wasStopped = (run) => run === stoppedRun && outcomes[run].reason?.name === 'CancelledError';
  return {
    simulation,
    answers: outcomes.filter((_, run) => !wasStopped(run)).map((outcome) => outcome.value ?? outcome.reason),
    expected: jobs.filter((_, run) => !wasStopped(run)).map((job) => job.expected),
  };
}

test(`${SEEDS} seeds of kills, delays and reordering give no wrong result, hang or leak`, async () => {
  let kills = 0;
  let retries = 0;
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { simulation, answers, expected } = await simulate(seed);
    expect(answers, `seed ${seed}`).toEqual(expected);
    expect(simulation.leakedBytes(), `seed ${seed}`).toBe(0);
    expect(
      simulation.attempts().filter(({ status }) => status === 'running'),
      `seed ${seed}`,
    ).toEqual([]);
    kills += simulation.kills;
    retries += simulation.attempts().filter(({ attempt }) => attempt > 1).length;
  }
  expect(kills).toBeGreaterThan(SEEDS);
  expect(retries).toBeGreaterThan(SEEDS / 2);
});

test('a seed replays the same schedule', async () => {
  const [first, second] = [await simulate(78), await simulate(78)];
  expect(first.simulation.kills).toBeGreaterThan(0);
  expect(second.simulation.attempts()).toEqual(first.simulation.attempts());
});
