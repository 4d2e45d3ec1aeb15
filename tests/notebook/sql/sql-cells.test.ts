import { expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });
const { runner, result } = notebook;
const viewOf = (n: number) => `spark.createDataFrame([{ n: ${n} }]).createOrReplaceTempView('Numbers')`;
const rowsOf = (id: string) => result(id).outputs[0].rows;

test('a named SQL cell shows its result, and gives it as a variable and as a view', async () => {
  const ids = notebook.setCells(
    viewOf(1),
    { sql: 'SELECT n + 1 AS m\nFROM numbers', name: 'best' },
    { sql: 'SELECT m * 10 AS k FROM best' },
    '(await best.first()).m',
  );
  await runner.run(ids[2]);
  await runner.run(ids[3]);
  expect([rowsOf(ids[1]), rowsOf(ids[2]), result(ids[3]).text]).toEqual([[[2]], [[20]], '2']);
});

test('a cell sees the nearest view above it, and follows its changes', async () => {
  const query = { sql: 'SELECT n FROM numbers' };
  const [, first, redefiner, second] = await notebook.run(viewOf(1), query, viewOf(2), query);
  await runner.run(first.id);
  expect([rowsOf(first.id), rowsOf(second.id)]).toEqual([[[1]], [[2]]]);
  notebook.remove(redefiner.id);
  expect([result(first.id).stale, result(second.id).stale]).toEqual([false, true]);
  await runner.runStale();
  expect(rowsOf(second.id)).toEqual([[1]]);
});

test('a view that SQL creates is made when a cell needs it', async () => {
  const ids = notebook.setCells({ sql: 'CREATE TEMP VIEW made AS SELECT 5 AS n' }, { sql: 'SELECT n FROM made' });
  await runner.run(ids[1]);
  expect(rowsOf(ids[1])).toEqual([[5]]);
});

const FRAME = 'spark.createDataFrame([{ n: 5 }])';

test.each([
  ['a variable', ["const name = 'v1'", `${FRAME}.createOrReplaceTempView(name)`]],
  ['a loop', [`for (const i of [0, 1]) ${FRAME}.createOrReplaceTempView(\`v\${i}\`)`]],
  ['a helper', [`const register = (name) => ${FRAME}.createTempView(name)`, "register('v1')"]],
  ['a helper that knows the name', [`function register() { ${FRAME}.createTempView('v1') }`, 'register()']],
  ['interpolated SQL', ['spark.sql(`CREATE TEMP VIEW v${1} AS SELECT 5 AS n`)']],
  ['SQL in a variable', ["const text = 'CREATE TEMP VIEW v1 AS SELECT 5 AS n'", 'spark.sql(text)']],
])('a view whose name comes from %s is made when a cell needs it', async (_, makers) => {
  const ids = notebook.setCells('const unused = 1', ...makers, { sql: 'SELECT n FROM v1' });
  await runner.run(ids.at(-1)!);
  expect([rowsOf(ids.at(-1)!), result(ids[0]).status]).toEqual([[[5]], 'idle']);
});

test.each(['spark.table(name)', 'spark.sql(`SELECT n FROM ${name}`)', 'open(name)'])(
  '%s has its view made first',
  async (reader) => {
    const ids = notebook.setCells("const name = 'numbers', open = (view) => spark.table(view)", viewOf(5), reader);
    await runner.run(ids[2]);
    expect(rowsOf(ids[2])).toEqual([[5]]);
  },
);

test('the list of views follows every view above it', async () => {
  const [first, , lister] = await notebook.run(
    viewOf(1),
    { sql: 'SELECT 1', name: 'b' },
    'spark.catalog.listTables().length',
  );
  notebook.remove(first.id);
  await runner.runStale();
  expect([lister.text, result(lister.id).text]).toEqual(['2', '1']);
});

test("a deleted cell's view is gone", async () => {
  const [definer, reader] = await notebook.run(viewOf(1), "await spark.sql('SELECT * FROM numbers').count()");
  notebook.remove(definer.id);
  await runner.runStale();
  expect([reader.text, result(reader.id).status]).toEqual(['1', 'failed']);
});

test.each([
  ['SELECT n\nFROM numbers\nWHERE n > > 1', 3],
  ['SELECT n,\n  nn\nFROM numbers', 2],
  ['SELECT n\n\n\nFROM numbrs', 4],
])('%j fails at its line of the cell', async (sql, line) => {
  const [, cell] = await notebook.run(viewOf(1), { sql });
  expect(cell.error!.details.site).toEqual({ cell: cell.id, line });
});

test("a SQL cell's text and name stay text", async () => {
  const [quoted, misnamed] = await notebook.run(
    { sql: "SELECT '${1}`' AS `a b`" },
    { sql: 'SELECT 1', name: 'a = 1; b' },
  );
  expect(rowsOf(quoted.id)).toEqual([['${1}`']]);
  expect(misnamed.text).toContain('must be one word');
});
