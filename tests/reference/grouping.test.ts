// Aggregates over enough rows to take every path that depends on size, in Kindling and in DuckDB.
import { DuckDBInstance } from '@duckdb/node-api';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSpark, useSpark } from '../support/spark.ts';

const ROWS = 1_100_000;

/** Both engines run it. Each key repeats at its own rate, and the partitions encode `mixed` differently. */
const TABLE = `SELECT id,
    CASE WHEN id % 11 > 0 THEN id * 31 % 97 - 40 END AS few,
    id * 7919 % 50021 AS many,
    CASE WHEN id % 13 > 0 THEN id * 104729 % 1000003 * 2003 - 1000000000 END AS sparse,
    CASE WHEN id > 600000 THEN id % 5003 * 900719925474099 ELSE id % 5003 END AS mixed,
    CASE WHEN id % 17 > 0 THEN concat('é', id * 13 % 20011) END AS word,
    CASE WHEN id % 19 > 0 THEN CAST(id * 37 % 1009 - 500 AS DOUBLE) / 8 END AS eighths,
    id % 1000 * 9007199254 AS large,
    CAST(id % 9973 * 0.01 AS DECIMAL(12, 2)) AS price
  FROM range(${ROWS}) t(id)`;

const CALLS = `count(*), count(eighths), sum(few), sum(eighths), sum(price), avg(few), min(sparse), max(mixed),
  min(eighths), max(eighths), median(eighths), var_pop(few), covar_pop(few, eighths)`;

const QUERIES = [
  `SELECT few, sum(large), length(max(word)), ${CALLS} FROM t GROUP BY few`,
  `SELECT length(word), ${CALLS} FROM t GROUP BY word`,
  `SELECT mixed % 1009, ${CALLS} FROM t GROUP BY mixed`,
  `SELECT sparse, count(*), sum(eighths), max(few), var_pop(eighths) FROM t GROUP BY sparse`,
  'SELECT sparse, count(*), sum(few), max(few) FROM t GROUP BY sparse',
  'SELECT many, eighths, count(*), sum(few) FROM t GROUP BY many, eighths',
  // These keys need more than 64 bits together.
  'SELECT id % 9000 * 200000, count(*) FROM t GROUP BY id % 9000 * 200000, id % 6000 * 300000, id % 4000 * 500000, few',
  'SELECT count(DISTINCT word), count(*), sum(price), min(eighths), var_pop(few) FROM t',
  'SELECT count(DISTINCT word), count(*), sum(price), min(sparse) FROM t',
  'SELECT few, count(DISTINCT sparse), count(word), sum(price), max(mixed) FROM t GROUP BY few',
  'SELECT few, count(DISTINCT sparse), count(word), avg(eighths) FROM t GROUP BY few',
  'SELECT few, avg(DISTINCT eighths), max(large) FROM t GROUP BY few',
  'SELECT few, count(DISTINCT many), count(DISTINCT word) FROM t GROUP BY few',
  'SELECT count(DISTINCT many), count(*), sum(few) FROM t WHERE id < 0',
];

const { spark } = useSpark();
const duckDb = await DuckDBInstance.create(':memory:', { threads: '2', autoinstall_known_extensions: 'false' });
const connection = await duckDb.connect();

beforeAll(async () => {
  spark.sql(TABLE).cache().createOrReplaceTempView('t');
  await connection.run(`CREATE TABLE t AS ${TABLE}`);
});
afterAll(() => duckDb.closeSync());

/** The count and the sum of each column, and the sum of its products with the first, which shows a misplaced value. */
function checksumsOf(query: string, columns: number): string {
  const names = Array.from({ length: columns }, (_, i) => `c${i}`);
  const sums = names.map(
    (name) => `count(${name}) AS n_${name}, sum(abs(${name}::DOUBLE)) AS s_${name},
      sum(abs(${name}::DOUBLE * c0::DOUBLE)) AS p_${name}`,
  );
  return `SELECT count(*) AS n, ${sums.join()} FROM (${query}) answer(${names.join()})`;
}

test.each(QUERIES)('agrees with DuckDB: %s', async (query) => {
  const sql = checksumsOf(query, (await connection.prepare(query)).columnCount);
  const [expected] = (await connection.runAndReadAll(sql)).getRowObjects();
  const found = await spark.sql(sql).first();
  const agrees = (name: string): boolean =>
    expected[name] === null
      ? found[name] === null
      : Math.abs(found[name] - Number(expected[name])) <= 1e-11 * Number(expected[name]);
  expect(Object.keys(expected).filter((name) => !agrees(name))).toEqual([]);
});

test('no bit and no order depends on the executors or the memory budget', async () => {
  const counts = `SELECT many AS k, count(DISTINCT sparse) AS n FROM (${TABLE}) GROUP BY 1`;
  const query = `SELECT k % 1000, sum(sin(k * n)) AS total FROM (${counts}) GROUP BY 1`;
  const small = startSpark({ executors: 1, memory: '96m' });
  try {
    expect(await small.spark.sql(query).collect()).toEqual(await spark.sql(query).collect());
  } finally {
    await small.stop();
  }
});

/** The same steps on a cached result, into which nothing is pushed and from which nothing is pruned. */
async function expectSameWhenCached(query: string, then: string): Promise<void> {
  const answerFrom = (groups: ReturnType<typeof spark.sql>): Promise<unknown[]> => {
    groups.createOrReplaceTempView('answer');
    return spark.sql(then).collect();
  };
  const direct = await answerFrom(spark.sql(query));
  const cached = spark.sql(query).cache();
  expect(await answerFrom(cached)).toEqual(direct);
  cached.unpersist();
}

test.each(['count(DISTINCT sparse)', 'collect_list(few)'])(
  'pruning %s changes neither the order of the groups nor their partitions',
  (call) =>
    expectSameWhenCached(
      `SELECT k, count(*) AS n, ${call} FROM (SELECT many % 1000 AS k, * FROM t UNION ALL SELECT many % 1500, * FROM t) GROUP BY k`,
      'SELECT k, n, spark_partition_id() FROM answer',
    ),
);

test('pruning count(DISTINCT) changes no digit of a sum', () =>
  expectSameWhenCached('SELECT count(DISTINCT sparse), sum(sin(id)) AS total FROM t', 'SELECT total FROM answer'));

test('a filter that is pushed below a grouping of keys that seldom repeat changes no digit of a sum', () =>
  expectSameWhenCached(
    'SELECT k, sum(x) AS total, stddev(x) FROM (SELECT if(id % 1000 = 0, 0, id) AS k, sin(id) AS x FROM t) GROUP BY k',
    'SELECT * FROM answer WHERE k = 0',
  ));
