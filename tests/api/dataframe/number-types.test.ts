import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, F, Graph, ALS, Recommender, RealtimeRecommender } = useSpark();

const plain = spark.createDataFrame(
  Array.from({ length: 24 }, (_, i) => ({ user: i % 4, item: 10 + (i % 6), rating: 0.5 + (i % 7) / 2, time: 100 - i })),
);
const typed = plain.selectExpr(
  'CAST(user AS TINYINT) user',
  'CAST(item AS DECIMAL(22, 2)) item',
  'CAST(rating AS DECIMAL(3, 2)) rating',
  'CAST(time AS INT) time',
);

test('a decimal reaches JavaScript as a number, or as a bigint where it is whole and too large for one', async () => {
  const decimals = spark.sql('SELECT 19.99 a, 9007199254740993.00 b, 9007199254740993.5 c, array(0.10) d, 1.5F e');
  const expected = [{ a: 19.99, b: 9007199254740993n, c: 9007199254740994, d: [0.1], e: 1.5 }];
  expect(await decimals.collect()).toEqual(expected);
  expect(await decimals.rdd.collect()).toEqual(expected);
});

test('a function takes and gives decimals and narrow integers', async () => {
  const third = F.udf((price, count) => (price * count) / 3, 'decimal(5,2)');
  const result = spark.sql('SELECT 2.50 price, 2Y count').select(third('price', 'count').cast('string').as('x'));
  expect(await result.collect()).toEqual([{ x: '1.67' }]);
  expect(() => spark.createDataFrame([[128]], 'n TINYINT')).toThrow('A column of type tinyint cannot hold 128');
});

test('arithmetic on a whole number from JavaScript has 64 bits', async () => {
  const days = spark.sql("SELECT datediff('2024-03-01', '2024-01-01') days");
  expect(await days.select(F.col('days').multiply(86_400_000).as('ms')).collect()).toEqual([{ ms: 5_184_000_000 }]);
});

test('a graph takes any numbers as ids, weights and attributes', async () => {
  const ranks = (ratings) =>
    Graph.fromEdges(ratings.toDF('src', 'dst', 'weight', 'time'))
      .joinVertices(ratings.selectExpr('item AS id', 'array(item * 0.5) AS half').distinct())
      .pageRank({ weight: 'weight' })
      .vertices.collect();
  const expected = await ranks(plain);
  expect(expected.at(-1)).toMatchObject({ id: 15, half: [7.5] });
  expect(await ranks(typed)).toEqual(expected);
});

test('a recommender takes any numbers as ids, ratings and times, and hands their types back', async () => {
  const predictions = async (ratings) => {
    const [train, held] = Recommender.splitByUser(ratings, { latest: true });
    const model = await ALS.fit(train, { rank: 2, maxIter: 2, seed: 1 });
    expect((await model.transform(held).schema()).slice(0, 4)).toEqual(await ratings.schema());
    return [await model.transform(held).collect(), (await model.evaluate(held)).rmse];
  };
  expect(await predictions(typed)).toEqual(await predictions(plain));
});

test('similarities may be written as literals', async () => {
  const recommend = (query) =>
    RealtimeRecommender.from({ similarities: spark.sql(query) }).recommend([{ item: 1, rating: 4 }]);
  const expected = await recommend('SELECT 1L item, 2L other, 0.9D similarity');
  expect(expected).toMatchObject([{ item: 2 }]);
  expect(await recommend('SELECT 1 item, 2 other, 0.9 similarity')).toEqual(expected);
});

test.each(['csv', 'json', 'parquet'])('a %s file keeps the values of the narrow types and decimals', async (format) => {
  await typed.write[format](`typed.${format}`);
  expect(await spark.read[format](`typed.${format}`).collect()).toEqual(await plain.collect());
});

test('appended numbers take the types of the saved table, but never lose a fraction to an integer column', async () => {
  await spark.sql('SELECT 1L n, 0.5D x, 1.25 d').write.saveAsTable('numbers');
  const append = (query) => spark.sql(query).write.mode('append').saveAsTable('numbers');
  await append('SELECT 2 n, 1.5 x, 3 d');
  await expect(append('SELECT 2.5 n, 1.5 x, 1.25 d')).rejects.toThrow('cannot be appended');
  expect(await spark.table('numbers').collect()).toEqual([
    { n: 1, x: 0.5, d: 1.25 },
    { n: 2, x: 1.5, d: 3 },
  ]);
});
