import { afterAll, expect, test, vi } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

// Threads take the device's zone from the process.
vi.stubEnv('TZ', 'Asia/Tokyo');
afterAll(() => vi.unstubAllEnvs());

/** A quarter of it holds three interpreters: the cells' and two more. */
const notebook = useNotebook({ executors: 4, scheduler: 'round-robin', host: { deviceMemoryBytes: 2 * 2 ** 30 } });
const run = async (python: string) => (await notebook.append({ python })).text;

const SUM = 'sc.range(0, 1000, 1, 16).map(lambda n: (n % 7, n)).reduceByKey(lambda a, b: a + b).values().sum()';

/** Counts the interpreters that an RDD's tasks and a UDF's have run in. */
const COUNT = `import os, sys
from pyspark.sql.functions import udf
name = lambda _: vars(sys).setdefault("interpreter_name", os.urandom(8).hex())
by_udf = spark.range(0, 64, 1, 16).select(udf(name)("id")).collect()
len({row[0] for row in by_udf} | set(sc.range(0, 64, 1, 16).map(name).collect()))`;

/** The executors on which the latest job ran tasks. */
async function executorsOfLatestJob() {
  await notebook.runner.manager.flushEvents();
  const { stages } = notebook.runner.manager.log.jobs.at(-1)!;
  return new Set(stages.flatMap(({ tasks }) => tasks.map(({ executor }) => executor)));
}

test('only as many executors run Python as the device can hold, and a lost one makes room', async () => {
  expect(await run(SUM)).toBe('499500');
  const hosts = await executorsOfLatestJob();
  expect(hosts.size).toBe(2);

  expect(await run(COUNT)).toBe('2');

  for (const id of hosts) await notebook.runner.manager.kill(id);
  expect(await run(SUM)).toBe('499500');
  expect((await executorsOfLatestJob()).size).toBeLessThanOrEqual(2);

  await notebook.append('await sc.range(0, 1000, 1, 16).map((n) => n + 1).sum()');
  expect((await executorsOfLatestJob()).size).toBe(4);
});

test('local time is UTC, and text hashes alike, on every thread', async () => {
  const code = `import datetime, time
def facts(_):
    moment = datetime.datetime(2020, 7, 1)
    return time.tzname, moment.timestamp(), str(datetime.datetime.fromtimestamp(0).astimezone()), hash("a")
seen = {facts(0), *sc.range(0, 4, 1, 4).map(facts).collect()}
[each[:3] for each in seen]`;
  expect(await run(code)).toBe("[(('UTC', 'UTC'), 1593561600.0, '1970-01-01 00:00:00+00:00')]");
});

test('each start from the snapshot has random numbers of its own', async () => {
  const first = await run('import random\nrandom.random()');
  await notebook.runner.restart();
  expect(first).toMatch(/^\d/);
  expect(await run('import random\nrandom.random()')).not.toBe(first);
});
