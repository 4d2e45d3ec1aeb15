// The cells that the page writes, for a dropped file and for a table's chart, run as Python.
import { expect, test } from 'vitest';
import type { Inspection } from '../../../src/io/files/inspect/inspect.ts';
import { starterCell } from '../../../src/ui/files/starter-cell.ts';
import { chartCell } from '../../../src/ui/outputs/table/chart-cell.ts';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });

const RATINGS = Array.from({ length: 200 }, (_, i) => `${i % 20},${(i * 7) % 23},${1 + (i % 5)}`).join('\n');

test.each([
  ['in.csv', 'a;b\n1,5;x', { sep: ';', decimal: ',', header: true }, { kind: 'table', format: 'delimited' }, ['table']],
  ['len.txt', 'a\nb', {}, { kind: 'lines' }, ['table']],
  [
    'ties.csv',
    'src,dst\n1,2\n2,3',
    { directed: false, vertices: 'names.csv' },
    { kind: 'graph', label: "it's {x}" },
    ['table', 'plot', 'graph'],
  ],
  ['stars.csv', `user,item,rating\n${RATINGS}`, {}, { kind: 'ratings' }, ['log', 'table']],
])('the first cell for %s runs', async (name, text, options, inspection, kinds) => {
  notebook.addFile('names.csv', "id,it's {x}\n1,a\n2,b\n3,c");
  notebook.addFile(name, text);
  const [cell] = await notebook.run({ python: starterCell(name, options, inspection as Inspection, [], 'python') });
  expect(
    cell.outputs.map(({ kind }) => kind),
    cell.text,
  ).toEqual(kinds);
});

async function chartOf(frame: string, arrangement = {}) {
  const [shown] = await notebook.run({ python: `rows = ${frame}\nrows` });
  const { outputs, text } = await notebook.append({ python: chartCell(shown.outputs[0], arrangement, 'python')! });
  expect(
    outputs.map(({ kind }) => kind),
    text,
  ).toEqual(['plot']);
  return outputs[0].call.args[0].marks[0];
}

test.each([
  ['lineY', "spark.range(9).selectExpr('id AS year', 'id * 2 AS sales')"],
  ['dot', "spark.range(20000).selectExpr('id AS weight', 'id / 2 AS height')"],
  ['rectY', "spark.range(60).selectExpr('id AS userId', 'id % 5 AS rating')"],
  ['barX', `spark.range(300).selectExpr("concat('n', id) AS name", 'id * 2 AS flights')`],
])('Plot.%s draws %s', async (mark, frame) => expect((await chartOf(frame)).$plotCall).toBe(mark));

test('names stay text in a chart, whose rows are those that pass the filter', async () => {
  const name = `a.b'", true: $data { F }`;
  const frame = `spark.createDataFrame([(f'n{i % 2}', i) for i in range(200)], [${JSON.stringify(name)}, 'x'])`;
  const { args } = await chartOf(frame, { filter: { text: 'x < 100', rowCount: 100 } });
  expect(args[0]).toEqual([
    { [name]: 'n1', 'Mean of x': 50 },
    { [name]: 'n0', 'Mean of x': 49 },
  ]);
});

test.each([undefined, 'totals'])("a SQL cell's table is charted in Python (its name is %s)", async (name) => {
  const [shown] = await notebook.run({ sql: "SELECT 'a\\\\${b}' AS `shop name`,\n  2 AS total", name });
  const { outputs, text } = await notebook.append({ python: chartCell(shown.outputs[0], {}, 'python')! });
  expect(outputs[0].call?.args[0].marks[0].args[0], text).toEqual([{ 'shop name': 'a\\${b}', total: 2 }]);
});
