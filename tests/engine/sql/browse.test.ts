import { describe, expect, test } from 'vitest';
import { arrayBrowser } from '../../../src/engine/sql/browse/array-browser.ts';
import { parseFilter } from '../../../src/engine/sql/browse/filter-syntax.ts';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();

// By code point, the emoji (U+1F600) comes last. By UTF-16 unit, its surrogates would precede U+FF21 and U+FFFD.
const TEXTS = ['', 'B', 'a', 'long prefix \uFF21', 'long prefix 😀', 'é', '\uFF21', '\uFFFD', '😀'];
const NUMBERS = [-Infinity, -1.5, 0, 2, Infinity, NaN];

const sourceOf = (value) => (typeof value === 'string' ? JSON.stringify(value) : String(value));

describe.each([
  ['a DataFrame', (rows) => `spark.createDataFrame(${rows})`],
  ['an array', (rows) => rows],
])('%s', (_, display) => {
  async function tableOf(values) {
    const rows = [null, ...values.toReversed()].map((value) => `{ value: ${sourceOf(value)} }`);
    const [cell] = await notebook.run(display(`[${rows.join()}]`));
    return cell.outputs.find(({ handle }) => handle);
  }

  test.each([
    ['text by code point', TEXTS],
    ['NaN after every other number', NUMBERS],
  ])('orders %s, with nulls last in both directions', async (_, values) => {
    const table = await tableOf(values);
    for (const descending of [false, true]) {
      const page = await notebook.runner.ask(table, 'rows', { start: 0, count: 100, order: { column: 0, descending } });
      expect(page.flat()).toEqual([...(descending ? values.toReversed() : values), null]);
    }
  });

  test('filters by words and comparisons, and takes the text for nothing but text', async () => {
    const [cell] = await notebook.run(
      display(`[
        { n: 1, 'home town': 'Zürich', paid: 4, day: new Date('2024-03-01') },
        { n: 2, 'home town': "O'Hare 100%", paid: 1500.5, day: new Date('2024-03-31T12:00Z') },
        { n: 3, 'home town': 'New York', paid: NaN, day: new Date('2024-04-01') },
        { n: 4, 'home town': null, paid: -2, day: null },
      ]`),
    );
    const table = cell.outputs.find(({ handle }) => handle);
    const expected = {
      ZURICH: [1],
      'york new': [3],
      '"york new"': [],
      "o'hare": [2],
      '%': [2],
      '.*': [],
      "' OR 1=1 --": [],
      'Home Town: r paid>=4': [1, 2],
      'home town = "new york"': [3],
      'home town != zurich': [2, 3],
      'home town = null': [4],
      'paid > 1,000': [2],
      'paid: 4.0': [1],
      'paid < abc': [],
      'paid >': [1, 2, 3, 4],
      'day = 2024-03': [1, 2],
      'day > 2024-03': [3],
      '12:00': [2],
    };
    for (const [text, numbers] of Object.entries(expected)) {
      const filter = parseFilter(text, table.columns);
      const rows = await notebook.runner.ask(table, 'rows', { start: 0, count: 9, filter });
      expect(
        rows.map(([n]) => n),
        text,
      ).toEqual(numbers);
    }
  });

  test('counts, sorts, summarises and downloads the rows that pass, beyond the first page', async () => {
    const [cell] = await notebook.run(display('Array.from({ length: 3000 }, (_, n) => ({ n }))'));
    const table = cell.outputs.find(({ handle }) => handle);
    const request = { filter: parseFilter('n > 1000 999', table.columns), order: { column: 0, descending: true } };
    const { ask } = notebook.runner;
    expect(await ask(table, 'count', request)).toBe(2);
    expect(await ask(table, 'rows', { ...request, start: 0, count: 9 })).toEqual([[2999], [1999]]);
    expect(await ask(table, 'summary', { ...request, column: 0 })).toMatchObject({
      distinct: 2,
      range: { mean: 2499 },
    });
    expect(await (await ask(table, 'csv', request)).text()).toBe('"n"\r\n2999\r\n1999\r\n');
  });

  test('downloads text in the same order', async () => {
    const csv = await notebook.runner.ask(await tableOf(TEXTS), 'csv', { order: { column: 0, descending: false } });
    expect((await csv.text()).split('\r\n')).toEqual(['"value"', ...TEXTS.map((text) => `"${text}"`), '', '']);
  });
});

