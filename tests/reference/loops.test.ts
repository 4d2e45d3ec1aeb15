import { afterEach, describe, expect, test, vi } from 'vitest';
import { cellRunner } from '../support/cells.ts';
import { column } from '../support/graphs.ts';
import { factorsOf } from '../support/ratings.ts';
import { useSpark } from '../support/spark.ts';

// Loops on real threads. The simulation (tests/engine/core/driver/loops.test.ts) has only one, so it cannot race.

const single = useSpark({ executors: 1 });
const oneThread = useSpark({ oneThread: true });
const cluster = useSpark();
const { spark, sc, manager } = cluster;
const runCell = cellRunner({ sc, Graph: cluster.Graph });
afterEach(async () => {
  await spark.configure({ mode: 'client', executors: 2, slowdown: [], scheduler: 'priority' });
  await spark.cluster.dropKeptResults({ cached: true });
});

const graphIn = ({ Graph }) => Graph.rmat({ scale: 13, seed: 1 });

const averaging = (api, maxIter, options = {}) =>
  graphIn(api)
    .mapVertices((v) => ({ x: v.id % 7 }))
    .pregel({
      initialMessage: 0,
      maxIter,
      vertexProgram: (v, sum) => ({ x: (v.x + sum) % 10.1 }),
      sendMessage: (e) => e.sendToDst(e.src.x),
      mergeMessages: (a, b) => a + b,
      ...options,
    });

const WORKLOADS = {
  PageRank: (api) => column(graphIn(api).pageRank({ maxIter: 150, resetProbability: 0.001 }), 'pagerank'),
  Pregel: (api) => column(averaging(api, 60), 'x'),
  async ALS(api) {
    const ratings = graphIn(api).edges.selectExpr('src AS user', 'dst AS item', '1 + (src + dst) % 5 AS rating');
    return factorsOf((await api.ALS.fit(ratings, { rank: 4, maxIter: 12, seed: 1 })).userFactors);
  },
};

const answers = new Map();
async function answerOf(name) {
  if (!answers.has(name)) answers.set(name, await WORKLOADS[name](single));
  return answers.get(name);
}

const aliveIds = async () => (await spark.cluster.executors()).filter(({ alive }) => alive).map(({ id }) => id);
const lastJobId = ({ manager }) => manager.log.jobs.at(-1)?.id ?? -1;
const jobsAfter = async ({ spark }, id) => (await spark.jobs()).filter((job) => job.id > id);

/** Resolves once a job that starts after this call has reported a round. */
function inLoop(api = cluster) {
  const before = lastJobId(api);
  const isLooping = ({ id, iterations }) => id > before && iterations.length > 0;
  return vi.waitUntil(() => api.manager.log.jobs.some(isLooping), { interval: 1, timeout: 50_000 });
}

/** Tasks that are missing from the log, that lie outside their stage or job, or that overlap on one executor. */
function faultsIn(jobs) {
  const faults = [];
  const tasks = [];
  // Times since 1970 are rounded to about a quarter of a microsecond.
  const isAfter = (a, b) => a > b + 0.01;
  const isOutside = (inner, outer) => isAfter(outer.start, inner.start) || !(inner.end <= outer.end + 0.01);
  for (const job of jobs) {
    for (const stage of job.stages.filter(({ status }) => status === 'succeeded')) {
      const succeeded = stage.tasks.filter(({ status }) => status === 'succeeded');
      const partitions = new Set(succeeded.map(({ partition }) => partition));
      if (partitions.size !== stage.taskCount || succeeded.length !== stage.taskCount) faults.push(['count', stage]);
      if (isOutside(stage, job)) faults.push(['outside its job', stage]);
      for (const task of stage.tasks) if (isOutside(task, stage)) faults.push(['outside its stage', task, stage.name]);
      tasks.push(...succeeded);
    }
  }
  tasks.sort((a, b) => a.executor - b.executor || a.start - b.start || a.end - b.end);
  tasks.forEach((task, i) => {
    const last = tasks[i - 1];
    if (last?.executor === task.executor && isAfter(last.end, task.start)) faults.push(['overlap', last, task]);
  });
  return faults.slice(0, 3);
}

async function expectRight(api, names, meanwhile = async () => {}) {
  const expected = [];
  for (const name of names) expected.push(await answerOf(name));
  const before = lastJobId(api);
  const [actual] = await Promise.all([Promise.all(names.map((name) => WORKLOADS[name](api))), meanwhile()]);
  expect(actual).toEqual(expected);
  expect(faultsIn(await jobsAfter(api, before))).toEqual([]);
}

const ALL = Object.keys(WORKLOADS);

