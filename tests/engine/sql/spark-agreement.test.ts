import { readFileSync } from 'node:fs';
import { runInThisContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { expectSameRows, readAnswers, readQueries, SQL_FIXTURES } from '../../support/spark-answers.ts';
import { errorOfClass } from '../../support/spark-errors.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, F, Window } = useSpark();

spark.sql(readFileSync(`${SQL_FIXTURES}tables.sql`, 'utf8'));
const scope = { F, Window };
for (const { name } of spark.catalog.listTables()) {
  // Three partitions, so that every query has to merge partial results.
  scope[name] = spark.table(name).repartition(3).cache();
  scope[name].createOrReplaceTempView(name);
}

async function run(query: string, isSql: boolean) {
  spark.conf.unset('spark.sql.session.timeZone');
  const result = isSql ? spark.sql(query) : runInThisContext(`({ ${Object.keys(scope).join()} }) => ${query}`)(scope);
  const schema = await result.schema();
  // The recorder writes a decimal as text, with all its digits.
  const columns = schema.map(({ type }, i) => {
    const written = type.replace(/decimal\(\d+,\d+\)/g, 'string');
    return written === type ? `c${i}` : F.col(`c${i}`).cast(written);
  });
  const rows = await result
    .toDF(schema.map((_, i) => `c${i}`))
    .select(columns)
    .collect();
  return { schema, rows: rows.map((row) => Object.values(row).map(plain)) };
}

/** As the recorder writes values. */
function plain(value) {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'number') return Number.isFinite(value) ? value : String(value);
  if (value instanceof Date) return value.toISOString();
  if (typeof value !== 'object' || value === null) return value;
  return Array.isArray(value)
    ? value.map(plain)
    : Object.fromEntries(Object.entries(value).map(([key, item]) => [key, plain(item)]));
}

const answers = readAnswers();

const files = readQueries();
const deliberate = files.find(({ file }) => file === 'differences.sql');

/** Kindling's answers to the queries in that file, in their order. The manual lists the reasons. */
const DIFFERENT_ANSWERS = [
  { r: [1] },
  { a: [null] },
  { id: [] },
  { r: [1009] },
  { r: [1] },
  { r: [0] },
  { 'sum(id) OVER w': [1] },
  { r: [5999] },
  { r: [18] },
];

test.each(deliberate.queries.map((query, i) => [query, DIFFERENT_ANSWERS[i]]))(
  'differs from Spark on purpose: %s',
  async (query, expected) => {
    const { schema, rows } = await run(query, true);
    expect({ [schema[0].name]: rows.flat() }).toEqual(expected);
    const sparks = answers.get(query);
    expect('error' in sparks ? sparks : { [sparks.columns[0][0]]: sparks.rows.flat() }).not.toEqual(expected);
  },
);

describe.each(files.filter((file) => file !== deliberate))('$file', ({ file, queries }) => {
  const isSql = file.endsWith('.sql');

  test.each(queries.filter((query) => !('error' in answers.get(query))))(
    'gives what Spark gives: %s',
    async (query) => {
      const expected = answers.get(query);
      const { schema, rows } = await run(query, isSql);
      expect(schema).toEqual(expected.columns.map(([name, type]) => ({ name, type })));
      expectSameRows(query, rows, expected.rows);
    },
  );

  test.each(queries.filter((query) => 'error' in answers.get(query)))('fails as Spark does: %s', async (query) => {
    await expect(run(query, isSql)).rejects.toMatchObject(errorOfClass(answers.get(query).error));
  });
});

test('an internal error, or an error of another class, does not count as failing as Spark does', async () => {
  const error = await run('SELECT 1 / 0', true).catch((thrown) => thrown);
  expect(error).toMatchObject(errorOfClass('DIVIDE_BY_ZERO'));
  expect(error).not.toMatchObject(errorOfClass('CAST_INVALID_INPUT'));
  expect(new TypeError(error.message)).not.toMatchObject(errorOfClass('DIVIDE_BY_ZERO'));
  expect(() => errorOfClass('AN_UNLISTED_CLASS')).toThrow('No message is listed');
});
