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

test('an append makes readers stale, and run again below an overwrite adds its rows once', async () => {
  const [, appender, reader] = await notebook.run(
    "await spark.range(2).write.mode('overwrite').parquet('log/')",
    "await spark.range(3).write.mode('append').parquet('log')",
    "await spark.read.parquet('log').count()",
  );
  expect(reader).toMatchObject({ text: '5', stale: false });
  await runner.run(appender.id);
  expect(result(reader.id).stale).toBe(true);
  await runner.runStale();
  expect(result(reader.id).text).toBe('5');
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

test('a new file makes stale the cells whose patterns or lists cover it', async () => {
  notebook.addFile('day-1.csv', 'n\n1\n');
  notebook.addFile('other.csv', 'n\n1\n');
  const cells = await notebook.run(
    "await spark.read.csv('day-*.csv').count()",
    "await spark.read.csv(['other.csv', 'day-[0-9].csv']).count()",
    "await spark.read.csv('oth*.csv').count()",
  );
  for (const [content, count] of [
    ['n\n2\n', 2],
    ['n\n2\n3\n', 3],
  ] as const) {
    notebook.addFile('day-2.csv', content);
    expect(cells.map(({ id }) => result(id).stale)).toEqual([true, true, false]);
    await runner.runStale();
    expect(cells.map(({ id }) => Number(result(id).text))).toEqual([count, count + 1, 1]);
  }
});

test('a cell that writes into a folder makes stale the readers of that folder', async () => {
  const [writer, reader] = await notebook.run(
    "await spark.range(2).write.csv('days/1.csv', { mode: 'overwrite' })",
    "await spark.read.csv('days').count()",
  );
  expect(reader).toMatchObject({ text: '2', stale: false });
  await runner.run(writer.id);
  expect([result(writer.id).stale, result(reader.id).stale]).toEqual([false, true]);
});
