import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { useNotebook } from '../support/notebook.ts';
import {
  addRatings,
  expectFullIsFull,
  expectSampleIsKnown,
  expectWholeIsNoSample,
  ROUTES,
  runAt,
} from '../support/stored-samples.ts';

const notebook = useNotebook();
addRatings(notebook);
const TENTH = { fraction: 0.1, source: 'ratings.csv' };

test.each(Object.keys(ROUTES))('%s keeps the fraction of what was written', async (route) => {
  await expectSampleIsKnown(notebook, route);
  await expectFullIsFull(notebook, route);
  await expectWholeIsNoSample(notebook, route);
});

test('a sample of another source or fraction is never joined with the dial’s', async () => {
  const count = (name: string) => `return { rows: await spark.read.csv('${name}').join(ratings, 'user').count() }`;
  await runAt(notebook, 0.1, `await spark.read.csv('few.csv').write.csv('part.csv'); return {}`, 'few.csv');
  await expect(runAt(notebook, 0.1, count('part.csv'), 'ratings.csv')).rejects.toThrow(
    /exists only as .* sample of few.csv/,
  );
  expect((await runAt(notebook, 0.1, count('part.csv'))).mark).toMatchObject({ source: 'few.csv' });
  await expect(runAt(notebook, 0.2, count('part.sample-10pct.csv'))).rejects.toThrow(/shrink twice/);
  const replaced = await runAt(
    notebook,
    0.1,
    `await ratings.write.csv('part.csv'); return tune(spark.read.csv('part.csv'))`,
  );
  expect(replaced.sample).toEqual(TENTH);
});

test('a search says so when it reads the sample beside its own data', async () => {
  const study = await runAt(
    notebook,
    0.1,
    `return tune(spark.read.csv('few.csv'), (few) => few.join(ratings, 'user').count())`,
  );
  expect(study.sample).toEqual(TENTH);
});

test('a model keeps the sample that it was fitted on', async () => {
  const found = await runAt(
    notebook,
    0.1,
    `const model = await ALS.fit(ratings, { rank: 2, maxIter: 1 }), users = new Set([await model.userFactors.count()])
     const guess = await forecast(ratings, async (data) => users.add(await model.userFactors.count()) && data.count())
     return { sizes: users.size, study: await tune(model.userFactors), full: await guess.runFull().catch((error) => error.message) }`,
  );
  expect(found).toMatchObject({ sizes: 1, study: { sample: TENTH }, full: expect.stringMatching(/cannot run on all/) });
});

test('a model that outlives its trial is marked where it is used', async () => {
  const { mark } = await runAt(
    notebook,
    1,
    `const models = []
     await tune(ratings, async (data) => models.push(await ALS.fit(data, { rank: 2, maxIter: 1 })))
     return { users: await models[0].userFactors.count() }`,
  );
  expect(mark).toMatchObject(TENTH);
});

test('a name without a record is believed, and what is written from it at full size is a sample too', async () => {
  notebook.addFile('old.sample-20pct.csv', 'id\n1\n2\n3');
  const found = await runAt(
    notebook,
    1,
    `await spark.read.csv('old.sample-20pct.csv').write.json('copy.json'); return tune(spark.read.json('copy.json'))`,
  );
  expect(found).toMatchObject({ sample: { fraction: 0.2 }, mark: { fraction: 0.2 } });
  expect(found.rounds.at(-1)).toEqual([0.2, 3]);
  expect(['copy.json', 'copy.sample-20pct.json'].map((name) => existsSync(join(notebook.folder, name)))).toEqual([
    false,
    true,
  ]);
});

test('the default samples of a forecast grow when its data is a sample itself', async () => {
  const { fractions } = await runAt(
    notebook,
    0.1,
    `await ratings.write.parquet('tenth.parquet')
     const { runs } = await spark.forecast({ data: spark.read.parquet('tenth.parquet'), run: (data) => data.count() })
     return { fractions: runs.map(({ fraction }) => fraction) }`,
  );
  expect(fractions).toEqual([0.01, 0.025, 0.05]);
});

test('when a later cell computes the name of a larger source, nothing is left of the first sample', async () => {
  const { runner } = notebook;
  runner.turnDial({ fraction: 0.2 });
  const results = await notebook.run(
    `const few = spark.read.csv('few.csv')
     globalThis.rows ??= await few.count()
     await few.write.csv('again.csv')
     await few.write.saveAsTable('again', { mode: 'append' })
     await spark.db.collection('runs').insertOne({ _id: 1 })`,
    `const ratings = spark.read.csv(['ratings', 'csv'].join('.'))
     console.log(rows, await spark.read.csv('again.csv').count(), await spark.table('again').count(), await ratings.count() < 2000)`,
  );
  expect(results[1].text).toContain('200 200 200 true');
  expect(results.map(({ stale }) => stale)).toEqual([false, false]);
  expect(results.map(({ outputs }) => outputs.some(({ kind }) => kind === 'sample'))).toEqual([false, true]);
  expect(runner.message).toMatch(/is "ratings.csv", and not "few.csv"/);
  await runner.run(notebook.insert('await ALS.fit(ratings, { rank: 2, maxIter: 1 })'));
  expect(notebook.result(results[1].id).stale).toBe(false);
});
