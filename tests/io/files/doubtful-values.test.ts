import { beforeEach, describe, expect, test } from 'vitest';
import { messageOf, optionsIn } from '../../support/advice.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, addFile, notices } = useSpark();
let files = 0;
const csv = (content, options?) => spark.read.csv(addFile(`table-${++files}.csv`, content), options);
const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i)}\n`).join('');
const column = async (fields, options?) =>
  (await csv(`x,y\n${fields.map((field) => `${field},1\n`).join('')}`, options).collect()).map(({ x }) => x);
const day = (text) => new Date(text);

beforeEach(() => void notices.splice(0));

describe('values', () => {
  test.each([
    [
      ['"52,000.00"', '" 1,250.50 "'],
      [52_000, 1250.5],
    ],
    [['"January 5, 2020"'], [day('2020-01-05')]],
    [
      ['"1,23,456.5"', '1 234.5', "1'234"],
      [123_456.5, 1234.5, 1234],
    ],
    [
      ['−5', '７'],
      [-5, 7],
    ],
    [
      ['"12"', '"13"'],
      ['12', '13'],
    ],
  ])('%j are read with no remark', async (fields, expected) => {
    expect([await column(fields), notices]).toEqual([expected, []]);
  });

  test.each([
    [['2.50', '(1.00)', '"(1,200.00)"', '3.25-'], [2.5, -1, -1200, -3.25], /"\(1.00\)" on line 3.*negative/],
    [['#DIV/0!', '#N/A', '2'], [null, null, 2], /"#DIV\/0!" on line 2.*null/],
  ])('%j are read, and the user is told how', async (fields, expected, remark) => {
    expect(await column(fields)).toEqual(expected);
    expect(notices.join()).toMatch(remark);
  });

  test('where all text is quoted, as by R, quotes mark text whatever it holds', async () => {
    expect(await csv('"x","n"\n"1,234.5",1\n').collect()).toEqual([{ x: '1,234.5', n: 1 }]);
  });

  test.each([
    [
      ['5', '(3)'],
      [5, -3],
    ],
    [
      ['"$1,200.50"', '-$3.00', '($4.00)', '$ (5.00)'],
      [1200.5, -3, -4, -5],
    ],
    [
      ['12%', '-0.5 %'],
      [12, -0.5],
    ],
    [['CHF 5'], [5]],
    [
      ['"1 234,5"', '"2,5"'],
      [1234.5, 2.5],
    ],
    [['02-13-24'], [day('2024-02-13')]],
    [
      ['1', '2', 'NA', 'unknown'],
      [1, 2, null, null],
    ],
  ])('%j stay text, with advice that reads them', async (fields, expected) => {
    expect(typeof (await column(fields))[0]).toBe('string');
    expect(await column(fields, optionsIn(notices[0]))).toEqual(expected);
  });

  test('the advice for a quoted date names its type, and that for a unit names the units of all columns', async () => {
    const content = 'a;b;c\n"January 5, 2020";5 €;7%\n';
    await csv(content).count();
    const options = { ...optionsIn(notices[0]), ...optionsIn(notices[1]) };
    expect(await csv(content, options).collect()).toEqual([{ a: day('2020-01-05'), b: 5, c: 7 }]);
  });
});

describe('a year of two digits', () => {
  test.each([
    [
      ['1/15/55', '12/31/20'],
      ['1955-01-15', '2020-12-31'],
    ],
    [['25/12/55'], ['1955-12-25']],
    [
      ['24/01/15', '99/02/28'],
      ['2024-01-15', '1999-02-28'],
    ],
    [['15-Jan-55'], ['1955-01-15']],
  ])('in %j is a question, whose advice works', async (fields, expected) => {
    const message = await messageOf(column(fields));
    expect(message).toMatch(/line 2: .* has two digits for its year/);
    expect(await column(fields, optionsIn(message))).toEqual(expected.map(day));
    expect(await column(fields, optionsIn(message, 1))).toEqual(fields);
  });

  test('is found late among full years, and under a declared type', async () => {
    await expect(column([...Array(1000).fill('2024-01-15'), '24/01/15'])).rejects.toThrow(/line 1002: .*'yy\/MM\/dd'/);
    await expect(column(['24/01/15'], { schema: { x: 'date' } })).rejects.toThrow(/two digits/);
    const json = spark.read.json(addFile('born.json', '{"x":"25/12/55"}'), { schema: { x: 'date' } });
    await expect(json.count()).rejects.toThrow(/dateFormat/);
  });

  test('with only the order given, the user is told which years are meant', async () => {
    expect(await column(['24/01/15'], { dateFormat: 'yy/MM/dd' })).toEqual([day('2024-01-15')]);
    expect(notices.join()).toMatch(/1969 to 2068/);
  });
});

describe('a header of numbers', () => {
  test.each(['region,2024', 'region,2024,2023', 'region,2024-01-13,2024-01-14', 'region,1,2,3', '2023,2024'])(
    '%s names the columns, and the user is told',
    async (header) => {
      const names = header.split(',');
      const row = (label, value) => names.map((name) => (name === 'region' ? label : value)).join();
      expect(await csv(`${header}\n${row('north', 10)}\n${row('south', 5)}\n`).columns()).toEqual(names);
      expect(notices.join()).toMatch(/header: false/);
    },
  );

  test('a first row like the others is data, and one that could be either is a question', async () => {
    expect(await csv('Heat,1995\nUp,2009\n').count()).toBe(2);
    expect(notices.join()).toMatch(/header: true/);
    await expect(csv('ann,2000\nbo,3500\ncy,800\n').count()).rejects.toThrow(/line 1: .*header: true/);
  });
});

describe('a stray quote', () => {
  test.each(['\t', ','])('that another closes rows later is a question, between %j', async (sep) => {
    const content = 'key,title,year\nt1,"Open ended,1940\nt2,Plain,1950\nt3,Single 12",1960\n'.replaceAll(',', sep);
    const message = await messageOf(csv(content, { mode: 'dropmalformed' }).count());
    expect(message).toMatch(/line 2: the quote .* is closed 2 lines later/);
    expect([await csv(content, optionsIn(message)).count(), await csv(content, optionsIn(message, 1)).count()]).toEqual(
      [3, 1],
    );
  });

  test('is found where it spans splits', async () => {
    const plain = lines(2000, (i) => `${i},plain`);
    await expect(csv(`n,title\n${plain}1,"Open\n${plain}2,12"\n${plain}`).count()).rejects.toThrow(
      /line 2002: the quote/,
    );
  });

  test.each([
    ['text,label\n"Dear Ann,\nthanks",pos\n', 1],
    ['text,stars\nok,3\n"Hi,\nfine",5\n', 2],
    ['name,note\nBo,"Well, no"\nAnn,"Hi\nThanks,Bo"\n', 2],
  ])('is not seen in the letters of %j', async (content, count) => {
    expect(await csv(content).count()).toBe(count);
  });

  test('is not seen in inches, nor in an address', async () => {
    const table = csv('who,x\nAnn,5" disk\nBo,"12 Main St\nSpringfield, IL"\nCy,3" nail\n');
    expect((await table.collect()).map(({ x }) => x)).toEqual(['5" disk', '12 Main St\nSpringfield, IL', '3" nail']);
  });
});

test('among only text a lone "" is a row of nulls, and a row of separators is no row', async () => {
  expect(await csv('a,b\nx,y\n"",\n,\n').collect()).toEqual([
    { a: 'x', b: 'y' },
    { a: null, b: null },
  ]);
});
