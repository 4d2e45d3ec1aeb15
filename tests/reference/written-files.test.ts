// pyarrow, pandas, DuckDB and Spark read what Kindling writes.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { DuckDBInstance } from '@duckdb/node-api';
import { beforeAll, describe, expect, test } from 'vitest';
import { sparkPython } from '../support/real-spark.ts';
import { useSpark } from '../support/spark.ts';
import { TYPED_COLUMNS, TYPED_ROWS } from '../support/typed-rows.ts';

const { spark, folder } = useSpark();
const FORMATS = ['csv', 'json', 'parquet'];
const MIXED = [
  { s: '1,234', n: 1 },
  { s: null, n: null },
];

const PLAIN = [
  { s: 'a "b", c\nd', n: 1, x: 1.5, b: true },
  { s: null, n: null, x: null, b: null },
  { s: 'Zoë \\', n: -(2 ** 40), x: 2, b: false },
];
const CITIES = ['../x', 'New York', 'Paris', 'paris', 'a=b%20', 'NULL', 'Zoë', null];
const BY_CITY = CITIES.map((city, n) => ({ n, year: 2020 + (n % 2), city }));
const NESTED = [
  { n: 0, lists: [[1, null], [], null, [2]], items: [{ s: 'a', flags: [true] }, null], at: { x: 0.5, tags: [] } },
  { n: 1, lists: null, items: [], at: null },
  { n: 2, lists: [], items: [{ s: null, flags: null }], at: { x: null, tags: ['b', null] } },
];
const LARGE = `SELECT id, id % 7 - 3 AS few, id * -30000000000000 AS huge, IF(id % 3 = 0, NULL, id / 4) AS x, id % 5 = 0 AS b,
  concat('k', id % 300) AS label, IF(id % 11 = 0, NULL, concat('u', id)) AS unique_text, sequence(0, id % 3) AS list FROM range(0, 300000, 1, 2)`;

const byNumber = (rows) => rows.toSorted((a, b) => a.n - b.n);

async function duck(sql: string) {
  const connection = await (await DuckDBInstance.create()).connect();
  const result = await connection.runAndReadAll(sql.replaceAll('@', `${folder}/`));
  const rows = JSON.stringify(result.getRowObjectsJS(), (_, value) =>
    typeof value === 'bigint' ? Number(value) : value,
  );
  return { types: result.columnTypes().map(String), rows: JSON.parse(rows) };
}

beforeAll(async () => {
  for (const format of FORMATS) {
    const name = format === 'parquet' ? 'plain.parquet' : `plain.${format}.gz`;
    await spark.createDataFrame(PLAIN.slice(0, 2)).write[format](name);
    await spark.createDataFrame(PLAIN.slice(2)).write.mode('append')[format](name);
    for (const rows of [BY_CITY.slice(0, 3), BY_CITY.slice(3)])
      await spark.createDataFrame(rows).write.mode('append').partitionBy('year', 'city')[format](format);
  }
  await spark.createDataFrame([{ n: 1 }, { n: null }, { n: 2 }]).write.csv('number.csv');
  await spark.createDataFrame([{ s: 'a' }, { s: null }, { s: 'b' }]).write.csv('text.csv');
  await spark
    .createDataFrame([
      { s: 'a', t: 'b' },
      { s: null, t: null },
    ])
    .write.csv('texts.csv');
  await spark.createDataFrame(MIXED).write.csv('mixed.csv');
  await spark.createDataFrame(NESTED).write.parquet('nested.parquet', { compression: 'gzip' });
  await spark.sql(TYPED_ROWS).write.parquet('typed.parquet', { compression: 'zstd' });
  await spark
    .createDataFrame([
      { x: -0, y: NaN, s: 'é'.repeat(50) },
      { x: 1.5, y: 1, s: null },
    ])
    .write.parquet('edges.parquet');
  await spark.sql(LARGE).write.parquet('large.parquet');
});

describe('DuckDB', () => {
  test.each(['plain.csv.gz', 'plain.json.gz', 'plain.parquet'])('reads %s', async (name) => {
    expect(await duck(`FROM '@${name}'`)).toEqual({
      types: ['VARCHAR', expect.stringMatching(/^(BIG|HUGE)INT$/), 'DOUBLE', 'BOOLEAN'],
      rows: PLAIN,
    });
  });

  test.each(FORMATS)('reads folders of %s', async (format) => {
    expect((await duck(`FROM '@${format}/*/*/*.${format}' ORDER BY n`)).rows).toEqual(BY_CITY);
  });

  test('reads rows of nulls, nested columns and the sign of zero, and loses no row to the bounds', async () => {
    expect((await duck(`FROM '@number.csv'`)).rows).toEqual([{ n: 1 }, { n: null }, { n: 2 }]);
    expect((await duck(`FROM '@text.csv'`)).rows).toEqual([{ s: 'a' }, { s: null }, { s: 'b' }]);
    expect((await duck(`FROM '@mixed.csv'`)).rows).toEqual(MIXED);
    expect((await duck(`FROM '@nested.parquet'`)).rows).toEqual(NESTED);
    const edge = await duck(
      `SELECT signbit(x) AS sign FROM '@edges.parquet' WHERE y > 5 AND x = 0 AND s = repeat('é', 50)`,
    );
    expect(edge.rows).toEqual([{ sign: true }]);
  });

  test('finds in many pages and row groups what it computes itself', async () => {
    const own = LARGE.replace('sequence', 'generate_series').replace('range(0, 300000, 1, 2)', 'range(300000) t(id)');
    const sql = `SELECT count(*) AS n, (SELECT count(*) FROM (FROM '@large.parquet' EXCEPT ALL ${own})) AS wrong FROM '@large.parquet'`;
    expect((await duck(sql)).rows).toEqual([{ n: 300_000, wrong: 0 }]);
  });

  test('writes a file that Kindling appends to', async () => {
    await duck(`COPY (SELECT 1::INT AS n, 1.25::DECIMAL(5, 2) AS price, ['a'] AS tags) TO '@theirs.parquet'`);
    const append = (sql: string) => spark.sql(sql).write.mode('append').parquet(join(folder, 'theirs.parquet'));
    for (let n = 2; n <= 17; n++) await append(`SELECT array('b') tags, ${n}L n, 0.5 price`);
    await expect(append(`SELECT array('b') tags, NULL n, 0.5 price`)).rejects.toThrow('allows no null in "n"');
    await expect(append(`SELECT array('b') tags, 5000000000 n, 0.5 price`)).rejects.toThrow('of type int');
    const { rows } = await duck(
      `SELECT sum(n) AS n, sum(price) AS price, max(tags) AS tags FROM '@theirs.parquet' WHERE price > 0.4`,
    );
    expect(rows).toEqual([{ n: 153, price: 9.25, tags: ['b'] }]);
  });
});

