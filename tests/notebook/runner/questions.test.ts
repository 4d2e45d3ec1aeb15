import { describe, expect, test } from 'vitest';
import { checkedAnswer } from '../../../src/notebook/runner/validation.ts';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();
const { runner } = notebook;
const { ask } = runner;

async function shown(source: string) {
  const [cell] = await notebook.run(source);
  expect(cell.error).toBeUndefined();
  return cell.outputs.find(({ handle }) => handle);
}

const COUNT = 5000;
const rowOf = (id) => ({
  id,
  score: id % 7 === 0 ? null : ((id * 37) % 101) / 4,
  word: `w${Math.floor(Math.sqrt(id))}`,
});
const ROWS = Array.from({ length: COUNT }, (_, id) => rowOf(id));
const ARRAY = `Array.from({ length: ${COUNT} }, (_, id) => (${String(rowOf)})(id))`;

function inOrder(name: string, descending: boolean) {
  const present = ROWS.filter((row) => row[name] !== null);
  present.sort((a, b) => (a[name] === b[name] ? a.id - b.id : a[name] < b[name] !== descending ? -1 : 1));
  return [...present, ...ROWS.filter((row) => row[name] === null)].map((row) => Object.values(row));
}

describe.each([
  ['a DataFrame', `spark.createDataFrame(${ARRAY})`],
  ['an array', ARRAY],
])('%s', (_, source) => {
  test('gives any page in any order, with nulls last and ties as they came', async () => {
    const table = await shown(source);
    expect(await ask(table, 'rows', { start: 1200, count: 100 })).toEqual(inOrder('id', false).slice(1200, 1300));
    for (const [column, name] of [
      [1, 'score'],
      [2, 'word'],
    ] as const) {
      for (const descending of [false, true]) {
        const expected = inOrder(name, descending);
        for (const start of [0, 900, 1000, 2450, 4950]) {
          const page = await ask(table, 'rows', { start, count: 100, order: { column, descending } });
          expect(page).toEqual(expected.slice(start, start + 100));
        }
      }
    }
  });

  test('summarises a column exactly', async () => {
    const table = await shown(source);
    const scores = ROWS.map(({ score }) => score).filter((score) => score !== null);
    const counts = Array(20).fill(0);
    for (const score of scores) counts[Math.min(19, Math.floor(score / 1.25))]++;
    expect(await ask(table, 'summary', { column: 1 })).toMatchObject({
      nulls: COUNT - scores.length,
      distinct: 101,
      range: { min: 0, max: 25, mean: scores.reduce((a, b) => a + b) / scores.length, counts },
    });
    const quick = await ask(table, 'summary', { column: 1, skipsGrouping: true });
    expect(quick).toMatchObject({ nulls: COUNT - scores.length, range: { min: 0, max: 25, counts } });
    const words = await ask(table, 'summary', { column: 2, skipsGrouping: true });
    expect(words).toEqual({
      nulls: 0,
      distinct: 71,
      top: [69, 68, 67, 66].map((n) => ({ value: `w${n}`, count: 2 * n + 1 })),
    });
  });

  test('downloads every row, in order', async () => {
    const csv = await ask(await shown(source), 'csv', { order: { column: 0, descending: true } });
    const lines = (await csv.text()).split('\r\n');
    expect(lines).toHaveLength(COUNT + 2);
    expect(lines.slice(0, 3)).toEqual([
      '"id","score","word"',
      expect.stringMatching(/^4999,8(\.0)?,"w70"$/),
      '4998,,"w70"',
    ]);
  });
});

test('a table is sorted once, and its later pages run no task', async () => {
  const table = await shown('spark.range(20000).selectExpr("id * 7919 % 20000 AS n")');
  const page = (start: number) => ask(table, 'rows', { start, count: 1, order: { column: 0, descending: false } });
  expect(await page(5000)).toEqual([[5000]]);
  await ask(table, 'summary', { column: 0 });
  expect(await page(17000)).toEqual([[17000]]);
  await runner.manager.flushEvents();
  expect(runner.manager.log.jobs.at(-1).stages.flatMap(({ tasks }) => tasks)).toEqual([]);
});

test.each([
  ['a function in a column', 'spark.range(1000).select(F.udf((n) => (seen.add(1), console.log(n), n))("id"))'],
  ['an RDD', 'sc.parallelize([...Array(1000).keys()]).map((n) => (seen.add(1), console.log(n), { n })).toDF()'],
])('looking through %s is no run of a cell, prints nothing and counts nothing twice', async (_, frame) => {
  const [cell] = await notebook.run(`const seen = sc.accumulator(0); const frame = ${frame}; frame`);
  const { log } = runner.manager;
  const ownJobs = () =>
    runner.manager.flushEvents().then(() => log.jobs.filter(({ origin }) => origin.run === cell.run));
  const [state, jobs] = [runner.stateOf(cell.id), await ownJobs()];
  const asked = ask(cell.outputs[0], 'rows', { start: 900, count: 1, order: { column: 0, descending: true } });
  expect(runner.busy).toBe(false);
  expect(await asked).toEqual([[99]]);
  expect(runner.stateOf(cell.id)).toBe(state);
  expect(await ownJobs()).toHaveLength(jobs.length);
  expect((await notebook.append('await frame.collect(); seen.value')).outputs.at(-1)).toMatchObject({ text: '1000' });
});