describe('loops side by side give the answers of one executor, and a true log', () => {
  test.each([{ mode: 'client' }, { mode: 'cluster' }, { mode: 'local' }, { executors: 5, scheduler: 'round-robin' }])(
    'with %j',
    async (settings) => {
      await spark.configure(settings);
      await expectRight(cluster, ALL);
    },
  );

  test('on one thread', () => expectRight(oneThread, ALL));
});

test.each(ALL)('%s outlasts a kill, a resize and new settings', async (name) => {
  await spark.configure({ executors: 3, slowdown: [4, 4, 4] });
  await expectRight(cluster, [name], async () => {
    await inLoop();
    await Promise.all([
      spark.cluster.kill((await aliveIds())[0]),
      spark.configure({ executors: 2, slowdown: [1, 3], scheduler: 'round-robin' }),
    ]);
  });
});

describe.each([
  ['client', cluster],
  ['cluster', cluster],
  ['local', cluster],
  ['one thread', oneThread],
])('an endless loop (%s)', (mode, api) => {
  test('lets a table query pass, and Stop ends it', async () => {
    if (api === cluster) await spark.configure({ mode });
    const failure = column(averaging(api, undefined), 'x').catch((error) => error);
    await inLoop(api);
    const counts = await api.spark.range(100_000).selectExpr('id % 4 AS k').groupBy('k').count().collect();
    expect(counts.map(({ count }) => count)).toEqual([25_000, 25_000, 25_000, 25_000]);
    await api.manager.cancel();
    expect((await failure).name).toBe('CancelledError');
    await expectRight(api, ['PageRank']);
  });
});

test('a change of mode ends a loop with a message', async () => {
  const failure = column(averaging(cluster, undefined), 'x').catch((error) => error);
  await inLoop();
  await spark.configure({ mode: 'cluster' });
  expect((await failure).message).toMatch(/the mode was changed/);
});

test('Stop ends a function that never returns', async () => {
  const vertexProgram = (v) => {
    while (v.x >= 10);
    return { x: v.x + 1 };
  };
  const failure = column(averaging(cluster, undefined, { vertexProgram }), 'x').catch((error) => error);
  await inLoop();
  await vi.waitUntil(() => manager.log.jobs.at(-1).iterations.length >= 4, { timeout: 50_000 });
  await manager.cancel();
  expect((await failure).name).toBe('CancelledError');
  await expectRight(cluster, ['PageRank']);
});

test('over a thousand supersteps in a few tasks are each counted, printed and reported once', async () => {
  cluster.printed.length = 0;
  const calls = await runCell(`
    const calls = sc.accumulator(0)
    await Graph.grid({ rows: 1, columns: 1500 })
      .mapVertices(v => ({ isReached: v.id === 0 }))
      .pregel({
        vertexProgram(v) {
          calls.add(1)
          if (v.id % 300 === 0) console.log(v.id)
          return { isReached: true }
        },
        sendMessage: e => { if (e.src.isReached && !e.dst.isReached) e.sendToDst(1) },
        mergeMessages: a => a,
      })
      .vertices.collect()
    calls.value`);
  expect(calls).toBe(1499);
  expect(cluster.printed.join('\n')).toBe('300\n600\n900\n1200');
  const { iterations } = (await spark.jobs()).findLast((job) => job.iterations.length > 0);
  expect(iterations.map(({ iteration }) => iteration)).toEqual(Array.from({ length: 1500 }, (_, i) => i + 1));
});

test("with batches sent ahead, tasks count once and the error is the first partition's", async () => {
  const counting = `
    const seen = sc.accumulator(0)
    await sc.range(0, 3000, 1, 1000).foreach(() => seen.add(1))
    seen.value`;
  expect(await runCell(counting)).toBe(3000);
  for (let bad = 100; bad < 3000; bad += 700) {
    const failing = `await sc.range(0, 3000, 1, 1000).foreach(n => { if (n >= ${bad}) throw new Error('Bad ' + n + '.') })`;
    await expect(runCell(failing)).rejects.toThrow(`Bad ${bad}.`);
  }
});

test.each([
  ['ranks', (graph) => graph.pageRank({ maxIter: 3 }).vertices],
  ['labels', (graph) => graph.connectedComponents().vertices],
  ['degrees', (graph) => graph.degrees],
])('cached %s are found again, and are lost with their executors', async (_, tableOf) => {
  const table = tableOf(graphIn(cluster)).cache();
  const rows = await table.collect();
  await table.collect();
  expect((await spark.jobs()).at(-1).work.skipped).toBeGreaterThan(0);
  for (const id of await aliveIds()) await spark.cluster.kill(id);
  expect((await spark.cluster.memory()).datasets.filter(({ bytes }) => bytes > 0)).toEqual([]);
  expect(await table.collect()).toEqual(rows);
  await table.unpersist();
  expect((await spark.cluster.memory()).datasets.filter(({ cached }) => cached)).toEqual([]);
});
