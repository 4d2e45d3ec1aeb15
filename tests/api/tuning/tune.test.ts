import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { DataFrame } from '../../../src/api/dataframe/dataframe.ts';
import { toOutput } from '../../../src/api/outputs/output.ts';
import { knownWorkOf } from '../../../src/algorithms/tuning/known-work.ts';
import type { JobCost } from '../../../src/api/session/session.ts';
import { recordingJobs, shapeOf } from '../../../src/api/tuning/metering.ts';
import { useSpark } from '../../support/spark.ts';

const api = useSpark();
const { spark } = api;
const ratings = spark.range(6000).selectExpr('id DIV 6 AS user', 'id % 41 AS item', '1 + id % 5 AS rating');

test('halves a grid over growing samples of whole users, and goes on after a failure', async () => {
  const sizes = new Map<DataFrame, number>();
  const study = await spark.tune({
    data: ratings,
    fractions: [0.1, 0.25, 1],
    grid: { x: [0, 1, 2, 3, 4], y: [0, 1] },
    async run(sample, { x, y }) {
      if (!sizes.has(sample)) sizes.set(sample, await sample.count());
      if (x === 4) throw new Error('Too large');
      if (x === 2 && y === 1 && sample === ratings) return NaN;
      return (x - 2.1) ** 2 + y / 10;
    },
  });
  expect([...sizes.values()]).toEqual([expect.closeTo(600, -2.5), expect.closeTo(1500, -2.7), 6000]);
  expect([...sizes.values()].map((rows) => rows % 6)).toEqual([0, 0, 0]);
  const tried = (size: number) =>
    study.trials.filter(({ fraction }) => fraction === size).map(({ params }) => `${params.x}${params.y}`);
  expect(tried(0.1)).toHaveLength(10);
  expect(tried(0.25)).toEqual(['20', '21', '30']);
  // The third takes the place of the one that failed.
  expect(tried(1)).toEqual(['20', '21', '30']);
  expect(study.trials.flatMap(({ error }) => error ?? [])).toEqual([
    'Too large',
    'Too large',
    expect.stringMatching(/finite number/),
  ]);
  expect(study).toMatchObject({ best: { params: { x: 2, y: 0 }, score: expect.closeTo(0.01) }, holds: true });
});

test('tells when the winner does not hold, and gives every trial the same seeds', async () => {
  const splits = new Set<number>();
  const study = await spark.tune({
    data: ratings,
    fractions: [0.1, 1],
    goal: 'max',
    grid: { sign: [1, -1] },
    async run(sample, { sign }) {
      const rows = await sample.randomSplit([1, 1])[0].count();
      splits.add(rows);
      return sign * (1000 - rows);
    },
  });
  expect(study).toMatchObject({ best: { params: { sign: -1 } }, holds: false });
  expect(splits.size).toBe(2);
});

test('a random search draws distinct candidates within their ranges, by its seed', async () => {
  const search = async (seed: number) => {
    const random = {
      rank: { min: 2, max: 4, integer: true },
      rate: { min: 1e-4, max: 1, log: true },
      kind: ['a', 'b'],
    };
    const { trials } = await spark.tune({ data: ratings, fractions: [1], random, trials: 40, seed, run: () => 1 });
    return trials.map(({ params }) => params as { rank: number; rate: number; kind: string });
  };
  const drawn = await search(1);
  expect(new Set(drawn.map((params) => JSON.stringify(params))).size).toBe(40);
  expect(new Set(drawn.map(({ rank }) => rank))).toEqual(new Set([2, 3, 4]));
  expect(drawn.filter(({ rate }) => rate >= 1e-4 && rate < 0.01).length).toBeCloseTo(20, -1.3);
  expect(await search(1)).toEqual(drawn);
  expect(await search(2)).not.toEqual(drawn);
});

