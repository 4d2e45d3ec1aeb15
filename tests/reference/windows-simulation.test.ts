import { expect, test } from 'vitest';
import { Simulation } from '../support/simulation.ts';

const MiB = 2 ** 20;
const SEEDS = 24;
const [ROWS, PARTITIONS, GROUPS, STEP] = [800_000, 80, 997, 13];

/** Four jobs at once over a source that does not fit, with faults and sometimes a Stop drawn from the seed. */
async function simulate(seed) {
  const scheduler = seed % 3 ? 'priority' : 'round-robin';
  const simulation = new Simulation({ seed, scheduler, executors: 1 + (seed % 3), memory: 2.75 * MiB });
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
    const wasStopped = outcomes[stoppedRun]?.reason?.name === 'CancelledError';
    const ranToEnd = (_, run) => !wasStopped || run !== stoppedRun;
    const answers = outcomes.map(({ value, reason }) => value ?? reason);
    expect(answers.filter(ranToEnd), `seed ${seed}`).toEqual(expected.filter(ranToEnd));
    stops += Number(wasStopped);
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

test('partial aggregates are combined as they come, without changing a bit', async () => {
  const query = ({ spark }) =>
    spark.sql(
      `SELECT CONCAT('k', id % 750) AS key, count(*), sum(sqrt(id)), stddev(sqrt(id)), skewness(sqrt(id)), min(id),
        max_by(id, id % 7), last(id), count(DISTINCT id % 4), collect_list(IF(id % 9001 = 0, id, NULL))
      FROM rows GROUP BY 1`,
    );
  const run = async (simulation) => {
    simulation.api.spark
      .range(0, 2 ** 21, 1, 64)
      .where('id % 43 = 0')
      .createOrReplaceTempView('rows');
    const rows = await simulation.run((api) => query(api).collect());
    return {
      rows,
      rounds: simulation.log.jobs.at(-1).stages.filter(({ name }) => name === 'Combine partial results').length,
    };
  };
  const [tight, roomy] = [
    await run(new Simulation({ memory: 5 * MiB })),
    await run(new Simulation({ memory: 64 * MiB })),
  ];
  expect([tight.rounds > 2, roomy.rounds]).toEqual([true, 0]);
  expect(tight.rows).toHaveLength(750);
  expect(JSON.stringify(tight.rows)).toBe(JSON.stringify(roomy.rows));
});

test('percentiles of more than fits are exact', async () => {
  const simulation = new Simulation({ memory: 8 * MiB });
  // The shuffled column has each id once, since 7 is prime to the number of rows.
  const columns = [
    `percentile_approx(id * 7 % ${ROWS}, array(0, 0.25, 1)) AS shuffled`,
    'median(id) AS sorted',
    'median(IF(id % 2 = 0, NULL, id % 3)) AS tied',
    'median(IF(id < 0, id, NULL)) AS none',
  ];
  expect(
    await simulation.run((api) =>
      api.spark
        .range(0, ROWS, 1, PARTITIONS)
        .selectExpr(...columns)
        .first(),
    ),
  ).toEqual({
    shuffled: [0, ROWS / 4 - 1, ROWS - 1],
    sorted: (ROWS - 1) / 2,
    tied: 1,
    none: null,
  });
});
