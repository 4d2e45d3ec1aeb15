import { expect, test } from 'vitest';
import { chartCell } from '../../../../src/ui/outputs/table/chart-cell.ts';
import { useNotebook } from '../../../support/notebook.ts';

const notebook = useNotebook();

const rowsOf = (count: number, row: string): string => `Array.from({ length: ${count} }, (_, i) => (${row}))`;

async function chartFor(source: string): Promise<string | undefined> {
  const [cell] = await notebook.run(source);
  return chartCell(cell.outputs.find(({ kind }) => kind === 'table'));
}

test.each([
  ['lineY', rowsOf(9, '{ day: new Date(i * 864e5), sales: i }')],
  ['dot', `Promise.resolve(${rowsOf(60, '{ id: i, weight: i, height: i / 2 }')})`],
  ['rectY', `display(${rowsOf(60, '{ userId: i, rating: i % 5 }')}); 1`],
  ['barX', `new Map<string, number>([['a', 1]]).entries().toArray().map(([k, n]): object => ({ k, n })) as object[]`],
  ['barX', rowsOf(6, '{ colour: `c${i % 2}` }')],
  ['barX', `spark.range(300).selectExpr("concat('n', id) AS name", 'id * 2 AS flights')`],
])('Plot.%s draws %s', async (mark, source) => {
  const [cell] = await notebook.run((await chartFor(source))!);
  expect(cell.outputs).toMatchObject([{ kind: 'plot', call: { args: [{ marks: [{ $plotCall: mark }] }] } }]);
});

test('names stay text in the cell, and a name with several rows gets their mean', async () => {
  const name = "a.b`'); throw 1; //";
  const rows = rowsOf(200, `{ ${JSON.stringify(name)}: 'n' + (i % 2), 'x y': i }`);
  const [cell] = await notebook.run((await chartFor(`spark.createDataFrame(${rows})`))!);
  expect(cell.outputs[0].call.args[0].marks[0].args[0]).toEqual([
    { [name]: 'n1', 'Mean of x y': 100 },
    { [name]: 'n0', 'Mean of x y': 99 },
  ]);
});

test.each([
  'for (const rows of [[{ a: 1 }]]) display(rows)',
  'let rows = [{ a: 1 }]; display(rows); rows = []; 1',
  'const rows = [{ a: 1 }]; display(rows); rows.push({ a: 2 })',
  'display([{ a: 1 }]); display([{ a: 2 }])',
])('there is no chart where a cell below could get other rows: %s', async (source) => {
  expect(await chartFor(source)).toBeUndefined();
});

test.each(['spark.createDataFrame(rows)', 'rows'])(
  'the chart of %s has only the rows that pass its filter',
  async (table) => {
    const rows = rowsOf(30, "{ town: (i % 2 ? 'Zürich ' : 'Bern ') + i, sales: i }");
    const [shown] = await notebook.run(`const rows = ${rows}; ${table}`);
    const filter = { text: '"zurich 2" sales > 26', rowCount: 2 };
    const cell = await notebook.append(chartCell(shown.outputs[0], { filter })!);
    expect(cell.outputs[0].call.args[0].marks[0].args[0]).toEqual([
      { town: 'Zürich 27', sales: 27 },
      { town: 'Zürich 29', sales: 29 },
    ]);
  },
);