test.each([
  ['rmse', 1, 'lowest RMSE'],
  ['mae', 1, 'lowest MAE'],
  ['ndcg', 3, 'highest NDCG'],
  ['precision', 3, 'highest precision'],
  ['recall', 3, 'highest recall'],
  ['map', 3, 'highest MAP'],
  ['coverage', 3, 'highest coverage'],
] as const)('the metric %s has its own direction, which the study shows', async (metric, x, words) => {
  const others = { rmse: 0, mae: 0, ndcg: 0, precision: 0, recall: 0, map: 0, coverage: 0 };
  const study = await spark.tune({
    data: ratings,
    fractions: [1],
    grid: { x: [2, 1, 3] },
    metric,
    run: (_, params) => ({ ...others, [metric]: params.x / 10 }),
  });
  expect(study.best).toEqual({ params: { x }, score: x / 10 });
  expect(study[toOutput]()).toHaveProperty('facts.2', { name: 'Goal', value: `The ${words} wins` });
});

test('an evaluation needs a metric, and a metric an evaluation', async () => {
  const evaluation = await (await api.ALS.fit(ratings, { rank: 2, maxIter: 1 })).evaluate(ratings);
  const run = vi.fn(() => evaluation);
  const search = (options: object) =>
    spark.tune({ data: ratings, fractions: [1], grid: { x: [1, 2] }, run, ...options });
  await expect(search({ metric: 'ndgc' })).rejects.toThrow(/no measure: "ndgc". Did you mean "ndcg"/);
  await expect(search({ metric: 'ndcg', goal: 'min' })).rejects.toThrow(/the highest NDCG is the best. Leave goal out/);
  await expect(search({ metric: 'ndcg', run: () => 0.5 })).rejects.toThrow(/gave 0.5, which has no measure "ndcg"/);
  await expect(search({})).rejects.toThrow(/^The function run .* gave an evaluation.* metric: "rmse", /);
  expect(run).toHaveBeenCalledTimes(1);
  expect((await search({ metric: 'ndcg', goal: 'max' })).best.score).toBe(evaluation.ndcg);
  expect((await search({ run: () => 1 }))[toOutput]()).toHaveProperty('facts.2.value', 'The lowest score wins');
});

test('says what is wrong with a search', async () => {
  const search = (options: object) => spark.tune({ data: ratings, grid: { x: [1] }, run: () => 1, ...options });
  await expect(search({ grid: undefined })).rejects.toThrow(/one of the options grid and random/);
  await expect(search({ grid: { x: [] } })).rejects.toThrow(/"x" in the grid/);
  await expect(search({ fractions: [0.5, 0.1] })).rejects.toThrow(/growing fractions/);
  await expect(search({ gaol: 'max' })).rejects.toThrow(/Did you mean "goal"/);
  await expect(search({ run: () => {} })).rejects.toThrow(/Every trial.*With x 1: The score.*undefined/);
});

test('a forecast runs afresh on real sizes, writes apart, and learns its error from a full run', async () => {
  const graph = api.Graph.rmat({ scale: 10, seed: 1 });
  const job = (g: typeof graph) => g.pageRank({ maxIter: 3 }).vertices.write.csv('ranks.csv');
  const before = (await spark.jobs()).at(-1)!.id;
  const forecast = await spark.forecast({ data: graph, fractions: [0.05, 0.1], run: job });
  const writes = (await spark.jobs()).filter(({ id, name }) => id > before && name.includes('csv'));
  expect(writes.length).toBeGreaterThan(2);
  expect(writes.map(({ iterations }) => iterations.length)).toEqual(writes.map(() => 3));
  expect(forecast.runs).toMatchObject([
    { vertices: 51 },
    { vertices: 102 },
    { rows: expect.closeTo(819, -2) },
    { rows: expect.closeTo(1638, -2.3) },
  ]);
  expect(forecast).toMatchObject({ fits: true, actual: undefined, loadSeconds: expect.any(Number) });
  expect(existsSync(join(api.folder, 'ranks.csv'))).toBe(false);

  await graph.pageRank({ maxIter: 2 }).vertices.write.csv('other.csv');
  expect(forecast.actual).toBeUndefined();
  await job(graph);
  expect(forecast.error!.bytes).toBeCloseTo(forecast.bytes.estimate / forecast.actual!.bytes - 1);
  expect(api.notices.at(-1)).toMatch(/^This full run took .* the forecast was \d+% too/);
  await expect(spark.forecast({ data: graph, run: (g) => g.pageRank() })).rejects.toThrow(/ended no job/);
});

