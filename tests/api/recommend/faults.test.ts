import { expect, test } from 'vitest';
import { untilRound } from '../../support/mid-run.ts';
import { TRAIN } from '../../support/ratings.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, ALS, Recommender, SVDPlusPlus, session, manager } = useSpark();
const train = spark.createDataFrame(TRAIN);
const lastJob = async () => (await spark.jobs()).at(-1)!;

test.each([
  ['ALS by conjugate gradient', () => ALS.fit(train, { rank: 40, maxIter: 40, implicitPrefs: true })],
  ['SVD++', () => SVDPlusPlus.fit(train, { maxIter: 100 })],
])('%s gives the same bits when an executor is killed in mid-training', async (_, fit) => {
  const expected = await (await fit()).userFactors.collect();
  await spark.cluster.dropKeptResults();
  const training = fit();
  const { stages } = await untilRound(manager, 2);
  await manager.kill(stages.find(({ name }) => name === 'Group ratings by user')!.tasks[0].executor);
  const model = await training;
  const job = await lastJob();
  const rebuilt = job.stages.filter(({ name }) => name === 'Group ratings by user').at(-1)!;
  expect(rebuilt.start).toBeGreaterThan(job.iterations[1].time);
  expect(job.iterations).toHaveLength(model.losses.length);
  expect(await model.userFactors.collect()).toEqual(expected);
});

/** Without the models of earlier fits, which go whenever the garbage collector finds them. */
const keptDatasets = async () => (await spark.cluster.memory()).datasets.filter(({ name }) => !name.endsWith(' model'));

test('a stopped training ends, and frees its buffers', async () => {
  await ALS.fit(train);
  const before = await keptDatasets();
  const training = ALS.fit(train, { maxIter: 1e6 });
  await untilRound(manager, 2);
  await Promise.all([session.engine.driver.cancel(), expect(training).rejects.toThrow('Stopped')]);
  const after = await keptDatasets();
  expect(after).toEqual(expect.arrayContaining(before));
  expect(after).toHaveLength(before.length);
});

test('EASE refuses at once what cannot fit, and says what can', async () => {
  await spark.configure({ memory: '16m' });
  const wide = spark.createDataFrame(Array.from({ length: 3000 }, (_, item) => ({ user: item % 50, item })));
  await expect(Recommender.ease(wide)).rejects.toThrow(/EASE over 3000 items needs .* maxItems: 1088/);
  const model = await Recommender.ease(wide, { maxItems: 'memory' });
  expect(await model.similarItems(1, Infinity)).toHaveLength(1087);
});
