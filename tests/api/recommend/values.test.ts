import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test, vi } from 'vitest';
import type { RealtimeRecommender } from '../../../src/api/recommend/realtime.ts';
import type { FactorModel, RecommenderModel } from '../../../src/api/recommend/model.ts';
import { CancelledError } from '../../../src/engine/core/common/errors.ts';
import { startSpark, useSpark } from '../../support/spark.ts';

const api = useSpark();
const { spark, ALS, Recommender, SVDPlusPlus, session } = api;
const ROWS = Array.from({ length: 90 }, (_, i) => ({
  user: i % 9,
  item: `film ${(i * i + Math.floor(i / 9)) % 23}`,
  rating: 1 + ((i * 7) % 5),
  time: i % 11 === 0 ? null : (i * 37) % 20,
}));
const HELD_OUT = ROWS.slice(0, 18).map((row, i) => ({ ...row, item: `film ${(i * 5) % 23}`, rating: 5 }));
const heldOut = spark.createDataFrame(HELD_OUT);
const SMALL = { rank: 2, maxIter: 2 };

function answersOf(model: RecommenderModel) {
  return Promise.all([
    model.evaluate(heldOut),
    model.recommendForAllUsers(30).collect(),
    (model as FactorModel).itemFactors?.collect(),
  ]);
}

/** The lists after one more event for each user, which depend on the order of their history. */
async function listsOf(live: RealtimeRecommender) {
  const lists: unknown[] = [];
  await spark.readStream
    .replay(spark.createDataFrame(HELD_OUT.slice(0, 9)))
    .recommend(live)
    .foreachBatch(async (batch) => lists.push(...(await batch.collect())))
    .start()
    .awaitTermination();
  expect(lists).toHaveLength(9);
  return lists;
}

test('every kind of model outlives a change to its table, the table, and the cluster', async () => {
  await spark.createDataFrame(ROWS).write.saveAsTable('history');
  const history = spark.table('history');
  const models = [
    await ALS.fit(history, SMALL),
    await SVDPlusPlus.fit(history, SMALL),
    await Recommender.ease(history),
    await Recommender.popularity(history),
    await Recommender.biases(history),
    await Recommender.fit(history),
  ];
  const expected = await Promise.all(models.map(answersOf));
  const lists = models[0].recommendForAllUsers(30);
  await heldOut.write.saveAsTable('history', { mode: 'append' });
  expect(await answersOf(models[0])).toEqual(expected[0]);
  expect(await answersOf(await ALS.fit(history, SMALL))).not.toEqual(expected[0]);
  await spark.storage.drop('history');
  await spark.stop();
  expect(await Promise.all(models.map(answersOf))).toEqual(expected);
  expect(await lists.collect()).toEqual(expected[0][1]);
  await models[0].save('kept');
  expect(await answersOf(await ALS.load('kept'))).toEqual(expected[0]);
});

test('a real-time recommender keeps its history from the start, and a model the order of time', async () => {
  await spark.createDataFrame(ROWS).repartition(3).write.saveAsTable('past');
  const history = spark.table('past');
  const model = await Recommender.ease(history);
  const from = (options: object) => api.RealtimeRecommender.from({ recent: 3, ...options });
  const byTime = await listsOf(from({ model, history }));
  const byRow = await listsOf(from({ model, history, timestampCol: null }));
  expect(byTime).not.toEqual(byRow);
  const unused = from({ model, history });
  await spark.storage.drop('past');
  await spark.cluster.dropKeptResults();
  expect(await listsOf(unused)).toEqual(byTime);
  expect(await listsOf(from({ model, timestampCol: 'time' }))).toEqual(byTime);
  expect(await listsOf(from({ model, timestampCol: null }))).toEqual(byRow);
  await expect(from({ history }).recommend([])).rejects.toThrow(/"past"/);
});

test('a time with an unusual name is read from the training data, unless that has changed', async () => {
  const renamed = spark.createDataFrame(ROWS).withColumnRenamed('time', 'tick').withColumnRenamed('user', 'who');
  await renamed.write.saveAsTable('ticks');
  const history = spark.table('ticks');
  const model = await Recommender.ease(history, { userCol: 'who' });
  const from = (options = {}) => api.RealtimeRecommender.from({ model, recent: 3, timestampCol: 'tick', ...options });
  const expected = await listsOf(from({ history, userCol: 'who' }));
  expect(await listsOf(from({ timestampCol: null }))).not.toEqual(expected);
  const live = from();
  await renamed.write.saveAsTable('ticks', { mode: 'append' });
  expect(await listsOf(live)).toEqual(expected);
  await expect(from().recommend([])).rejects.toThrow('its data has changed since the fit. Fit it again');
});

test('the bias baseline is trained on first use, from what the model keeps', async () => {
  await spark.cluster.dropKeptResults();
  const hasBiases = async () => (await spark.cluster.memory()).datasets.some(({ name }) => name === 'Biases');
  await spark.createDataFrame(ROWS).write.saveAsTable('brief');
  const model = await ALS.fit(spark.table('brief'), SMALL);
  expect(await hasBiases()).toBe(false);
  await spark.storage.drop('brief');
  const { baseline } = await model.evaluate(heldOut);
  expect(await hasBiases()).toBe(true);
  const { rmse } = await (await Recommender.biases(spark.createDataFrame(ROWS))).evaluate(heldOut);
  expect(baseline.rmse).toBe(rmse);
});

