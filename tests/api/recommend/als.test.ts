import { describe, expect, test } from 'vitest';
import {
  dot,
  factorsOf,
  largestDifference,
  mean,
  shifted,
  solve,
  sparkAnswer,
  TEST,
  total,
  TRAIN,
} from '../../support/ratings.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, ALS, notices } = useSpark();
const train = spark.createDataFrame(TRAIN);
const held = spark.createDataFrame(TEST);
const lastJob = async () => (await spark.jobs()).at(-1)!;

test.each(['explicit', 'nonnegative', 'implicit', 'implicit-signed'])("%s ALS has Spark's factors", async (variant) => {
  const answer = sparkAnswer(`als-${variant}`);
  const { ratingOffset, ...params } = answer.params;
  const model = await ALS.fit(spark.createDataFrame(shifted(TRAIN, ratingOffset)), {
    ...params,
    seed: answer.factorsSeed,
  });
  expect(largestDifference(await factorsOf(model.userFactors), answer.userFactors)).toBeLessThan(1e-3);
  expect(largestDifference(await factorsOf(model.itemFactors), answer.itemFactors)).toBeLessThan(1e-3);
});

describe.each(['cholesky', 'cg'] as const)('the %s solver', (solver) => {
  test.each([false, true])('reports a falling loss that is the objective (implicit: %s)', async (implicitPrefs) => {
    const model = await ALS.fit(train, { rank: 5, maxIter: 4, solver, implicitPrefs });
    const { iterations } = await lastJob();
    const [users, items] = [await factorsOf(model.userFactors), await factorsOf(model.itemFactors)];
    const unrated = total(Object.values(users).flatMap((x) => Object.values(items).map((y) => dot(x, y) ** 2)));
    const rated = TRAIN.map(({ user, item, rating }) => {
      const [x, y] = [users[user], items[item]];
      const error = implicitPrefs ? (1 + rating) * (1 - dot(x, y)) ** 2 - dot(x, y) ** 2 : (rating - dot(x, y)) ** 2;
      return error + 0.1 * (dot(x, x) + dot(y, y));
    });
    expect(model.losses.at(-1)).toBeCloseTo(mean(rated) + (implicitPrefs ? unrated / TRAIN.length : 0), 3);
    expect(model.losses).toEqual(model.losses.toSorted((a, b) => b - a));
    expect(iterations.map(({ figures }) => figures.loss)).toEqual(model.losses);
  });
});

test.each([false, true])(
  'conjugate gradient above rank 32 is as good as Cholesky (implicit: %s)',
  async (implicitPrefs) => {
    const rmse = async (solver: 'auto' | 'cholesky') =>
      (await (await ALS.fit(train, { rank: 37, solver, implicitPrefs })).evaluate(held)).rmse;
    const difference = Math.abs((await rmse('auto')) - (await rmse('cholesky')));
    expect(difference).toBeLessThan(0.005);
    expect(difference).toBeGreaterThan(0);
  },
);

test('biases spare the vectors a dimension', async () => {
  const rmse = async (biases: boolean) =>
    (await (await ALS.fit(train, { rank: 4, regParam: 0.03, biases })).evaluate(held)).rmse;
  expect(await rmse(true)).toBeLessThan((await rmse(false)) - 0.01);
});

test('ratings too large for 32-bit floats to solve are solved in doubles', async () => {
  const rows = TRAIN.filter(({ user, item }) => user < 20 && item < 12).map((row) => ({
    ...row,
    rating: row.rating * 1e4,
  }));
  const model = await ALS.fit(spark.createDataFrame(rows), { rank: 8, maxIter: 2 });
  const items = await factorsOf(model.itemFactors);
  const expected = Object.keys(await factorsOf(model.userFactors)).map((user) => {
    const own = rows.filter((row) => row.user === Number(user));
    const column = (k: number) => own.map(({ item }) => items[item][k]);
    const ks = [...Array(8).keys()];
    const matrix = ks.map((i) => ks.map((j) => dot(column(i), column(j)) + (i === j ? 0.1 * own.length : 0)));
    return [
      user,
      solve(
        matrix,
        ks.map((k) => [
          dot(
            column(k),
            own.map((row) => row.rating),
          ),
        ]),
      ).flat(),
    ];
  });
  expect(largestDifference(await factorsOf(model.userFactors), Object.fromEntries(expected))).toBeLessThan(0.2);
});

test('numBlocks sets the tasks of a half-iteration', async () => {
  await ALS.fit(train, { maxIter: 1, numBlocks: 7 });
  const solves = (await lastJob()).stages.filter(({ name }) => name.startsWith('Solve'));
  expect(solves.map(({ name, taskCount }) => [name, taskCount])).toEqual([
    ['Solve items', 7],
    ['Solve users', 7],
  ]);
});

