// Joins, windows and sorts over enough rows to take every path of their kernels, against DuckDB.
import { DuckDBInstance } from '@duckdb/node-api';
import { beforeAll, expect, test } from 'vitest';
import { useSpark } from '../support/spark.ts';

const { spark } = useSpark();
const duckDb = await (await DuckDBInstance.create(':memory:', { threads: '1' })).connect();

/** Only the later rows of `wide` pass 32 and then 53 bits, so that partitions encode it differently. */
const columns = (seed: number, keys: number) => {
  const draw = (salt: number, size: number) =>
    `((id * ${7919 + 2 * salt} + ${seed}) * (id + ${salt}) % 1000003 % ${size})`;
  const orNull = (salt: number, value: string) => `CASE WHEN ${draw(salt, 17)} > 0 THEN ${value} END`;
  const key = draw(1, keys);
  return `id, ${draw(2, 3)} AS few, ${orNull(3, `${key} - 20`)} AS dense, ${orNull(4, `${key} * 104729`)} AS sparse,
    ${key} * CASE WHEN id < 700 OR id % 2 = 0 THEN 1 WHEN id < 9000 THEN 4294967296 ELSE 9007199254741 END AS wide,
    ${orNull(5, `CAST(CASE ${draw(6, 40)} WHEN 0 THEN 'NaN' WHEN 1 THEN '-0.0' WHEN 2 THEN '0' WHEN 3 THEN '-Infinity' ELSE concat(${key} - 99, '.25') END AS DOUBLE)`)} AS real,
    ${orNull(7, `concat(repeat('é', CAST(${key} % 5 AS INT)), ${key})`)} AS word,
    concat('name ', id * ${seed} % 1000003) AS name, id * ${seed} % 1000003 AS own,
    ${orNull(8, `CAST(${draw(9, 2001)} - 1000 AS DOUBLE) / 8`)} AS amount, CAST(${key} AS DECIMAL(30, 2)) AS money`;
};

const TABLES = {
  a: [columns(3, 3000), 20_000],
  b: [columns(5, 2000), 1500],
  large: [
    `id, id * 3 AS k, concat('a', id * 3) AS name, CASE WHEN id % 9 > 0 THEN concat('w', id % 999) END AS word`,
    1_100_000,
  ],
  larger: [
    `id, id * 2 AS k, concat('a', id * 2) AS name, CASE WHEN id % 7 > 0 THEN concat('v', id) END AS word`,
    1_200_000,
  ],
} as const;

beforeAll(async () => {
  for (const [name, [list, rows]] of Object.entries(TABLES)) {
    spark.sql(`SELECT ${list} FROM range(${rows})`).cache().createOrReplaceTempView(name);
    await duckDb.run(`CREATE TABLE ${name} AS SELECT ${list} FROM range(${rows}) t(id)`);
  }
});

const asText = (row: unknown[]) => row.map(String).join();

async function expectSameRows(sql: string) {
  const ours = (await spark.sql(sql).collect()).map((row) => asText(Object.values(row)));
  const theirs = (await duckDb.runAndReadAll(sql)).getRows().map(asText);
  expect(ours.length).toBe(theirs.length);
  const first = Math.max(
    0,
    ours.findIndex((row, i) => row !== theirs[i]),
  );
  expect(ours.slice(first, first + 5)).toEqual(theirs.slice(first, first + 5));
  expect(ours.length).toBeGreaterThan(0);
}

const equal = (...keys: string[]) => keys.map((key) => `a.${key} = b.${key}`).join(' AND ');