test('a mixed column has numbers first, then text, then other values, and a page past its end is empty', () => {
  const cells = [{ a: 1 }, 'x', undefined, NaN, 3n, true, '10', -2, new Date(5)];
  const browser = arrayBrowser({
    columns: [{ name: 'value', type: 'mixed' }],
    totalRows: cells.length,
    cellAt: (row) => cells[row],
  });
  const order = { column: 0, descending: false };
  const expected = [-2, true, 3n, new Date(5), NaN, '10', 'x', { a: 1 }, undefined];
  expect(browser.rows({ start: 0, count: 100, order }).flat()).toEqual(expected);
  expect(browser.rows({ start: 100, count: 100, order })).toEqual([]);
});

describe.each([
  ['the kernel', (table) => (question, request) => notebook.runner.ask(table, question, request)],
  [
    'the page, which has all of a short table,',
    ({ columns, rows }) => {
      const browser = arrayBrowser({ columns, totalRows: rows.length, cellAt: (row, i) => rows[row][i] });
      return async (question, request) => browser[question](request);
    },
  ],
])('%s', (_, askerFor) => {
  async function browse(sql: string, order: { column: number; descending: boolean }) {
    const [cell] = await notebook.run({ sql });
    const [table] = cell.outputs;
    const ask = askerFor(table);
    const shown = async (text: string) => {
      const rows = await ask('rows', { start: 0, count: 9, order, filter: parseFilter(text, table.columns) });
      return rows.map(([first]) => first);
    };
    return { table, ask, shown };
  }

  test('sorts, filters, summarises and downloads decimals with all their digits', async () => {
    const digits = ['-0.50', '9.00', '10.00', '12345678901234567890.11', '12345678901234567890.12'];
    const values = digits.toReversed().map((text) => `(${text})`);
    const order = { column: 0, descending: false };
    const { table, ask, shown } = await browse(`SELECT d, 0.1F f, X'0AFF' b FROM VALUES ${values.join()} t(d)`, order);

    expect(table.rows[0]).toEqual([digits[4], 0.1, '[0A FF]']);
    expect(await shown('f = 0.1')).toEqual(digits);
    expect(await shown('d = 9')).toEqual(['9.00']);
    expect(await shown('d < -0.4')).toEqual(['-0.50']);
    expect(await shown('d > 12345678901234567890.11')).toEqual([digits[4]]);
    const summary = await ask('summary', { column: 0 });
    expect(summary).toMatchObject({ distinct: 5, range: { min: digits[0], max: digits[4] } });
    const csv = await ask('csv', { order });
    expect((await csv.text()).split('\r\n').slice(1, -1)).toEqual(digits.map((text) => `${text},0.1,"[0A FF]"`));
  });

  test('sorts and filters intervals by their length', async () => {
    const sql = 'SELECT id, INTERVAL 100 HOURS * id wait, INTERVAL 7 MONTHS * id term FROM range(4)';
    const { shown } = await browse(sql, { column: 1, descending: true });
    expect(await shown('')).toEqual([3, 2, 1, 0]);
    expect(await shown('wait > "9 days"')).toEqual([3]);
    expect(await shown('wait <= "100 hours"')).toEqual([1, 0]);
    expect(await shown('wait > 5')).toEqual([]);
    expect(await shown('wait < "1 year"')).toEqual([]);
    expect(await shown('term = "14 months"')).toEqual([2]);
    expect(await shown('term > 0-7')).toEqual([3, 2]);
  });
});

test.each([
  ['timestamp', 'UTC', '2024-06-01T12:00:00.000Z'],
  ['timestamp', 'Asia/Tokyo', '2024-06-01T12:00:00.000'],
  ['timestamp_ntz', 'UTC', '2024-06-01T12:00:00.000'],
])('the CSV of rows on the page calls a %s shown in %s UTC only if it is', async (type, timeZone, text) => {
  const noon = new Date('2024-06-01T12:00Z');
  const columns = [
    { name: 'at', type },
    { name: 'all', type: `array<${type}>` },
  ];
  const browser = arrayBrowser({ columns, timeZone, totalRows: 1, cellAt: (_, i) => [noon, [noon]][i] });
  expect((await browser.csv({}).text()).split('\r\n')[1]).toBe(`${text},"[""${text}""]"`);
});