test('blocks that are made in waves are balanced, and hold the right ratings', async () => {
  const rows = Array.from({ length: 9000 }, (_, i) => ({ user: i % 70, item: (i * i) % 6007, rating: 1 + (i % 5) }));
  const model = await ALS.fit(spark.createDataFrame(rows), { rank: 1, maxIter: 10, nonnegative: true, numBlocks: 64 });
  const solves = (await lastJob()).stages.find(({ name }) => name === 'Solve items')!;
  const sizes = solves.tasks.map((task) => task.rows);
  expect([sizes.length, total(sizes)]).toEqual([64, rows.length]);
  expect(Math.max(...sizes)).toBeLessThan((1.2 * rows.length) / 64);
  const [users, items] = [await factorsOf(model.userFactors), await factorsOf(model.itemFactors)];
  for (const item of Object.keys(items).filter((_, i) => i % 40 === 0)) {
    const own = rows.filter((row) => row.item === Number(item));
    const xs = own.map(({ user }) => users[user][0]);
    expect(items[item][0]).toBeCloseTo(
      dot(
        xs,
        own.map(({ rating }) => rating),
      ) /
        (dot(xs, xs) + 0.1 * own.length),
      1,
    );
  }
});

test('a model answers with one task, and is not trained again after unpersist', async () => {
  const model = await ALS.fit(train, { seed: 77 });
  const before = await model.predict(1, 8);
  expect((await lastJob()).stages.flatMap(({ tasks }) => tasks)).toHaveLength(1);
  expect(await model.unpersist().predict(1, 8)).toBe(before);
  expect((await lastJob()).iterations).toEqual([]);
});

describe('columns and ids', () => {
  const options = { rank: 3, maxIter: 2, numBlocks: 1 };

  test('the usual column names are recognised, and others can be named', async () => {
    const expected = await (await ALS.fit(train, options)).predict(1, 8);
    const usual = spark.createDataFrame(
      TRAIN.map((row) => ({ Rating: row.rating, movie_id: row.item, userId: row.user })),
    );
    const odd = spark.createDataFrame(TRAIN.map((row) => ({ who: row.user, what: row.item, much: row.rating })));
    const named = await ALS.fit(odd, { ...options, userCol: 'who', itemCol: 'what', ratingCol: 'much' });
    expect([await (await ALS.fit(usual, options)).predict(1, 8), await named.predict(1, 8)]).toEqual([
      expected,
      expected,
    ]);
    expect((await named.evaluate(odd)).scored).toBe(TRAIN.length);
    await expect(ALS.fit(odd)).rejects.toThrow(/"who", "what", "much".*userCol/);
    await expect(ALS.fit(usual, { itemCol: 'movieid' })).rejects.toThrow('Did you mean "movie_id"?');
  });

  test('text and 64-bit ids come back as they were', async () => {
    const wide = 2n ** 53n;
    const rows = TRAIN.map(({ user, item, rating }) => ({
      user: wide + BigInt(user),
      item: String(item).padStart(4, '0'),
      rating,
    }));
    const [model, plain] = [await ALS.fit(spark.createDataFrame(rows), options), await ALS.fit(train, options)];
    const expected = (await plain.recommend(1, 3)).map(({ item, score }) => ({
      item: String(item).padStart(4, '0'),
      score,
    }));
    expect(await model.recommend(wide + 1n, 3)).toEqual(expected);
    expect(await model.recommend(String(wide + 1n), 3)).toEqual(expected);
    expect((await model.userFactors.take(2)).map(({ id }) => id)).toEqual([wide + 1n, wide + 2n]);
  });

  test('data without ratings is implicit feedback', async () => {
    const pairs = spark.createDataFrame(TRAIN.map(({ user, item }) => ({ user, item })));
    const ones = spark.createDataFrame(TRAIN.map(({ user, item }) => ({ user, item, rating: 1 })));
    expect(await (await ALS.fit(pairs)).recommend(1)).toEqual(
      await (await ALS.fit(ones, { implicitPrefs: true })).recommend(1),
    );
    expect(notices.at(-1)).toMatch(/each row counts as a like/);
    await expect(ALS.fit(pairs, { implicitPrefs: false })).rejects.toThrow(/no rating column/);
  });
});

describe('errors', () => {
  const withRating = (rating: unknown) =>
    spark.createDataFrame(TRAIN.map((row, i) => (i === 7000 ? { ...row, rating } : row)));
  const tiny = spark.createDataFrame(TRAIN.slice(0, 5));

  test.each([
    ['a null rating', () => ALS.fit(withRating(null)), /"rating".*row 7001 of the data has none/],
    ['a NaN rating', () => ALS.fit(withRating(NaN)), /row 7001 of the data has NaN/],
    ['text ratings', () => ALS.fit(spark.createDataFrame([{ user: 1, item: 1, rating: 'good' }])), /type string/],
    ['a singular system', () => ALS.fit(tiny, { regParam: 0 }), /singular.*Raise regParam/],
    ['overflow', () => ALS.fit(withRating(1e38), { rank: 1 }), /diverged in iteration 1/],
    ['overflow in conjugate gradient', () => ALS.fit(withRating(1e38), { rank: 40 }), /diverged|singular/],
    ['a misspelt option', () => ALS.fit(tiny, { regparam: 1 } as never), /Did you mean "regParam"/],
    ['rank 0', () => ALS.fit(tiny, { rank: 0 }), /rank of ALS.fit must be a whole number from 1/],
    ['an array for data', () => ALS.fit(TRAIN as never), /must be a DataFrame/],
  ])('%s', async (_, fit, message) => {
    await expect(fit()).rejects.toThrow(message);
  });
});
