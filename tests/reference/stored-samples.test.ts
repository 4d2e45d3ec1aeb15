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
