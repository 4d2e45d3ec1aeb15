// The sample dial on files that are several times the memory budget.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { useNotebook } from '../support/notebook.ts';

// With more executors, timing decides whether a task is refused memory, and so how many splits are parsed again.
const notebook = useNotebook({ memory: '48m', executors: 1 });
const { runner } = notebook;

const USERS = 100_000;
const RATINGS_EACH = 60;
const RARE_ITEM = 777_777;

/** Each user's rows are spread over the whole file. Only the last user rated the rare item. */
function* ratingLines() {
  yield 'userId,movieId,rating,timestamp\n';
  for (let round = 0; round < RATINGS_EACH; round++) {
    const line = (_: unknown, user: number) =>
      `${user},${USERS + ((user + 7 * round) % 500)},${1 + (round % 5)},${1e9 + user}\n`;
    yield Array.from({ length: USERS }, line).join('');
  }
  yield `${USERS - 1},${RARE_ITEM},5,1000000000\n`;
}

const VERTICES = 150_000;
const STEPS = 20;

/** Each vertex is joined to the next twenty around a ring, both ways. One more hangs on by a single edge. */
function* edgeLines() {
  yield 'src,dst,km\n';
  for (let step = 1; step <= STEPS; step++) {
    const both = (_: unknown, v: number) =>
      `${v},${(v + step) % VERTICES},${step}\n${(v + step) % VERTICES},${v},${step}\n`;
    yield Array.from({ length: VERTICES }, both).join('');
  }
  yield '5,999999,0\n';
}

function addFile(name: string, lines: Iterable<string>) {
  const path = join(notebook.folder, name);
  writeFileSync(path, [...lines].join(''));
  return statSync(path).size;
}

const ratingsBytes = addFile('ratings.csv', ratingLines());
const edgesBytes = addFile('edges.csv', edgeLines());
addFile('stops.csv', ['id,label\n', ...Array.from({ length: VERTICES }, (_, v) => `${v},stop ${v}\n`)]);

beforeEach(() => {
  runner.turnDial({ fraction: 1 });
  runner.turnDial({ fraction: 0.01 });
});

/** Runs a cell that prints `values`, and then the bytes that its tasks read of the large files. */
async function run(setUp: string, ...values: string[]) {
  const [result] = await notebook.run(`
    const before = (await spark.jobs()).at(-1)?.id ?? -1
    ${setUp}
    const values = [${values.join(', ')}]
    const stages = (await spark.jobs()).filter((job) => job.id > before).flatMap((job) => job.stages)
    const tasks = stages.filter((stage) => /^Parse (ratings|edges)/.test(stage.name)).flatMap((stage) => stage.tasks)
    console.log(JSON.stringify({ values, bytes: tasks.reduce((total, task) => total + task.bytesRead, 0) }))`);
  expect(result.error).toBeUndefined();
  const log = result.outputs.find((output) => output.kind === 'log')!;
  return { text: result.text, ...(JSON.parse(log.text) as { values: number[]; bytes: number }) };
}

test('ratings are sampled by user in one pass, with a named user', async () => {
  const { values, bytes, text } = await run(
    `const ratings = spark.read.ratings('ratings.csv')`,
    'await ratings.count()',
    `await ratings.select('user').distinct().count()`,
    `await ratings.filter('user = 414').count()`,
  );
  const [rows, users, named] = values;
  expect(Math.abs(users - USERS / 100)).toBeLessThan(100);
  expect([rows, named]).toEqual([users * RATINGS_EACH, RATINGS_EACH]);
  expect(bytes / ratingsBytes).toBeCloseTo(1, 1);
  expect(text).toContain('by user');
});

test('a named item that no drawn user rated comes with all the rows of one who did', async () => {
  const { values } = await run(
    `const ratings = spark.read.ratings('ratings.csv')`,
    `await ratings.join(ratings.filter('item = ${RARE_ITEM}').select('user'), 'user').count()`,
  );
  expect(values).toEqual([RATINGS_EACH + 1]);
});

test.each([
  `spark.read.graph('edges.csv', { vertices: 'stops.csv' })`,
  `Graph.fromEdges(spark.read.csv('edges.csv'), { vertices: spark.read.csv('stops.csv') })`,
])('%s is sampled by edge, and says so', async (graph) => {
  const { values, bytes, text } = await run(
    `const g = ${graph}`,
    'await g.numEdges()',
    `await g.edges.except(g.edges.selectExpr('dst', 'src', 'km')).count()`,
    `await g.vertices.filter("label is distinct from concat('stop ', id)").count()`,
    `await g.degrees.filter('degree = 0').count()`,
    'await g.ego(999999).numEdges()',
  );
  const [edges, ...others] = values;
  expect(Math.abs(edges / (2 * VERTICES * STEPS) - 0.01)).toBeLessThan(0.0005);
  // The named vertex has the one edge with no way back, and no label.
  expect(others).toEqual([1, 1, 0, 1]);
  // The named vertex costs the second pass.
  expect(bytes / edgesBytes).toBeLessThan(2.05);
  expect(text).toMatch(/by edge, since forest fire needs the whole graph, which may not fit in 48.* MiB/);
});

test('a later change of the budget leaves the sample as it is', async () => {
  const { values } = await run(
    `const g = spark.read.graph('edges.csv')
     const edges = await g.numEdges()
     await spark.configure({ memory: '1g' })`,
    'edges',
    'await g.numEdges()',
  );
  expect(values[1]).toBe(values[0]);
});
