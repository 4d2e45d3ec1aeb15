import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { needsQuotes } from '../../../src/io/files/delimited/sample.ts';
import { propertyRuns } from '../../support/property-runs.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, Graph, addFile, folder, notices } = useSpark();
const overwrite = { mode: 'overwrite' };
const runs = propertyRuns(10);

const MISLEADING = [
  ...[
    '',
    ' ',
    ' a ',
    'a b',
    '007',
    '1',
    '-1.5',
    '1e5',
    '1,234',
    'true',
    'NA',
    'null',
    'NaN',
    '\\N',
    '2024-01-02',
    '1/2/2024',
  ],
  ...[
    'a,b',
    'a;b',
    'a::b',
    'a|b',
    'a\tb',
    '"',
    '\\"',
    'a\\',
    'a\r\nb',
    '\r',
    '#',
    '# a',
    '%',
    '=1',
    '<a&b>',
    '{"a":1}',
    'sep=;',
  ],
  ...['__proto__', 'source', 'target', 'weight', 'Zoë 🙂', '\uFEFFa'],
];
const text = fc.oneof({ weight: 3, arbitrary: fc.constantFrom(...MISLEADING) }, fc.string({ maxLength: 5 }));
const long = fc.oneof(fc.integer(), fc.maxSafeInteger(), fc.constantFrom(2n ** 53n + 1n, -(2n ** 63n)));
const time = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-01-01'), noInvalidDate: true });
const SCALARS = [text, long, fc.double(), fc.constantFrom(1.234, 2), fc.boolean(), time];
const NESTED = [
  fc.array(fc.option(text), { minLength: 1, maxLength: 3 }).map((list) => [...list, 'x']),
  fc.record({ n: fc.integer(), at: fc.array(time, { minLength: 1, maxLength: 2 }) }),
];

/** The first row has no null, since text formats cannot tell the type of a column of nothing else. */
function tables(kinds, fixed = {}) {
  const name = text.filter((candidate) => !/^$|id$|^(src|dst|source|label|weight)$/i.test(candidate));
  const columns = fc.uniqueArray(fc.tuple(name, fc.constantFrom(...kinds)), {
    minLength: 1,
    maxLength: 4,
    selector: ([key]) => key.toLowerCase(),
  });
  return columns.chain((list) => {
    const row = (wrap) => fc.tuple(...[...Object.values(fixed), ...list.map(([, values]) => wrap(values))]);
    const keys = [...Object.keys(fixed), ...list.map(([key]) => key)];
    const rows = fc.tuple(
      row((values) => values),
      fc.array(
        row((values) => fc.option(values, { freq: 3 })),
        { maxLength: 6 },
      ),
    );
    return rows.map(([first, rest]) =>
      [first, ...rest].map((values) => Object.fromEntries(keys.map((key, i) => [key, values[i]]))),
    );
  });
}

/** The two gaps of CSV that the manual names. */
function isBeyondCsv(rows) {
  const looksLikeNulls = (row) => Object.values(row).every((value, i) => value === (i === 0 ? '' : null));
  const isAllText = Object.values(rows[0]).every((value) => typeof value === 'string');
  const plainNames = Object.keys(rows[0]).filter((name) => !needsQuotes(name, 2));
  const hasGrouped = rows.some((row) => Object.values(row).some((value) => /\d,|,\d/.test(String(value))));
  return (isAllText && rows.some(looksLikeNulls)) || (plainNames.length < 2 && hasGrouped);
}

const contents = async (table) => ({ schema: await table.schema(), rows: await table.collect() });

test.each([
  ['csv', 'out.csv', {}, SCALARS],
  ['csv', 'out.txt.gz', { sep: ';' }, SCALARS],
  ['csv', 'out.tsv', {}, SCALARS],
  ['json', 'out.jsonl', {}, [...SCALARS, ...NESTED]],
  ['parquet', 'out.parquet', {}, [...SCALARS, ...NESTED]],
])('a table written by write.%s as %s reads back the same', async (format, name, options, kinds) => {
  const property = fc.asyncProperty(tables(kinds), async (rows) => {
    fc.pre(format !== 'csv' || !isBeyondCsv(rows));
    const table = spark.createDataFrame(rows);
    await table.write[format](name, { ...overwrite, ...options });
    expect(await contents(spark.read[format](name))).toEqual(await contents(table));
  });
  await fc.assert(property, runs);
});

