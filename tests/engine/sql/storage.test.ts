import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark } = useSpark();

// Each list is in ascending order, and is written as a cast to text writes it.
test.each([
  ['tinyint', ['-128', '0', '127']],
  ['float', ['-1.0E30', '0.1', '1.5', 'NaN']],
  ['decimal(18,2)', ['-9999999999999999.99', '-0.01', '0.00', '19.99', '9999999999999999.98', '9999999999999999.99']],
  [
    'decimal(38,0)',
    [-(10n ** 38n) + 1n, -(2n ** 63n) - 1n, -(2n ** 63n), -1, 0, 2 ** 53, 2n ** 53n + 1n, 2n ** 63n, 2n ** 64n].map(
      String,
    ),
  ],
  ['binary', ['', 'a', 'ab', 'é', '😀']],
  ['timestamp_ntz', ['1969-12-31 23:59:59.5', '2024-02-29 00:00:00', '9999-12-31 00:00:00.000001']],
])('a column of %s is grouped, joined, collected and sorted', async (type, texts) => {
  const rows = [...texts.toReversed(), null, ...texts].map((text) => ({ text }));
  const typed = spark.createDataFrame(rows).repartition(3).selectExpr(`CAST(text AS ${type}) AS v`);
  typed.createOrReplaceTempView('typed');
  expect(await typed.schema()).toEqual([{ name: 'v', type }]);
  const result = await spark
    .sql(
      `SELECT CAST(a.v AS STRING) AS text, count(*) AS n, CAST(collect_set(b.v) AS STRING) AS list
       FROM typed a LEFT JOIN typed b ON a.v = b.v GROUP BY a.v ORDER BY a.v`,
    )
    .collect();
  expect(result).toEqual([
    { text: null, n: 1, list: '[]' },
    ...texts.map((text) => ({ text, n: 4, list: `[${text}]` })),
  ]);
});
