import { readFileSync } from 'node:fs';
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile, notices } = useSpark();
const bytesOf = (name: string) => readFileSync(new URL(`../../fixtures/excel/${name}`, import.meta.url));
const added = new Map<string, string>();
const fixture = (name: string) => added.get(name) ?? added.set(name, addFile(name, bytesOf(name))).get(name)!;
const typesOf = async (table) => (await table.schema()).map(({ type }) => type);

const SALES = [
  { region: 'North', units: 3, price: 1.5 },
  { region: 'North', units: 4, price: 2.25 },
  { region: 'South', units: 5, price: 1234.567 },
];

async function expectTimes(table) {
  expect(await typesOf(table)).toEqual(['date', 'timestamp', 'timestamp', 'string', 'string']);
  expect((await table.collect()).map(Object.values)).toEqual([
    [new Date('2024-02-29'), new Date('2024-03-31T01:30:15.250Z'), new Date('2024-01-02'), '09:05:00', '26:30:00'],
    [new Date('1955-01-15'), new Date('1999-12-31T23:59:59Z'), new Date('2024-01-03'), '23:59:59', '1452:00:00'],
  ]);
}

describe.each(['openpyxl.xlsx', 'libreoffice.xlsx'])('%s', (name) => {
  const sheet = (title: string | number, options = {}) => spark.read.excel(fixture(name), { sheet: title, ...options });

  test('without a choice, the first visible sheet with data is read, and the others are named', async () => {
    expect(await spark.read.load(fixture(name)).collect()).toEqual(SALES);
    expect(notices.at(-1)).toMatch(/sheet "Clean": this is the first sheet with data, and there is also "Report", /);
  });

  test.each([
    ['Report', /start at C4, below "Sales in 2024"[^]*totals in row 9 [^]*notes .* row 11, from "Source: the till"/],
    ['Subtotals', /totals in rows 4, 6, 7 were left out/],
    ['Unlabelled', /totals in row 5/],
    ['Filtered', /start at A3/],
    ['as TEXT', /^$/],
  ])('%s is the clean table', async (title, said) => {
    const before = notices.length;
    expect(await sheet(title).collect()).toEqual(SALES);
    expect(notices.slice(before).join('\n')).toMatch(said);
  });

  test('a row that is only named Total is kept', async () => {
    expect(await sheet('Firms').count()).toBe(2);
  });

  test('dates, times and durations', () => expectTimes(sheet('Times')));

  test('codes, long ids, mixed columns and errors', async () => {
    expect((await sheet('Values').collect()).map(Object.values)).toEqual([
      ['007', '02134', 9007199254740993n, '1', true, 0.25, 'two\nlines, "quoted"\tand tabbed'],
      ['12', '90210', 12, 'n/k', false, null, '\\N'],
      ['x', '00501', null, '2024-01-02', null, null, '# not a comment'],
    ]);
    expect(notices.join('\n')).toMatch(/cell F3 has the error #DIV\/0!, like 1 other cell/);
  });

  test('headers', async () => {
    expect(await sheet('Staff').first()).toEqual({ name: 'Ann', team: 'Total Care' });
    expect(await sheet('Names').columns()).toEqual(['a', 'a_2', '_c2', '2024', '7', '_c5']);
    expect(await sheet('Groups').collect()).toEqual([
      { Region: 'North', 'Q1 Units': 1, 'Q1 Price': 2, 'Q2 Units': 3, 'Q2 Price': 4 },
    ]);
  });
});

const book = (options) => spark.read.excel(fixture('openpyxl.xlsx'), options);

test('days may count from 1904', () => expectTimes(spark.read.excel(fixture('from-1904.xlsx'))));

test("a time is the sheet's own in any zone", async () => {
  spark.conf.set('spark.sql.session.timeZone', 'Asia/Tokyo');
  const row = await book({ sheet: 'Times' }).selectExpr('string(day) AS day', 'string(moment) AS moment').first();
  spark.conf.set('spark.sql.session.timeZone', 'UTC');
  expect(row).toEqual({ day: '2024-02-29', moment: '2024-03-31 01:30:15.25' });
});

test("pandas' indexes become columns", async () => {
  const read = (sheet: string) => spark.read.excel(fixture('pandas.xlsx'), { sheet }).collect();
  expect(await read('Indexed')).toEqual(SALES.map((row, _c0) => ({ _c0, ...row })));
  expect(await read('Two levels')).toEqual(SALES);
  expect(await read('One column')).toEqual(SALES.map(({ region }, _c0) => ({ _c0, region })));
});

test('a pattern reads the same sheet of several workbooks', async () => {
  for (const name of ['openpyxl', 'libreoffice']) addFile(`month-${name}.xlsx`, bytesOf(`${name}.xlsx`));
  expect(await spark.read.excel('month-*.xlsx', { sheet: 'Report' }).collect()).toEqual([...SALES, ...SALES]);
});

test('formulas give their saved results, and are refused without them', async () => {
  expect(await spark.read.excel(fixture('libreoffice.xlsx'), { sheet: 'Formulas' }).collect()).toEqual([
    { n: 1, running: 1, word: null },
    { n: 2, running: 3, word: 'big' },
    { n: 3, running: 6, word: 'big' },
  ]);
  await expect(book({ sheet: 'Formulas' }).count()).rejects.toThrow(
    /sheet "Formulas": cell B2 has a formula whose result was not saved, like 5 other cells/,
  );
  expect(await book({ sheet: 'Formulas', mode: 'permissive' }).first()).toEqual({ n: 1, running: null, word: null });
});

test('a number with more digits than Excel keeps is pointed out', async () => {
  await book({ sheet: 'Long' }).count();
  expect(notices.at(-1)).toMatch(/cell A2 is a number of more than 15 digits/);
});

test('the options of delimited text apply', async () => {
  expect(await book({ sheet: 'Report', skipRows: 3, decimal: ',' }).collect()).toEqual(SALES);
  expect(await book({ sheet: 2, header: false, skipRows: 3, schema: { _c1: 'string' } }).collect()).toEqual([
    { _c0: 'South', _c1: '5', _c2: 1234.567 },
  ]);
  expect(await book({ sheet: 'Secret' }).collect()).toEqual([{ pin: 1234 }]);
});

test('a graph and ratings come from sheets', async () => {
  const name = fixture('openpyxl.xlsx');
  const graph = spark.read.graph(name, { sheet: 'Edges', vertices: name, vertexSheet: 'Nodes' });
  expect((await graph.vertices.collect()).map(({ label }) => label)).toEqual(['Ann', 'Bo', 'Cy', 'Di']);
  expect(await graph.edges.orderBy('src').first()).toEqual({ src: 1, dst: 2, weight: 0.5 });
  expect(await spark.read.ratings(name, { sheet: 'Ratings', mode: 'dropmalformed' }).collect()).toEqual([
    { user: 1, item: 10, rating: 4.5 },
  ]);
  await expect(spark.read.ratings(name, { sheet: 'Ratings' }).count()).rejects.toThrow(
    /sheet "Ratings", line 3: .*"five"/,
  );
});

async function archive(name: string, entry: string): Promise<Uint8Array> {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const each of [name, entry]) await writer.add(each, new TextReader('<a/>'));
  return writer.close();
}

