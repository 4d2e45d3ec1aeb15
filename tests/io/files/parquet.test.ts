import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { parquetMetadata } from 'hyparquet';
import { describe, expect, test } from 'vitest';
import { parquetFile } from '../../support/parquet-file.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, F, addFile, folder, notices } = useSpark();
let files = 0;
const read = (file, options?) => spark.read.parquet(addFile(`${++files}.parquet`, file), options);
const schemaText = async (table) => (await table.schema()).map(({ name, type }) => `${name} ${type}`).join(', ');
const valuesOf = async (table) => (await table.collect()).map((row) => Object.values(row)[0]);
const upTo = (length, valueAt) => Array.from({ length }, (_, i) => valueAt(i));

function readParts(parts: Buffer[], options?) {
  const name = `parts-${++files}`;
  mkdirSync(join(folder, name));
  parts.forEach((part, i) => addFile(`${name}/${i}.parquet`, part));
  return spark.read.parquet(name, options);
}

/** Overwrites the chunks that `isWrecked` picks, so that a query fails if it reads one. */
function wrecked(file: Buffer, isWrecked: (column: string, group: number) => boolean) {
  parquetMetadata(file).row_groups.forEach(({ columns }, group) => {
    for (const { meta_data: chunk } of columns) {
      const start = Number(chunk!.dictionary_page_offset ?? chunk!.data_page_offset);
      if (isWrecked(chunk!.path_in_schema[0], group))
        file.fill(255, start + 1, start + Number(chunk!.total_compressed_size));
    }
  });
  return file;
}

describe('a query reads only what it needs', () => {
  const edges = () =>
    parquetFile(
      { src: upTo(40, BigInt), note: upTo(40, String), dst: upTo(40, (i) => BigInt(i % 3)) },
      { rowGroupSize: 10 },
    );

  test('no page for a count, and the first row group for the first row', async () => {
    const table = read(wrecked(edges(), (_, group) => group > 0));
    expect([await table.count(), await table.first()]).toEqual([40, { src: 0, note: '0', dst: 0 }]);
    await expect(table.collect()).rejects.toThrow(/parquet: column "\w+" is damaged/);
  });

  test('no other column, also for a graph or ratings', async () => {
    const name = addFile(
      'columns.parquet',
      wrecked(edges(), (column) => column === 'note'),
    );
    expect(await valuesOf(spark.read.parquet(name).agg(F.sum('src')))).toEqual([780]);
    expect(await spark.read.graph(name).pageRank({ maxIter: 1 }).vertices.count()).toBe(40);
    expect(await spark.read.ratings(name, { user: 'src', item: 'dst', rating: false }).collect()).toHaveLength(40);
    await expect(spark.read.graph(name).edges.collect()).rejects.toThrow('column "note" is damaged');
  });

  test('no row group that its filter rules out, and its plan says so', async () => {
    const query = read(wrecked(edges(), (_, group) => group !== 2))
      .filter('src BETWEEN 21 AND 22.5')
      .select('note');
    expect(await valuesOf(query)).toEqual(['21', '22']);
    expect(await query.explain()).toContain('reading 2 of 3 columns, skipping 3 of 4 partitions');
  });
});