test.each([
  [
    [
      { s: '1,234', n: 1 },
      { s: '52,000.00', n: 2 },
    ],
  ],
  [
    [
      { s: '12', t: 'January 5, 2020' },
      { s: '1,234', t: 'March 1, 2020' },
    ],
  ],
  [
    [
      { s: null, n: 1 },
      { s: 'NA', n: 2 },
      { s: '1,234.5', n: 3 },
    ],
  ],
  [
    [
      { s: 'a', n: 1 },
      { s: '', n: null },
      { s: null, n: null },
    ],
  ],
])('CSV keeps %j', async (rows) => {
  const table = spark.createDataFrame(rows);
  await table.write.csv('kept.csv', overwrite);
  expect(await contents(spark.read.csv('kept.csv'))).toEqual(await contents(table));
});

test('Parquet keeps the sign of zero', async () => {
  await spark.createDataFrame([{ x: -0 }, { x: 0 }, { x: 0.5 }]).write.parquet('zeros.parquet');
  expect(await spark.read.parquet('zeros.parquet').collect()).toEqual([{ x: -0 }, { x: 0 }, { x: 0.5 }]);
});

test.each(['csv', 'json', 'parquet'])('dates and microseconds survive write.%s', async (format) => {
  const content = 'day,at\n2024-02-29,1969-12-31T23:59:59.999999Z\n';
  await spark.read.csv(addFile('times.csv', content)).write[format]('times.between', overwrite);
  await spark.read[format]('times.between').write.csv('times.again', overwrite);
  expect(readFileSync(join(folder, 'times.again'), 'utf8')).toBe(content);
});

test.each([
  ['gexf', 'out.gexf', [...SCALARS, ...NESTED]],
  ['graphml', 'out.graphml', [...SCALARS, ...NESTED]],
  ['edgeList', 'out.edges', SCALARS],
  ['edgeList', 'edges.csv', SCALARS],
])('a graph written by write.%s as %s reads back the same', async (format, name, kinds) => {
  const graphs = fc
    .constantFrom(text, long)
    .chain((id) => fc.tuple(tables(kinds, { src: id, dst: id }), tables(kinds, { id }), fc.boolean()));
  const describeGraph = async (g) => [await contents(g.vertices), await contents(g.edges), await g.isDirected()];
  const property = fc.asyncProperty(graphs, async ([edges, listed, directed]) => {
    const vertices = spark.createDataFrame(
      listed.filter(({ id }, i) => listed.findIndex((other) => other.id === id) === i),
    );
    const graph = Graph.fromEdges(spark.createDataFrame(edges), { vertices, directed });
    const options = format === 'edgeList' ? { vertices: 'vertices.csv' } : {};
    await graph.write[format](name, { ...overwrite, ...options });
    expect(await describeGraph(spark.read.graph(name, options))).toEqual(await describeGraph(graph));
  });
  await fc.assert(property, propertyRuns(4));
});

describe('writing', () => {
  const table = spark.createDataFrame([{ id: 9007199254740993n, name: 'plain text' }]);

  test('replaces a file only when asked', async () => {
    addFile('mine.csv', 'precious');
    await expect(table.write.csv('mine.csv')).rejects.toThrow(/already exists.*overwrite/);
    expect(readFileSync(join(folder, 'mine.csv'), 'utf8')).toBe('precious');
    await table.write.mode('overwrite').format('csv').save('mine.csv');
    expect(readFileSync(join(folder, 'mine.csv'), 'utf8')).toBe('id,name\n9007199254740993,plain text\n');
  });

  test('leaves nothing behind when it fails', async () => {
    await expect(spark.read.csv(addFile('bad.csv', 'a,b\n1,2\n3\n')).write.csv('never.csv')).rejects.toThrow('line 3');
    await expect(table.write.csv('.', overwrite)).rejects.toThrow('no part of a table');
    expect(existsSync(join(folder, 'never.csv'))).toBe(false);
    expect(readdirSync(folder).filter((name) => name.endsWith('.tmp'))).toEqual([]);
  });

  test('refuses what could not be read back', async () => {
    await expect(spark.createDataFrame([{ a: [1] }]).write.csv('x.csv')).rejects.toThrow(
      /"a" holds array<bigint>.*Parquet/,
    );
    await expect(table.write.csv('samples/x.csv')).rejects.toThrow('cannot be written');
    const graph = Graph.fromEdges(spark.createDataFrame([{ src: 'a\0', dst: 'b' }]));
    await expect(graph.write.gexf('x.gexf')).rejects.toThrow('control character');
  });

  test('says what an edge list leaves out', async () => {
    const graph = Graph.fromEdges(spark.createDataFrame([{ src: 1, dst: 2 }]), { vertices: table });
    await graph.write.edgeList('list.txt');
    expect(readFileSync(join(folder, 'list.txt'), 'utf8')).toBe('# Directed graph\n# src\tdst\n1\t2\n');
    expect(notices.at(-1)).toMatch('leaves out 1 vertex column and 1 vertex without an edge');
  });
});
