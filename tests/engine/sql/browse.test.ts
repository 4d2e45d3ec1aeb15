import { describe, expect, test } from 'vitest';
import { arrayBrowser } from '../../../src/engine/sql/browse/array-browser.ts';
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