describe('skipping changes no result', () => {
  const HOUR = 3_600_000_000n;
  // The clocks of New York went forward at 02:00 on this day.
  const MIDNIGHT = BigInt(Date.UTC(2024, 2, 10)) * 1000n;
  const local = { type: 'TIMESTAMP', unit: 'MICROS', isAdjustedToUTC: false } as const;
  const file = parquetFile(
    {
      n: [null, null, null, 1n, 1n, 1n, 2n, null, 4n, 2n ** 53n, 2n ** 53n + 1n, 2n ** 62n],
      x: [1, NaN, 2, -0, -0, -0, NaN, NaN, NaN, 5, null, Infinity],
      s: ['', 'a', 'b', '10', '9', '95', `${'z'.repeat(99)}a`, 'z'.repeat(100), 'z', '\uffff', '\uffff', '\uffff'],
      u: [1, 2, 3, 4, 2 ** 31, 2 ** 32 - 1, 5, 5, 5, 6, 7, 8],
      at: [0n, 1n, 2n, 4n, 5n, 6n, 7n, 8n, 9n, 200n, 201n, 202n].map((halves) => MIDNIGHT + (halves * HOUR) / 2n),
    },
    {
      rowGroupSize: 3,
      elements: [
        { name: 'u', type: 'INT32', converted_type: 'UINT_32' },
        { name: 'at', type: 'INT64', logical_type: local },
      ],
    },
  );
  const name = addFile('bounds.parquet', file);

  test.each([
    'n IS NULL',
    'NOT (n IS NOT NULL AND n = 1)',
    'n != 1',
    'n NOT IN (1, 2)',
    'n IN (4, NULL) OR u = 1',
    'n = 9007199254740992D',
    'n <=> NULL',
    'x > 100',
    'NOT x < 100',
    'x = 0',
    "string(x) = '-0.0'",
    "s > 'zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz'",
    'try_cast(s AS INT) = 9',
    "string(u) > '4'",
    'u > 2147483647',
    'try_cast(u AS TINYINT) IS NULL',
    'u > n',
    "at = TIMESTAMP '2024-03-10 07:30:00Z'",
    "date(at) = '2024-03-14'",
  ])('%s', async (condition) => {
    spark.sql("SET TIME ZONE 'America/New_York'");
    const [skipping, whole] = [spark.read.parquet(name), spark.read.parquet(name).cache()];
    const rowsOf = (table) => table.filter(condition).selectExpr('u', 'rand(1)', 'spark_partition_id()').collect();
    const expected = await rowsOf(whole);
    expect(expected).not.toEqual([]);
    expect(await rowsOf(skipping)).toEqual(expected);
    spark.sql("SET TIME ZONE 'UTC'");
  });
});

describe('parts', () => {
  const cents = { name: 'price', type: 'INT32', converted_type: 'DECIMAL', precision: 5, scale: 2 } as const;

  test('that differ harmlessly are one table', async () => {
    const table = readParts([
      parquetFile({ n: [1n], note: [null], price: [1.25] }, { elements: [{ name: 'note', type: 'DOUBLE' }, cents] }),
      parquetFile({ price: [7n], NOTE: ['a'], n: [0.5], added: [true] }),
    ]);
    expect(await schemaText(table)).toBe('n double, note string, price decimal(21,2), added boolean');
    expect(await table.collect()).toEqual([
      { n: 1, note: null, price: 1.25, added: null },
      { n: 0.5, note: 'a', price: 7, added: true },
    ]);
    expect(await valuesOf(table.filter('added IS NULL AND price < 2'))).toEqual([1]);
    expect(notices.at(-1)).toMatch(/null in the files that lack it: "added" in .*0\.parquet/);
  });

  test('that differ harmfully are named, by the queries that it harms', async () => {
    const parts = [
      parquetFile({ k: [1n], a: [1n], b: [2n ** 53n + 1n] }),
      parquetFile({ k: [2n], a: ['x'], b: [0.5] }),
    ];
    const table = readParts(parts);
    expect(await valuesOf(table.select('k'))).toEqual([1, 2]);
    await expect(table.filter('a = 7').count()).rejects.toThrow(
      /"a" holds bigint in \S*0.parquet, but string in \S*1.parquet/,
    );
    await expect(table.select('b').collect()).rejects.toThrow(/0.parquet: .*9007199254740993.*rounded.*1.parquet/);
    expect(await valuesOf(readParts(parts, { schema: 'a STRING' }))).toEqual(['1', 'x']);
    await expect(readParts([parts[0], parquetFile({ z: [1n] })]).count()).rejects.toThrow('no column in common');
  });
});

