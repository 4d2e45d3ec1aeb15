import { expect, test, vi } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();
const statuses = () => notebook.runner.manager.log.streams.map(({ status }) => status);
const become = (...expected: string[]) => vi.waitFor(() => expect(statuses()).toEqual(expected), 20_000);

test('running its cell again, Stop, deleting the cell and a restart each end a stream', async () => {
  const [, starter] = await notebook.run(
    'const events = spark.readStream.push()',
    "const query = events.map((n) => [n, 1]).saveTo('seen').start()",
  );
  await notebook.runner.run(starter.id);
  await become('stopped', 'running');
  await notebook.runner.stop();
  await become('stopped', 'stopped');
  await notebook.runner.run(starter.id);
  notebook.remove(starter.id);
  await become('stopped', 'stopped', 'stopped');
  await notebook.append("events.saveTo('seen').start()");
  await notebook.runner.restart();
  await become('stopped', 'stopped', 'stopped', 'stopped');
  expect((await notebook.append('await spark.range(3).count()')).text).toBe('3');
});

test('closures, accumulators and errors work in every batch, and show under the cell that started the stream', async () => {
  const [starter, feeder] = await notebook.run(
    `const [lines, seen, draws] = [spark.readStream.push(), sc.accumulator(0), new Set()]
     const query = lines
       .map((line) => { seen.add(1); return [line.trim(), Math.random()] })
       .foreachBatch(async (batch) => draws.add((await batch.first())[1]))
       .start({ maxBatchRows: 1 })`,
    `await lines.push('a', 5, 'a'); await query.stop(); [seen.value, draws.size]`,
  );
  expect(feeder.text).toBe('[ 3, 2 ]');
  expect(starter.text).toBe('Passed over the malformed event 5: line.trim is not a function (line 3)');
});

test('running its cell again ends a batch that would never end', async () => {
  const [{ id }] = await notebook.run(
    "spark.readStream.replay(spark.range(1)).map(() => { for (;;); }).saveTo('never').start()",
  );
  const isStuck = () =>
    notebook.runner.manager.log.jobs.some(({ status, start }) => status === 'running' && Date.now() - start > 300);
  await vi.waitFor(() => expect(isStuck()).toBe(true), 20_000);
  notebook.edit(id, 'await spark.range(3).count()');
  await notebook.runner.run(id);
  expect(notebook.result(id).text).toBe('3');
  await vi.waitFor(() => expect(isStuck()).toBe(false), 20_000);
});