function withStatedSize(bytes: Buffer, size: number): Buffer {
  bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

test.each([
  [() => book({ sheet: 'Sails' }), /there is no sheet "Sails". Its sheets are "Empty", "Secret", "Clean"/],
  [() => book({ sheet: 99 }), /no sheet 99, counting from 0/],
  [() => book({ sheet: 'Chart' }), /the sheet "Chart" is empty/],
  [() => spark.read.load(fixture('pandas.xlsx'), { sep: ';' }), /sep.*Excel/],
  [() => spark.read.load(addFile('a.csv', 'a,b\n1,2\n'), { sheet: 0 }), /sheet.*delimited text/],
  [() => spark.read.csv(fixture('pandas.xlsx')), /Read it with spark.read.excel/],
  [() => spark.read.excel(addFile('text.xlsx', 'a,b\n1,2\n')), /Read it with spark.read.csv/],
  [() => spark.read.excel(fixture('old.xls')), /Excel 97-2003 workbook \(.xls\), or a workbook with a password/],
  [() => spark.read.excel(fixture('open.ods')), /OpenDocument spreadsheet/],
  [() => spark.read.excel(addFile('cut.xlsx', bytesOf('pandas.xlsx').subarray(0, 3000))), /damaged or cut short/],
  [
    () => spark.read.excel(addFile('huge.xlsx', withStatedSize(bytesOf('pandas.xlsx'), 2 ** 30))),
    /unpacks to 1.* GiB, and the limit for a workbook is 128 MiB/,
  ],
])('refusal %#', async (read, message) => {
  await expect(read().count()).rejects.toThrow(message);
});

test.each([
  ['[Content_Types].xml', 'xl/workbook.bin', /binary Excel workbook \(.xlsb\)/],
  ['[Content_Types].xml', 'word/document.xml', /Word or PowerPoint/],
  ['a.csv', 'b.csv', /ZIP archive/],
])('an archive of %s and %s is refused by name', async (first, second, message) => {
  const name = addFile(`${second.replace('/', '-')}.zip`, await archive(first, second));
  await expect(spark.read.load(name).count()).rejects.toThrow(message);
});