describe('a schema', () => {
  test('picks and converts the fields of nested columns', async () => {
    await spark.sql("SELECT array(named_struct('A', 1, 'b', 'x', 'c', 1.5), NULL) s").write.parquet('nested.parquet');
    const table = spark.read.parquet('nested.parquet', { schema: 's ARRAY<STRUCT<c DECIMAL(30,2), a STRING, d INT>>' });
    expect(await valuesOf(table)).toEqual([[{ c: 1.5, a: '1', d: null }, null]]);
  });

  test('makes a row bad where its value does not fit, whichever columns are used', async () => {
    const file = parquetFile({ k: upTo(4, String), n: [1, 2.5, 300, 4] });
    const schema = { n: 'tinyint' };
    await expect(read(file, { schema }).filter("k = '1'").collect()).rejects.toThrow('in row 2, column "n" holds');
    const dropped = read(file, { schema, mode: 'dropmalformed' });
    expect([await dropped.count(), await valuesOf(dropped.select('k'))]).toEqual([2, ['0', '3']]);
    expect(notices.at(-1)).toMatch(/2 bad rows were skipped.\nRow 2: .*\nRow 3: /);
    expect(await valuesOf(read(file, { schema, mode: 'permissive' }).filter('n IS NULL'))).toEqual(['1', '2']);
  });

  test('reads what the usual type would lose', async () => {
    const nanos = { type: 'TIMESTAMP', unit: 'NANOS', isAdjustedToUTC: true } as const;
    const elements = [
      { name: 'at', type: 'INT64', logical_type: nanos },
      { name: 'big', type: 'BYTE_ARRAY', converted_type: 'DECIMAL', precision: 50, scale: 0 },
    ] as const;
    const file = parquetFile({ at: [-1n], big: [10n ** 45n + 1n] }, { elements });
    expect(await valuesOf(read(file).selectExpr('unix_micros(at)'))).toEqual([-1]);
    expect(notices.at(-1)).toContain('"at" has nanoseconds');
    await expect(read(file).collect()).rejects.toThrow(`"big" has the value ${10n ** 45n + 1n}, which a decimal(38,0)`);
    const exact = read(file, { schema: { at: 'bigint', big: 'string' } });
    expect(await exact.collect()).toEqual([{ at: -1, big: String(10n ** 45n + 1n) }]);
  });
});

test('ids that are stored as doubles are integers if they are all whole', async () => {
  const idsOf = async (src) => {
    const name = addFile(`${++files}.parquet`, parquetFile({ src, dst: [2n, 3n] }));
    return (await valuesOf(spark.read.graph(name).vertices)).sort();
  };
  expect(await idsOf([1, 2])).toEqual([1, 2, 3]);
  expect(await idsOf([1.5, 2])).toEqual(['1.5', '2', '3']);
  await expect(idsOf([1, NaN])).rejects.toThrow('in row 2, this row has no value for "src"');
});

test("a damaged note of Arrow's is ignored, whatever length it claims", async () => {
  // A message whose schema has two billion fields.
  const words = [-1, 52, 16, 0xc000a, 0, 4, 12, 12, 0x80008, 0x40000, 8, 4, 2 ** 31 - 1];
  const note = Buffer.from(Int32Array.from(words).buffer).toString('base64');
  expect(await valuesOf(read(parquetFile({ n: [1n] }, { notes: { 'ARROW:schema': note } })))).toEqual([1]);
});

test('bytes that are not UTF-8 are hexadecimal, unless the file says that they are text', async () => {
  const bytes = [Buffer.from('é'), Buffer.from([0xc3]), Buffer.from([0xa9])];
  expect(await valuesOf(read(parquetFile({ b: bytes })))).toEqual(['é', '0xc3', '0xa9']);
  const marked = parquetFile({ b: ['one', 'two'] }, { codec: 'UNCOMPRESSED' });
  marked[marked.indexOf('two')] = 255;
  await expect(read(marked).collect()).rejects.toThrow('column "b" is marked as text, but is not valid UTF-8');
});
