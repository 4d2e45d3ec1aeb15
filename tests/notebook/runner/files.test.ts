import { expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });
const { runner, result } = notebook;

test('a changed file makes stale the cells whose actions read it, also from a kept result', async () => {
  notebook.addFile('a.csv', 'n\n1\n');
  notebook.addFile('b.csv', 'n\n1\n');
  const cells = await notebook.run(
    "const table = spark.read.csv('a.csv').cache()",
    'const rows = await table.count()',
    'await table.count()',
    "await spark.read.csv('b.csv').count()",
    'rows * 10',
  );
  notebook.addFile('a.csv', 'n\n1\n2\n');
  expect(cells.map(({ id }) => result(id).stale)).toEqual([false, true, true, false, true]);
  await runner.runStale();
  expect(cells.map(({ id }) => result(id).text)).toEqual(['', '', '2', '1', '20']);
});

test('adding a missing file makes stale the cell that failed for want of it', async () => {
  const [cell] = await notebook.run("\nspark.read.csv('late.csv')");
  expect(cell).toMatchObject({ status: 'failed', stale: false, error: { details: { site: { line: 2 } } } });
  notebook.addFile('late.csv', 'n\n1\n');
  expect(result(cell.id).stale).toBe(true);
});

test('a cell that writes a file makes its readers stale', async () => {
  const [writer, reader] = await notebook.run(
    "await sc.parallelize(['n', '1']).saveAsTextFile('out.csv', { mode: 'overwrite' })",
    "await spark.read.csv('out.csv').count()",
  );
  expect(reader).toMatchObject({ text: '1', stale: false });
  await runner.run(writer.id);
  expect([result(writer.id).stale, result(reader.id).stale]).toEqual([false, true]);
});