test('a model of a source that reads the clock outlives its memory, and a later fit of that source', async () => {
  const data = spark.createDataFrame(ROWS).withColumn('rating', api.F.udf(() => performance.now() % 5, 'double')());
  const model = await ALS.fit(data, SMALL);
  const read = vi.spyOn(session.engine.checkpoints, 'read');
  onTestFinished(() => read.mockRestore());
  const expected = await answersOf(model);
  expect(read).not.toHaveBeenCalled();
  const spawn = vi.spyOn(api.manager.host, 'spawn');
  const losses = {
    unpersist: () => model.unpersist(),
    async eviction() {
      await spark.configure({ memory: '16m' });
      // A cache that nothing refers to may be dropped before it has displaced anything.
      const caches = Array.from({ length: 5 }, (_, start) => spark.range(start, 1e6).cache());
      for (const cache of caches) await cache.agg(api.F.max('id')).collect();
    },
    mode: () => spark.configure({ mode: 'cluster', memory: '256m', executors: 1 }),
    async driver() {
      const [{ value: driver }] = spawn.mock.settledResults;
      driver.terminate();
      await driver.gone;
      await expect.poll(() => api.manager.log.executors.some(({ alive }) => alive)).toBe(false);
    },
  };
  for (const [name, lose] of Object.entries(losses)) {
    read.mockClear();
    await lose();
    expect(await answersOf(model), name).toEqual(expected);
    expect(read, name).toHaveBeenCalled();
  }
  for (const { id, alive } of await spark.cluster.executors()) if (alive) await spark.cluster.kill(id);
  expect(await answersOf(await ALS.fit(data, SMALL))).not.toEqual(expected);
  expect(await answersOf(model)).toEqual(expected);
  read.mockReturnValue(undefined);
  await expect(model.unpersist().recommend(1)).rejects.toThrow('copy of this ALS model. Fit or load it again.');
});

test('a copy that is stopped, or finds no memory, fails the fit and no later one', async () => {
  const { checkpoints } = session.engine;
  const take = checkpoints.take.bind(checkpoints);
  const spy = vi.spyOn(checkpoints, 'take');
  onTestFinished(() => spy.mockRestore());
  const fit = () => Recommender.popularity(heldOut);
  const fitFailingWith = (error: Error) => {
    const fail = () => {
      throw error;
    };
    spy.mockImplementationOnce((name, _checkStopped, runJob) => take(name, fail, runJob));
    return fit();
  };
  await expect(fitFailingWith(new CancelledError())).rejects.toThrow(CancelledError);
  await expect(fitFailingWith(new RangeError('Array buffer allocation failed'))).rejects.toThrow(
    /no memory left to keep this Popularity model, which takes \d/,
  );
  expect(await (await fit()).recommend(0, 1)).toHaveLength(1);
});

test('on one thread, a model with large arrays outlives its file', async () => {
  const alone = startSpark({ oneThread: true });
  onTestFinished(() => alone.stop());
  const lines = Array.from({ length: 40_000 }, (_, i) => `${i},${i % 7},${1 + (i % 5)}`);
  const name = alone.addFile('stars.csv', `user,item,rating\n${lines.join('\n')}`);
  // The users' vectors take 5 MB, so they come back in two parts.
  const model = await alone.ALS.fit(alone.spark.read.csv(name), { rank: 32, maxIter: 1 });
  const expected = [await model.predict(0, 1), await model.predict(39_999, 1)];
  rmSync(join(alone.folder, name));
  await alone.spark.stop();
  expect([await model.predict(0, 1), await model.predict(39_999, 1)]).toEqual(expected);
});

test('memory comes back when no variable holds a model, even while a search goes on', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc') as () => void;
  await spark.cluster.dropKeptResults();
  const kept = async () => (await spark.cluster.memory()).datasets.filter(({ name }) => name === 'EASE model').length;
  const data = spark.createDataFrame(ROWS);
  const fitAndUse = async (regParam: number) => {
    const model = await Recommender.ease(data, { regParam });
    expect(await kept()).toBe(1);
    return (await model.evaluate(heldOut)).ndcg;
  };
  const { trials } = await spark.tune({
    data,
    fractions: [1],
    grid: { regParam: [1, 2] },
    async run(_, { regParam }) {
      const score = await fitAndUse(regParam);
      await expect.poll(() => (collectGarbage(), kept())).toBe(0);
      return score;
    },
  });
  expect(trials.map(({ error }) => error)).toEqual([undefined, undefined]);
});

test("a study and a forecast keep their results, and a full run refuses data that is not the forecast's", async () => {
  await spark.range(500).write.saveAsTable('numbers');
  const data = spark.table('numbers');
  const study = await spark.tune({ data, fractions: [1], grid: { x: [1] }, run: (sample) => sample.count() });
  const forecast = await spark.forecast({ data, fractions: [0.2, 0.5], run: (sample) => sample.count() });
  await spark.range(100).write.saveAsTable('numbers', { mode: 'append' });
  expect(study.best.score).toBe(500);
  await expect(forecast.runFull()).rejects.toThrow('is for 500 rows, but its data now has 600. Forecast again.');
  expect(forecast.actual).toBeUndefined();
  const watching = await spark.forecast({ data, fractions: [0.2, 0.5], run: (sample) => sample.distinct().count() });
  await spark.range(600, 700).write.saveAsTable('numbers', { mode: 'append' });
  expect(await data.distinct().count()).toBe(600);
  expect(watching.actual).toBeUndefined();
});
