import { format } from 'node:util';
import { describe, expect, test } from 'vitest';
import { checkedOutput } from '../../../src/notebook/runner/validation.ts';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });
const runOne = async (source: string) => (await notebook.run(source))[0];

describe('what a cell shows', () => {
  test('its last expression, awaited, after what it displayed and printed, in order', async () => {
    const { outputs } = await runOne(`
      console.log('a'); display(spark.createDataFrame([{ n: 1 }])); console.log('b'); console.log('c')
      console.warn('d'); Promise.resolve(7n)`);
    expect(outputs).toMatchObject([
      { kind: 'log', text: 'a' },
      { kind: 'table', rows: [[1]] },
      { kind: 'log', level: 'log', text: 'b\nc' },
      { kind: 'log', level: 'warn', text: 'd' },
      { kind: 'value', text: '7n' },
    ]);
  });

  test('console.log as Node formats it', async () => {
    class Point {
      x = 1;
    }
    const loop: Record<string, unknown> = {};
    loop.self = loop;
    const { text } = await runOne(`
      class Point { x = 1 }
      const loop = {}; loop.self = loop
      console.log('%s!', 'hi', 2n ** 64n, -0, new Map([['k', new Set([1])]]), new Point(), loop, ['s'], new Date(0))`);
    expect(text).toBe(
      format('%s!', 'hi', 2n ** 64n, -0, new Map([['k', new Set([1])]]), new Point(), loop, ['s'], new Date(0)),
    );
  });

  test('a value as it was when it was displayed', async () => {
    expect((await runOne('const xs = [1]; display(xs); xs.push(2); xs')).text).toBe('[ 1 ]\n[ 1, 2 ]');
  });

  test('what a function from above prints goes under the cell that called it', async () => {
    const cells = await notebook.run('const say = () => { console.log("x"); display(1) }', 'say()');
    expect(cells.map(({ text }) => text)).toEqual(['', 'x\n1']);
  });

  test('an array of plain objects as a table', async () => {
    const { outputs } = await runOne(`[{ a: 1, f: [1] }, JSON.parse('{"a": 2.5, "__proto__": "p"}')]`);
    expect(outputs).toEqual([
      {
        kind: 'table',
        columns: [
          { name: 'a', type: 'double' },
          { name: 'f', type: 'array' },
          { name: '__proto__', type: 'string' },
        ],
        rows: [
          [1, '[ 1 ]', null],
          [2.5, null, 'p'],
        ],
        totalRows: 2,
        source: { code: expect.stringMatching(/^\[\{ a: 1.*\]$/), isFrame: false },
        handle: expect.any(String),
      },
    ]);
  });

  test('only so much, but always its result', async () => {
    const [lines, table, long, plots] = await notebook.run(
      'for (let i = 0; i < 1e6; i++) console.log(i); "end"',
      'Array.from({ length: 5000 }, (_, i) => ({ i }))',
      '"x".repeat(1e7)',
      'for (let i = 0; i < 20; i++) display(Plot.lineY(new Int8Array(100_000)))',
    );
    expect(lines.outputs.map(({ kind }) => kind)).toEqual(['log', 'notice', 'value']);
    expect(lines.text).toMatch(/\n9999\n.*first 10,000 printed lines.*\nend$/);
    expect(table.outputs[0]).toMatchObject({ rows: { length: 1000 }, totalRows: 5000 });
    expect(plots.outputs.map(({ kind }) => kind)).toEqual([...Array(10).fill('plot'), 'notice']);
    expect(long.text).toHaveLength(200_000);
  });
});

describe('errors', () => {
  test.each([
    ['1\nconst = 2', 'SyntaxError', 2],
    ['const ratings = 1\n\nratngs', 'ratngs is not defined. Did you mean "ratings"?', 3],
    ['\nawait spark.configure({ executor: 2 })', 'Did you mean "executors"?', 2],
    ['throw { code: 7 }', '{ code: 7 }', undefined],
  ])('%j fails at its line', async (source, message, line) => {
    const { status, text, error } = await runOne(source);
    expect({ status, text, line: error!.details.site?.line }).toEqual({
      status: 'failed',
      text: expect.stringContaining(message),
      line,
    });
  });

  test('a forgotten await is shown under its cell and kills nothing', async () => {
    const [first, second] = await notebook.run(
      'let go; (async () => { await new Promise((r) => (go = r))\nthrow new Error("late") })(); 1',
      'go(); setTimeout(() => null.x); await new Promise((r) => setTimeout(r, 5)); 2',
    );
    expect(first).toMatchObject({ status: 'done', error: { details: { site: { cell: first.id, line: 2 } } } });
    expect(first.text).toMatch(/late\n.*`await` missing/);
    expect(second).toMatchObject({ status: 'done', text: expect.stringMatching(/nothing caught it.\n2$/) });
  });
});

describe('what a kernel sends is not believed', () => {
  const circular: unknown[] = [];
  circular.push(circular);
  const plotOf = (...args: unknown[]) => ({ kind: 'plot', call: { $plotCall: 'plot', args } });

  test.each([
    ['nothing', null],
    ['an unknown kind', { kind: 'html', text: '<b>' }],
    ['an object for text', { kind: 'value', text: { toString: 1 } }],
    ['a table without rows', { kind: 'table', columns: [], totalRows: 1 }],
    ['a call that Plot does not have', plotOf({ marks: [{ $plotCall: 'constructor', args: [] }] })],
    ['a plot that holds itself', plotOf(circular)],
  ])('%s becomes an error', (_, sent) => {
    expect(checkedOutput(sent)).toMatchObject({
      kind: 'error',
      error: { message: expect.stringContaining('not valid') },
    });
  });
});
