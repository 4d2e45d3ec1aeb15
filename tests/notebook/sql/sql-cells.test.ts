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