test.each([
  ...['dense', 'sparse', 'wide', 'real', 'word', 'name', 'own', 'money'].map((key) => equal(key)),
  equal('dense', 'few'),
  equal('wide', 'word', 'few'),
  equal('few', 'real', 'money', 'sparse'),
  'a.wide = b.id',
  'a.id = b.wide',
  'a.word IS NOT DISTINCT FROM b.word AND a.few = b.few',
  'a.dense IS NOT DISTINCT FROM b.id',
  'a.own = b.own AND a.amount < b.amount',
  'a.dense = b.dense AND a.amount < b.amount',
])('every kind of join on %s', async (condition) => {
  const pairs = 'count(*) AS n, sum(coalesce(a.id, -1) * coalesce(b.id, -7)) AS ids, count(b.word) AS words';
  for (const type of ['INNER', 'LEFT', 'RIGHT', 'FULL'])
    await expectSameRows(`SELECT ${pairs} FROM a ${type} JOIN b ON ${condition}`);
  for (const test of ['EXISTS', 'NOT EXISTS'])
    await expectSameRows(
      `SELECT count(*) AS n, sum(id) AS ids FROM a WHERE ${test} (SELECT 1 FROM b WHERE ${condition})`,
    );
});

test.each(['k', 'name'])('texts stay with their rows through a shuffled join on %s', async (key) => {
  await expectSameRows(`SELECT a.word, count(*) AS n, sum(a.id + b.id) AS ids, min(a.name) AS least, max(b.name) AS most,
    count(b.word) AS words, min(b.word) AS word2 FROM large a JOIN larger b USING (${key}) GROUP BY 1 ORDER BY 1 NULLS FIRST`);
});

const ORDERS = [
  'real DESC NULLS LAST',
  'word NULLS FIRST, wide DESC',
  'few, name DESC',
  'sparse NULLS LAST, money DESC',
  'few DESC, amount NULLS FIRST',
];

test.each(ORDERS)('a sort by %s', (order) => expectSameRows(`SELECT id FROM a ORDER BY ${order}, id`));

test.each(ORDERS)('the first rows of each group by %s', async (order) => {
  for (const [keys, ranking, limit] of [
    ['PARTITION BY few', `row_number()`, '<= 20'],
    ['PARTITION BY id % 100, few', 'rank()', '< 4'],
    ['PARTITION BY substr(word, 1, 3)', 'dense_rank()', '= 2'],
    ['', 'rank()', '<= 1'],
  ]) {
    const window = `${keys} ORDER BY ${order}${ranking === 'row_number()' ? ', id' : ''}`;
    const sql = `SELECT id, r FROM (SELECT id, ${ranking} OVER (${window}) AS r FROM a) t WHERE r ${limit} ORDER BY id`;
    expect(await spark.sql(sql).explain()).toContain('WindowGroupLimit');
    await expectSameRows(sql);
  }
});

test('a limit on the rank leaves other functions of the window all their rows', () =>
  expectSameRows(`SELECT id, n FROM (SELECT id, rank() OVER w AS r, lead(id, 50) OVER w AS n FROM a
    WINDOW w AS (PARTITION BY few ORDER BY own)) t WHERE r <= 2 ORDER BY id`));

test.each([
  'UNBOUNDED PRECEDING AND CURRENT ROW',
  '3 PRECEDING AND 1 PRECEDING',
  '70 PRECEDING AND 5 FOLLOWING',
  '2 FOLLOWING AND UNBOUNDED FOLLOWING',
])('aggregates over the rows between %s', (frame) => {
  const calls = [
    'sum(amount)',
    'sum(sparse)',
    'count(word)',
    'count(*)',
    'min(word)',
    'max(sparse)',
    'nth_value(word, 2)',
  ];
  return expectSameRows(`SELECT ${calls.map((call, i) => `${call} OVER w AS c${i}`).join()} FROM a
    WINDOW w AS (PARTITION BY id % 50 ORDER BY own ROWS BETWEEN ${frame}) ORDER BY id`);
});

test('rankings and other rows', () => {
  const calls = ['rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()'].map((call) => `${call} OVER tied`);
  const others = ['ntile(7)', 'lag(word)', "lead(name, 3, 'none')", 'lag(sparse, 2, id)'].map(
    (call) => `${call} OVER w`,
  );
  return expectSameRows(`SELECT ${[...calls, ...others].map((call, i) => `${call} AS c${i}`).join()} FROM a
    WINDOW tied AS (PARTITION BY few ORDER BY real NULLS FIRST), w AS (PARTITION BY word ORDER BY own) ORDER BY id`);
});