test('a forecast adds up the real stages of its own jobs', async () => {
  await api.ALS.fit(ratings, { maxIter: 3, numBlocks: 5 });
  const { id, stages } = (await spark.jobs()).at(-1)!;
  await ratings.count();
  const tasks = stages.filter(({ name }) => name === 'Solve users').flatMap((stage) => stage.tasks);
  const busyMs = tasks.reduce((total, { start, end }) => total + end! - start, 0);
  const totals = await api.session.engine.manager.stageTotals([id]);
  const solves = totals.find(({ kind }) => kind === 'ALS: Solve users')!;
  expect(solves).toMatchObject({ stages: 3, tasks: 15, busyMs: expect.closeTo(busyMs, 1) });
  expect([solves.packedMs < solves.busyMs, solves.packedMs >= solves.busyMs / 3]).toEqual([true, true]);
});

test('the stages whose work a forecast knows are those that really run', async () => {
  const jobs: JobCost[] = [];
  await recordingJobs(api.session, jobs, async () => {
    await api.Recommender.ease(ratings, { maxItems: 20 });
    await api.Graph.rmat({ scale: 5, seed: 1 }).betweenness().vertices.count();
  });
  const known = knownWorkOf(
    jobs.map(({ action }) => action),
    { rows: 1, vertices: 1, items: 1 },
  );
  const totals = await api.session.engine.manager.stageTotals(jobs.map(({ id }) => id));
  expect(known.stages.size).toBe(6);
  expect(totals.map(({ kind }) => kind)).toEqual(expect.arrayContaining([...known.stages.keys()]));
});

test('a forecast counts the items of ratings, whatever their ids', async () => {
  const views = spark.range(900).selectExpr('id % 90 AS userId', 'nullif(id % 7, 0) AS `Movie Id`', '1 AS rating');
  expect([await shapeOf(views), await shapeOf(spark.range(9))]).toEqual([{ items: 7 }, { items: undefined }]);
});

test("a forecast sums the squares of a graph's degrees", async () => {
  const star = api.Graph.fromEdges(spark.range(1, 6).selectExpr('0 AS src', 'id AS dst'));
  expect(await shapeOf(star)).toEqual({ pairs: 5 * 5 + 5 });
});

test('a full run whose answer was kept is run again, and a job over the budget is said not to fit', async () => {
  const graph = api.Graph.rmat({ scale: 9, seed: 2 });
  const run = (g: typeof graph) => g.pageRank({ maxIter: 6 }).vertices.count();
  await run(graph);
  const again = await spark.forecast({ data: graph, method: 'vertex', fractions: [0.2, 0.4], run });
  expect((await again.runFull()).loadSeconds).toBeUndefined();
  expect((await spark.jobs()).at(-1)!.iterations).toHaveLength(6);

  const { memory } = await spark.configure();
  await spark.configure({ memory: 2 ** 26 });
  onTestFinished(() => spark.configure({ memory }).then(() => {}));
  // All 8,000 rows would pair into 64 million.
  const pairs = (rows: DataFrame) => rows.crossJoin(rows.toDF('other')).cache().count();
  const forecast = await spark.forecast({ data: spark.range(8000), fractions: [0.02, 0.04], run: pairs });
  expect(forecast.fits).toBe(false);
});
