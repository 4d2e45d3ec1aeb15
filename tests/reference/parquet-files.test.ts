import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runParquetScript } from '../support/parquet-scripts.ts';
import { propertyRuns } from '../support/property-runs.ts';
import { sharedData } from '../support/shared-data.ts';
import { useSpark } from '../support/spark.ts';

const LONG = { timeout: 300_000 };
const { spark, folder, notices, addFile } = useSpark();

const python = (script: string, ...args: string[]) => runParquetScript(folder, script, ...args);

async function duckDb(sql: string) {
  const instance = await DuckDBInstance.create(':memory:', { threads: '1' });
  const rows = (await (await instance.connect()).runAndReadAll(sql)).getRowObjectsJson();
  instance.closeSync();
  return rows;
}

const typesOf = async (table) => Object.fromEntries((await table.schema()).map(({ name, type }) => [name, type]));
const filesOf = (writer: string) =>
  readdirSync(folder).filter((name) => name.startsWith(writer) && name.endsWith('.parquet'));

async function expectAsPyarrowReads(names: string[], asBinary: string[] = []) {
  const expected: Record<string, Record<string, (string | null)[]>> = JSON.parse(
    await python('read_files.py', ...names),
  );
  expect(Object.keys(expected)).not.toHaveLength(0);
  for (const [name, columns] of Object.entries(expected)) {
    const schema = Object.fromEntries(
      asBinary.filter((column) => column in columns).map((column) => [column, 'binary']),
    );
    const table = spark.read.parquet(name, { schema });
    const types = await typesOf(table);
    expect(Object.keys(types), name).toEqual(Object.keys(columns));
    const spell = (column) =>
      `${{ double: '', binary: 'hex' }[types[column]] ?? 'string'}(\`${column}\`) \`${column}\``;
    const rows = await table.selectExpr(...Object.keys(types).map(spell)).collect();
    for (const [column, texts] of Object.entries(columns)) {
      const values = types[column] === 'double' ? texts.map((text) => text && Number(text)) : texts;
      expect
        .soft(
          rows.map((row) => row[column]),
          `${column} of ${name}`,
        )
        .toEqual(values);
    }
  }
}

