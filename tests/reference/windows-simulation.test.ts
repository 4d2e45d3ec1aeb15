import { expect, test } from 'vitest';
import { Simulation } from '../support/simulation.ts';

const SEEDS = 24;
const [ROWS, PARTITIONS, GROUPS, STEP] = [800_000, 80, 997, 13];

/** Four jobs at once over a source that does not fit, with faults and sometimes a Stop drawn from the seed. */
async function simulate(seed) {
  const scheduler = seed % 3 ? 'priority' : 'round-robin';
  const simulation = new Simulation({ seed, scheduler, executors: 1 + (seed % 3), memory: 2.75 * 2 ** 20 });
  const { random, session, api } = simulation;
  Object.assign(simulation, { killsLeft: 3, killChance: 0.005 });
  const rows = api.spark.range(0, ROWS, 1, PARTITIONS);
  const some = rows.where(`id % ${STEP} = 0`);
  const jobs = [
    () => some.union(some).count(),
    () =>
      some
        .groupBy(api.F.expr(`id % ${GROUPS} AS key`))
        .agg(api.F.expr('sum(id) AS total'))
        .collect(),
    () => rows.join(api.spark.range(0, ROWS, 100_000), 'id').collect(),
    () => some.orderBy(api.F.desc('id')).first(),
  ];
  const stoppedRun = random() < 0.4 ? seed % jobs.length : undefined;
  if (stoppedRun !== undefined) simulation.after(300 * random(), () => simulation.driver.cancel(stoppedRun));
  const start = (job, run) => (session.enterCell({ run }, ''), job());
  const outcomes = await simulation.run(() => Promise.allSettled(jobs.map(start)));
  return { simulation, outcomes, stoppedRun };
}

function plainAnswers() {
  const ids = Array.from({ length: Math.ceil(ROWS / STEP) }, (_, i) => i * STEP);
  const totals = Array.from({ length: GROUPS }, (_, key) => ({ key, total: 0 }));
  for (const id of ids) totals[id % GROUPS].total += id;
  return [2 * ids.length, totals, Array.from({ length: 8 }, (_, i) => ({ id: i * 100_000 })), { id: ids.at(-1) }];
}

test(`${SEEDS} seeds of kills and Stop in windows give no wrong result, hang, leak or false count`, async () => {
  const expected = plainAnswers();
  let [kills, stops] = [0, 0];
  for (let seed = 1; seed <= SEEDS; seed++) {
    const { simulation, outcomes, stoppedRun } = await simulate(seed);
    outcomes[1].value?.sort((a, b) => a.key - b.key);
    outcomes.forEach(({ value, reason }, run) => {
      if (run === stoppedRun && reason?.name === 'CancelledError') stops++;
      else expect(value ?? reason, `seed ${seed}, job ${run}`).toEqual(expected[run]);
    });
    const stages = simulation.log.jobs.flatMap((job) => job.stages);
    const isFalse = ({ status, tasksDone, taskCount }) =>
      status === 'running' || (status === 'succeeded' ? tasksDone !== taskCount : tasksDone > taskCount);
    expect(stages.filter(isFalse), `seed ${seed}`).toEqual([]);
    expect(simulation.leakedBytes(), `seed ${seed}`).toBe(0);
    kills += simulation.kills;
  }
  expect(kills).toBeGreaterThan(SEEDS);
  expect(stops).toBeGreaterThan(SEEDS / 10);
});