describe.runIf(process.env.SPARK_HOME)('Python', () => {
  const NULL_ROWS = ['number.csv', 'text.csv', 'texts.csv', 'mixed.csv'];
  let found;

  beforeAll(async () => {
    const asked = [
      ...['pandas', 'spark'].flatMap((tool) => [
        `${tool}.csv plain.csv.gz`,
        `${tool}.json plain.json.gz`,
        `${tool}.parquet plain.parquet`,
        ...NULL_ROWS.map((name) => `${tool}.csv ${name}`),
      ]),
      ...FORMATS.map((format) => `spark.${format} ${format}`),
      ...['plain.parquet', 'nested.parquet', 'edges.parquet'].map((name) => `pyarrow ${name}`),
      ...['spark.parquet nested.parquet', 'spark.types typed.parquet', 'spark.texts typed.parquet'],
      ...['hive parquet', 'bounds large.parquet'],
    ];
    const python = sparkPython(process.env.SPARK_HOME!);
    const script = fileURLToPath(new URL('written-files/read.py', import.meta.url));
    const env = { ...process.env, SPARK_LOCAL_IP: '127.0.0.1', PYSPARK_PYTHON: python, LANG: 'C.UTF-8' };
    found = JSON.parse((await promisify(execFile)(python, [script, folder, ...asked], { env, cwd: folder })).stdout);
  }, 300_000);

  test.each(['csv plain.csv.gz', 'json plain.json.gz', 'parquet plain.parquet'])(
    'pandas and Spark read %s',
    (asked) => {
      expect(found[`spark.${asked}`]).toEqual({
        types: { s: 'string', n: 'bigint', x: 'double', b: 'boolean' },
        rows: PLAIN,
      });
      // A column of JSON with a null is a float to pandas, also if it holds booleans.
      const rows = asked.startsWith('json')
        ? PLAIN.map((row) => ({ ...row, b: row.b === null ? null : Number(row.b) }))
        : PLAIN;
      expect(found[`pandas.${asked}`]).toMatchObject({ types: { n: 'f', x: 'f' }, rows });
    },
  );

  test.each(['pandas', 'spark'])('%s reads rows of nulls', (tool) => {
    expect(NULL_ROWS.map((name) => found[`${tool}.csv ${name}`].rows)).toEqual([
      [{ n: 1 }, { n: null }, { n: 2 }],
      [{ s: 'a' }, { s: null }, { s: 'b' }],
      [
        { s: 'a', t: 'b' },
        { s: null, t: null },
      ],
      MIXED,
    ]);
  });

  test.each([...FORMATS.map((format) => `spark.${format} ${format}`), 'hive parquet'])('%s reads folders', (asked) => {
    expect(byNumber(found[asked].rows)).toEqual(BY_CITY);
  });

  test('pyarrow and Spark read nested columns, and pyarrow the sign of zero and the bounds', () => {
    expect(found['pyarrow plain.parquet'].rows).toEqual(PLAIN);
    expect([found['pyarrow nested.parquet'].rows, found['spark.parquet nested.parquet'].rows]).toEqual([
      NESTED,
      NESTED,
    ]);
    expect(found['pyarrow edges.parquet'].rows[0]).toMatchObject({ x: '-0.0', y: 'nan' });
    expect(found['bounds large.parquet']).toHaveLength(4);
    expect(found['bounds large.parquet'][1]).toMatchObject({
      id: [75_000, 149_999, 0],
      few: [-3, 3, 0],
      x: [18_750.25, 37_499.75, 25_000],
      b: [false, true, 0],
      label: ['k0', 'k99', 0],
    });
  });

  test('Spark reads every type from Parquet', () => {
    for (const [name, [type, ...texts]] of Object.entries(TYPED_COLUMNS)) {
      const values = found['spark.texts typed.parquet'].map((row) => row[name]);
      expect([found['spark.types typed.parquet'][name], values]).toEqual([type, [...texts, null]]);
    }
  });
});