test('a value is gone after a rerun, a deletion or a restart, and a changed file is noticed', async () => {
  const page = (table) => ask(table, 'rows', { start: 0, count: 1 });
  notebook.addFile('n.csv', 'n,m\n1,2\n');
  const [{ id, outputs }] = await notebook.run('const frame = spark.read.csv("n.csv").filter("n > 0"); frame');
  await notebook.append('await frame.cache().count()');
  expect(await page(outputs[0])).toEqual([[1, 2]]);
  notebook.addFile('n.csv', 'n,m\n30,40\n');
  await expect(page(outputs[0])).rejects.toThrow('has changed. Run the cell again.');
  for (const lose of [() => runner.run(id), () => runner.restart(), async () => notebook.remove(id)]) {
    await runner.run(id);
    const [table] = runner.stateOf(id).outputs;
    expect(await page(table)).toEqual([[30, 40]]);
    await lose();
    await expect(page(table)).rejects.toThrow('is gone. Run the cell again.');
  }
});

test('an answer of the wrong shape is refused', () => {
  expect(() => checkedAnswer('rows', { answer: [1] })).toThrow('not valid');
  expect(() => checkedAnswer('csv', { answer: 'text' })).toThrow('not valid');
});

test('an RDD shows its lineage, and gives its first records when asked', async () => {
  const plan = await shown('sc.parallelize([1, 2, 1]).map((n) => [n, 1]).reduceByKey((a, b) => a + b).sortByKey()');
  expect(plan.sections[0].steps.map(({ name, depth, movesData = false }) => [name, depth, movesData])).toEqual([
    ['sortByKey', 0, true],
    ['reduceByKey', 1, true],
    ['map', 2, false],
    ['parallelize', 3, false],
  ]);
  expect(await ask(plan, 'records', { count: 10 })).toEqual(['[ 1, 2 ]', '[ 2, 1 ]']);
});

test('a plan that ends a cell is shown once', async () => {
  const [{ outputs }] = await notebook.run('await spark.range(10).groupBy("id").count().explain()');
  expect(outputs).toMatchObject([
    { kind: 'plan', sections: [{ title: 'Logical plan' }, { title: 'Physical plan' }, { title: 'Stages' }] },
  ]);
});

test('a table of a sample gives pages of that sample, until the dial turns', async () => {
  runner.turnDial({ fraction: 0.1 });
  const table = await shown('spark.read.csv("samples/flights/routes.csv")');
  const rows = await ask(table, 'rows', { start: 0, count: 10_000 });
  runner.turnDial({ fraction: 1 });
  expect(rows).toHaveLength(table.totalRows);
  expect(rows.length).toBeLessThan(2000);
  expect(rows.slice(0, 100)).toEqual(table.rows);
  await expect(ask(table, 'rows', { start: 0, count: 1 })).rejects.toThrow('Run the cell again.');
});

test('columns of every type are summarised and downloaded, also when there are no rows', async () => {
  const frame = `spark.sql("SELECT array(id) a, named_struct('x', id) s, map('k', id) m, date'2024-02-29' d, id > 0 b, null n, if(id = 0, double('NaN'), id) f, 9007199254740993 + id big FROM range(2)")`;
  const [table, empty] = (await notebook.run(`display(${frame}, ${frame}.limit(0))`))[0].outputs;
  const summaries = (of) => Promise.all(of.columns.map((_, column) => ask(of, 'summary', { column })));
  const [, , , day, , nulls, fraction, big] = await summaries(table);
  expect(day.range).toMatchObject({ min: new Date('2024-02-29'), counts: [2] });
  expect(nulls).toEqual({ nulls: 2, distinct: 0, top: [] });
  expect(fraction).toMatchObject({ distinct: 2, range: { min: 1, max: 1, counts: [1] } });
  expect(big.range).toMatchObject({ min: 9007199254740993n, max: 9007199254740994n });
  expect((await summaries(empty)).map(({ distinct }) => distinct)).toEqual(Array(8).fill(0));
  expect((await (await ask(table, 'csv', {})).text()).split('\r\n')[1]).toBe(
    '"[0]","{""x"":0}","{""k"":0}",2024-02-29,false,,NaN,9007199254740993',
  );
});