describe.skipIf(!process.env.SPARK_HOME)(
  'with the Python of the Spark in SPARK_HOME, without which these are skipped',
  () => {
    test(
      'files of pyarrow and pandas have their values, in every type, encoding, codec and version of page',
      LONG,
      async () => {
        await python('write_files.py');
        await expectAsPyarrowReads([...filesOf('arrow'), ...filesOf('pandas')]);
        expect(await typesOf(spark.read.parquet('arrow-default.parquet'))).toMatchObject({
          u32: 'bigint',
          u64: 'decimal(20,0)',
          small_u64: 'bigint',
          d50: 'decimal(38,3)',
          ms: 'timestamp_ntz',
          us: 'timestamp',
          waits: 'array<interval day to second>',
        });
        expect(notices).toContainEqual(expect.stringContaining('arrow-default.parquet: column "ns" has nanoseconds'));
        expect(notices).not.toContainEqual(expect.stringContaining('pandas'));
        const chunks = await spark.read.parquet('pandas-chunks').collect();
        expect(chunks.map((row) => row.__index_level_0__)).toEqual([0, 1, 2, 3]);
      },
    );

    test("a filter on pyarrow's statistics keeps the rows that it keeps without them", LONG, async () => {
      const table = spark.read.parquet('arrow-sorted.parquet');
      const whole = spark.read.parquet('arrow-sorted.parquet').cache();
      for (const [column, type] of Object.entries(await typesOf(table))) {
        if (/^(array|map|struct|void)/.test(type as string)) continue;
        const [{ text }] = await whole
          .selectExpr(`${type === 'binary' ? 'hex' : 'string'}(\`${column}\`) text`)
          .offset(600)
          .take(1);
        const value = type === 'binary' ? `X'${text}'` : `CAST("${text}" AS ${type})`;
        for (const condition of ['<=', '=', '>='].map((operator) => `\`${column}\` ${operator} ${value}`))
          expect.soft(await table.filter(condition).count(), condition).toBe(await whole.filter(condition).count());
        const plan = await table.filter(`\`${column}\` = ${value}`).explain();
        expect.soft(plan, column).toContain('skipping');
      }
    });

    test('damaged copies of them give rows, or an error about the file', LONG, async () => {
      const names = filesOf('arrow').filter((name) => /(deltas|streams|-[12]\.0)/.test(name));
      const changes = fc.array(fc.tuple(fc.noBias(fc.nat()), fc.nat(255)), { minLength: 1, maxLength: 4 });
      let copies = 0;
      const outcomes = new Set<string>();
      const property = fc.asyncProperty(fc.constantFrom(...names), changes, async (name, bytes) => {
        const file = readFileSync(join(folder, name));
        for (const [position, value] of bytes) file[position % file.length] = value;
        const damaged = spark.read.parquet(addFile(`damaged-${++copies}.parquet`, file));
        outcomes.add(
          await damaged.collect().then(
            () => 'read',
            (error) => error.details.file?.name.split('-')[0] ?? error.message,
          ),
        );
      });
      await fc.assert(property, propertyRuns(25));
      expect([...outcomes].sort()).toEqual(['damaged', 'read']);
    });

    test("DuckDB's files do", LONG, async () => {
      const rows = `SELECT i, hash(i) u, (hash(i) >> 40)::UINTEGER u32, nullif(i % 7, 0)::TINYINT tiny, i / 3 x, (i / 3)::FLOAT f,
      'é' || i AS text, 'k' || i % 5 AS kind, (i % 2)::TEXT::ENUM('0', '1') choice, unhex(md5(i::TEXT)) bytes, md5(i::TEXT)::UUID uuid,
      (i / 8)::DECIMAL(9, 3) d9, (hash(i)::DECIMAL(30, 0) * -1.001)::DECIMAL(38, 3) d38, DATE '1969-01-01' + i::INT AS day,
      make_timestamp(i * 999999937) ts, make_timestamp(i * 999999937)::TIMESTAMPTZ tz, make_timestamp_ns(i * 999999937) ns,
      TIME '09:30' + to_milliseconds(i) AS clock, i % 3 = 0 AS flag, [{'p': [(i / 4)::DECIMAL(20, 2), NULL]}, NULL][:i % 3] deep,
      MAP {i: 'v'} m FROM range(5000) r(i)`;
      const copy = (name, options) => `COPY (${rows}) TO '${join(folder, `duck-${name}.parquet`)}' (${options})`;
      await duckDb(
        [
          copy('default', 'FORMAT parquet'),
          copy('v2', 'PARQUET_VERSION v2, COMPRESSION zstd, ROW_GROUP_SIZE 2048'),
          copy('lz4', 'COMPRESSION lz4_raw'),
        ].join(';'),
      );
      await expectAsPyarrowReads(filesOf('duck'));
    });

    test("Spark's files do", LONG, async () => {
      await python('write_with_spark.py');
      await expectAsPyarrowReads(filesOf('spark'));
    });

    test("and so do the format's own examples", LONG, async () => {
      const examples = sharedData('formats/parquet');
      const names = readdirSync(examples).filter((name) => name.endsWith('.parquet'));
      await expectAsPyarrowReads(
        names.map((name) => join(examples, name)),
        ['date_string_col', 'string_col'],
      );
    });
  },
);

test("DuckDB's intervals and variants, which pyarrow does not read, have their values", async () => {
  await duckDb(
    `COPY (SELECT INTERVAL '14 months 3 days 1.5 seconds' span, {'a': [1, 2]}::VARIANT v) TO '${join(folder, 'own.parquet')}'`,
  );
  expect(await spark.read.parquet('own.parquet').selectExpr('string(span) span', 'v').collect()).toEqual([
    { span: '1 years 2 months 3 days 1.5 seconds', v: '{"a":[1,2]}' },
  ]);
});

describe('under a budget smaller than the file', () => {
  const small = useSpark({ memory: 192 * 2 ** 20 });

  test.each([122_880, 6e6])('row groups of %i rows give the totals of DuckDB', LONG, async (groupRows) => {
    const path = join(small.folder, `large-${groupRows}.parquet`);
    await duckDb(`COPY (SELECT i, i * 4e9::BIGINT a, i / 4 b, 'text ' || i % 1000 AS t, [i, NULL, i + 1][:i % 4] l, nullif(i % 9, 0) n
      FROM range(6000000) r(i)) TO '${path}' (ROW_GROUP_SIZE ${groupRows})`);
    const totals = (size) =>
      `count(*) AS a, max(a - i) AS b, sum(b) AS c, sum(length(t) * (i % 3)) AS d, sum(${size}(l) * (i % 5)) AS e, sum(n * (i % 7)) AS f`;
    const [expected] = await duckDb(`SELECT ${totals('len')} FROM '${path}'`);
    const table = small.spark.read.parquet(path);
    const found = await table.selectExpr(...totals('size').split(/, /)).first();
    expect(Object.values(found).map(String)).toEqual(Object.values(expected).map(String));
    expect(await table.filter('i = 5000001').select('l').collect()).toEqual([{ l: [5_000_001] }]);
  });
});
