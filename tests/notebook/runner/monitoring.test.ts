import { expect, test } from 'vitest';
import { sumOf } from '../../../src/engine/data/columns/concat.ts';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });
const { runner } = notebook;

/** Runs the cells, and gives the stages of the last, with each operator as "name cell:line". */
async function stagesOf(...texts: Parameters<typeof notebook.run>) {
  const cells = await notebook.run(...texts);
  expect(cells.flatMap(({ error }) => error ?? [])).toEqual([]);
  await runner.manager.flushEvents();
  const jobs = runner.manager.log.jobs.filter(({ origin }) => origin.run === cells.at(-1).run);
  const at = (site) => `${cells.findIndex(({ id }) => id === site?.cell) + 1}:${site?.line}`;
  return jobs.flatMap((job) =>
    job.stages.map(({ operators, tasks, status }) => ({
      status,
      job: at(job.site),
      operators: operators.map(({ name, site }) => `${name} ${at(site)}`).join(', '),
      read: tasks.toSorted((a, b) => b.rows - a.rows).map(({ rows, bytesRead }) => [rows, bytesRead]),
    })),
  );
}

const WINDOWED = `const events = spark.range(0, 1000, 1, 2)
  .selectExpr('id', 'id % 7 AS k')
  .filter('id >= 0')
  .withColumn('n', F.expr('row_number() OVER (PARTITION BY k ORDER BY id)'))`;
const SORTED = `const top = events
  .groupBy('k').agg(F.max('n').alias('m'))
  .orderBy('m')`;

test("a DataFrame's operators have their own lines, which are in no block's key", async () => {
  const stages = await stagesOf(WINDOWED, SORTED, 'await top.collect()');
  expect(stages.map(({ operators }) => operators)).toEqual([
    'range 1:1',
    'Scan 1:1, Filter 1:3, Project 1:2, Shuffle 1:4',
    'Read shuffle 1:4, Window 1:4, PartialAggregate 2:2, Shuffle 2:2',
    'Read shuffle 2:2, FinalAggregate 2:2, Sort 2:3, Shuffle 2:3',
    'Read shuffle 2:3, Sort 2:3',
  ]);
  // Every id is a 32-bit number.
  expect(stages[1].read).toEqual([
    [500, 2000],
    [500, 2000],
  ]);

  const moved = await stagesOf(`\n${WINDOWED}`, SORTED, '\ntop');
  expect(moved.find(({ operators }) => operators.includes('Window 1:5'))).toMatchObject({
    status: 'skipped',
    job: '3:2',
  });
});

test("a SQL cell's operators have the lines of their clauses", async () => {
  const sql =
    'SELECT a.id % 3 k, count(*) n\nFROM range(50) a\nJOIN range(9) b ON a.id = b.id\nWHERE a.id > 1\nGROUP BY 1\nORDER BY n';
  const stages = await stagesOf({ sql });
  const operators = stages.flatMap((stage) => stage.operators.split(', '));
  expect(operators).toEqual(
    expect.arrayContaining([
      'Scan 1:2',
      'range 1:3',
      'Filter 1:4',
      'BroadcastHashJoin 1:3',
      'FinalAggregate 1:5',
      'TopK 1:6',
    ]),
  );
  expect(new Set(stages.map(({ job }) => job))).toEqual(new Set(['1:1']));
});

test('the task with a hot key shows the pairs that it read, and a file its bytes', async () => {
  const text = Array.from({ length: 1000 }, (_, i) => (i % 5 ? 'hot' : `k${i}`)).join('\n');
  notebook.addFile('keys.txt', text);
  const stages = await stagesOf(
    "const pairs = sc.textFile('keys.txt', 1)\n.map((key) => [key, 1])",
    'await pairs\n.groupByKey(4)\n.count()',
  );
  const [map, reduce] = stages.slice(-2);
  expect([map.operators, reduce.operators]).toEqual([
    'textFile 1:1, map 1:2, groupByKey 2:2',
    'groupByKey 2:2, count 2:3',
  ]);
  expect(map.read).toEqual([[1000, text.length]]);
  const [hot, ...others] = reduce.read;
  expect(hot[0]).toBeGreaterThanOrEqual(800);
  expect(sumOf(reduce.read.map(([rows]) => rows))).toBe(1000);
  for (const [, bytes] of others) expect(bytes).toBeLessThan(hot[1] / 4);
});

test("a graph's stages lead to the line that built it, or to the algorithm's", async () => {
  const stages = await stagesOf(
    'const g = Graph.fromEdges(spark.range(4).selectExpr("id AS src", "id % 3 + 1 AS dst"))',
    'const ranked = g\n.pageRank({ maxIter: 1 })\nawait ranked.vertices.collect()',
  );
  const totals = stages.map(({ operators, read }) => [
    operators,
    ...[0, 1].map((i) => sumOf(read.map((task) => task[i]))),
  ]);
  // The shuffle gives four edges, as two 32-bit ends each.
  expect(totals).toContainEqual([expect.stringMatching(/^Graph.* 1:1$/i), 4, 32]);
  expect(totals).toContainEqual(['pageRank 2:2', 4, expect.any(Number)]);
});

test.each([
  ['an interval', 'setInterval(() => ticks.push(0), 1)'],
  ['a chain of timeouts', 'const again = () => setTimeout(() => (ticks.push(0), again())); again()'],
  ['a timeout of a built-in', 'setTimeout(ticks.push.bind(ticks), 60_000)'],
  [
    'a loop that nothing awaits',
    'void (async () => { for (;;) ticks.push(await new Promise((r) => setTimeout(r))) })()',
  ],
])('there is something to stop after %s, and Stop ends it', async (_, source) => {
  await notebook.run(`const ticks = []; ${source}; 0`);
  await expect.poll(() => runner.hasBackgroundWork, { interval: 5, timeout: 20_000 }).toBe(true);
  await runner.stop();
  const after = await notebook.append(
    'const n = ticks.length; await new Promise((r) => setTimeout(r, 10)); ticks.length - n',
  );
  expect([after.text, runner.hasBackgroundWork, runner.message]).toEqual(['0', false, undefined]);
});

test('there is something to stop after a busy loop in a callback, and Stop ends it', async () => {
  // The cell ends on a timer that is set before the job answers, so the loop starts after that end. Unlike
  // setTimeout's, a signal's timer is not itself something to stop.
  const [{ id }] = await notebook.run(`let signal
const loop = () => { console.log('looping'); for (;;); }
void spark.range(1).count().then(() => (signal = AbortSignal.timeout(5)).addEventListener('abort', loop))`);
  await expect.poll(() => notebook.result(id).text, { interval: 5, timeout: 20_000 }).toContain('looping');
  expect(runner.hasBackgroundWork).toBe(true);
  await runner.stop();
  const after = await notebook.append('typeof loop');
  expect([after.text, runner.hasBackgroundWork, runner.message]).toEqual(['function', false, undefined]);
});

test('a timer that was cleared leaves nothing to stop', async () => {
  await notebook.run('clearTimeout(setTimeout(() => {}, 60_000)); clearInterval(setInterval(() => {}))');
  expect(runner.hasBackgroundWork).toBe(false);
});

test.each(['default', 'await', 'let', 'eval', 'undefined'])('a SQL cell named %s is told of its name', async (name) => {
  const [{ error }] = await notebook.run({ sql: 'SELECT 1', name });
  expect(error.message).toContain(`JavaScript reserves the word "${name}". Rename the cell`);
});
