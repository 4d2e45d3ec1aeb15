import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from 'vitest';
import { DataFrame } from '../../../src/api/dataframe/dataframe.ts';
import { Graph } from '../../../src/api/graph/graph.ts';
import { readGraph } from '../../../src/io/files/graphs/read-graph.ts';
import { fixedRanges } from '../../../src/io/files/input/splits.ts';
import { readRatings } from '../../../src/io/files/read-ratings.ts';
import { Planner } from '../../../src/spark-export/planning/planner.ts';
import { cellRunner } from '../../support/cells.ts';
import { asLarge, readWith } from '../../support/large-files.ts';
import { closedGate } from '../../support/mid-run.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, sc, F, ALS, session, addFile, folder, notices, printed } = useSpark();
const ROWS = 600;
const SPLIT_BYTES = 1024;
const PROVISIONAL = /types come from the first rows/;
let files = 0;

beforeEach(() => void (notices.length = printed.length = 0));

/** Row `n` is on line `n + 2`. */
function csv(valueAt: (n: number) => string, settings = {}) {
  const lines = Array.from({ length: ROWS }, (_, n) => `${n},${valueAt(n)}\n`);
  return readWith(session, addFile(`${++files}.csv`, `n,v\n${lines.join('')}`), asLarge(SPLIT_BYTES, settings));
}

function jsonLines(recordAt: (n: number) => object) {
  const lines = Array.from({ length: ROWS }, (_, n) => JSON.stringify({ n, ...recordAt(n) }));
  return readWith(session, addFile(`${++files}.jsonl`, lines.join('\n')), asLarge(2 * SPLIT_BYTES));
}

const late = (usual: string, odd: string) => (n: number) => (n === 550 ? odd : usual);

/** The stages of the last job that parsed the file, or checked its types. */
async function readingStages() {
  const { stages } = (await spark.jobs()).at(-1);
  return stages.filter(({ name, status }) => /^(Parse|Check the types)/.test(name) && status !== 'skipped');
}

test('a stray quote that is closed in a later split is a question', async () => {
  const table = csv((n) => (n === 300 ? '"Open' : n === 550 ? '12"' : 'plain'));
  await expect(table.count()).rejects.toThrow(/line 302: the quote .* 250 lines later/);
});

test('the first rows need only the first split, and say where their types come from', async () => {
  expect(await csv(late('5', '1,2,3')).take(1)).toEqual([{ n: 0, v: 5 }]);
  expect((await readingStages()).map(({ taskCount }) => taskCount)).toEqual([1, 1]);
  expect(notices).toEqual([expect.stringMatching(PROVISIONAL)]);
});

test('a query takes one pass, also with quoted line breaks and skipped rows', async () => {
  const frame = csv((n) => (n === 550 ? '1,2' : '"one\n7,two\n"'), { mode: 'dropmalformed' });
  expect(await frame.groupBy('v').count().collect()).toEqual([{ v: 'one\n7,two\n', count: ROWS - 1 }]);
  expect((await readingStages()).map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
  expect(notices).toEqual([expect.stringMatching(/1 bad row was skipped\.\nLine 1652: this row has 3 fields/)]);
});

describe('a later row that contradicts a type', () => {
  test.each([
    ['5', 'many', 'string, not bigint', ['5', 'many']],
    ['5', '2.5', 'double, not bigint', [5, 2.5]],
    ['5', '007', 'string, not bigint', ['5', '007']],
    ['', '8', 'bigint, not string', [null, 8]],
  ])('"%s" and then "%s" is %s', async (usual, odd, change, values) => {
    const frame = csv(late(usual, odd));
    await frame.take(1);
    expect((await frame.collect()).slice(549, 551).map(({ v }) => v)).toEqual(values);
    expect(notices).toContainEqual(expect.stringMatching(`column "v" is now .*, because of line 552`));
    expect(notices.join().replace(/ with a decimal point/, '')).toContain(change);
  });

  test('costs nothing in a column that the query does not use', async () => {
    expect(await csv(late('5', 'many')).agg(F.max('n').as('n')).collect()).toEqual([{ n: ROWS - 1 }]);
    expect((await readingStages()).map(({ status }) => status)).toEqual(['succeeded', 'succeeded']);
    expect(notices).toEqual([]);
  });

  test('goes unmentioned for a cached query that has read all of its own columns', async () => {
    const frame = csv(late('5', 'many')).select('n').cache();
    expect([await frame.count(), await frame.count(), notices]).toEqual([ROWS, ROWS, []]);
  });

  test('gives a new key of JSON its column, and finds one that a query names', async () => {
    const recordAt = (n: number) => (n === 550 ? { extra: 1.5 } : {});
    const frame = jsonLines(recordAt);
    await frame.take(1);
    expect((await frame.collect())[550]).toEqual({ n: 550, extra: 1.5 });
    expect(notices).toContainEqual(expect.stringContaining('column "extra" (double) is new, because of line 551'));
    expect(await jsonLines(recordAt).filter('extra > 1').count()).toBe(1);
  });

  test('is looked for when a query fails on the type, and not when it misspells a name', async () => {
    const frame = csv(late('', 'true'));
    await expect(frame.select('w').collect()).rejects.toThrow('no column "w"');
    expect(await readingStages()).toHaveLength(1);
    expect(await frame.filter('v').count()).toBe(1);
  });

  test('replaces what was cached', async () => {
    const frame = csv(late('5', 'many')).select('v').cache();
    expect(await frame.take(1)).toEqual([{ v: 5 }]);
    expect(await frame.distinct().orderBy('v').collect()).toEqual([{ v: '5' }, { v: 'many' }]);
    expect(await frame.take(1)).toEqual([{ v: '5' }]);
  });

  test('counts and prints only what the last attempt did', async () => {
    const counts = await cellRunner({ sc, frame: csv(late('5', 'many')) })(`
      const numbers = sc.accumulator(0), texts = sc.accumulator(0)
      await frame.rdd.foreach(({ n, v }) => {
        if (typeof v === 'number') numbers.add(1)
        else texts.add(1)
        if (n === 0) console.log(typeof v)
      });
      [numbers.value, texts.value]`);
    expect([counts, printed]).toEqual([[0, ROWS], ['string']]);
  });

  test("is in a function's inferred type", async () => {
    const doubled = csv(late('5', 'many')).select(F.udf((v) => v + v)('v').as('v'));
    expect(await doubled.first()).toEqual({ v: '55' });
  });

  test('replaces what a function accumulated for the first rows', async () => {
    const total = await cellRunner({ sc, F, frame: csv(late('5', 'many')) })(`
      const total = sc.accumulator(0)
      const counted = frame.select(F.udf(v => { total.add(typeof v === 'string' ? 1 : 100); return 1 }, 'int')('v'))
      await counted.first()
      await counted.collect()
      total.value`);
    expect(total).toBe(ROWS);
  });

  test('is found by the job after one that was stopped', async () => {
    const frame = csv(late('5', 'many'));
    await frame.take(1);
    const gate = closedGate();
    const stopped = expect(frame.rdd.foreach(gate.pass)).rejects.toThrow('Stopped');
    await expect.poll(async () => (await spark.jobs()).at(-1).status).toBe('running');
    session.cancelJobs({});
    await stopped;
    gate.open();
    expect(await frame.select('v').distinct().orderBy('v').collect()).toEqual([{ v: '5' }, { v: 'many' }]);
  });

  test('is in the types of an export', async () => {
    const planner = new Planner(session);
    planner.begin({ kind: 'first' });
    try {
      session.enterCell({ cell: 'a' }, '');
      await csv(late('5', 'many')).write.csv('exported.csv');
      planner.end(['a'], new Map());
      expect((await planner.translate()).values[0].source).toContain('Field("v", 1, "string")');
    } finally {
      session.dryRun = undefined;
    }
  });

  test('starts a write over', async () => {
    await csv(late('5', 'many')).write.json('written.jsonl');
    const lines = readFileSync(join(folder, 'written.jsonl'), 'utf8').trimEnd().split('\n');
    expect(lines.map((line) => JSON.parse(line))).toEqual(
      Array.from({ length: ROWS }, (_, n) => ({ n, v: late('5', 'many')(n) })),
    );
  });

  test('makes the ids of ratings, of a model and of edges text', async () => {
    const lines = Array.from({ length: ROWS }, (_, n) => `${n === 550 ? 'ann' : n},${n + 1},4\n`).join('');
    const read = (header: string) => ({
      name: addFile(`${++files}.csv`, header + lines),
      settings: asLarge(SPLIT_BYTES),
    });
    const ratings = new DataFrame(session, readRatings([], read('user,item,rating\n')));
    expect((await ratings.collect())[0]).toEqual({ user: '0', item: 1, rating: 4 });
    const model = await ALS.fit(new DataFrame(session, readRatings([], read('user,item,rating\n'))), { maxIter: 1 });
    expect(await model.userFactors.filter("id = 'ann'").count()).toBe(1);
    const graph = new Graph(session, readGraph([], read('src,dst,weight\n')));
    expect(await graph.numVertices()).toBe(ROWS + 2);
  });
});

test('dates that the first rows leave open are read on until a row settles them, or refused', async () => {
  expect(await csv(late('03/04/2020', '01/13/2020')).take(1)).toEqual([{ n: 0, v: new Date('2020-03-04') }]);
  await expect(csv(() => '03/04/2020').take(1)).rejects.toThrow('could have the day or the month first');
});

test('an early bad row fails the job early, whichever columns it uses', async () => {
  const schema = { isComplete: false, fields: [{ name: 'v', type: { kind: 'long' } }] };
  const frame = csv((n) => (n === 30 ? 'many' : '5'.repeat(18)), { schema });
  await expect(frame.select('n').collect()).rejects.toThrow('line 32: column "v" holds whole numbers');
  expect((await readingStages()).filter(({ status }) => status === 'succeeded')).toHaveLength(1);
});

test.each([
  ['csv', 'n,v\n', (n: number) => `${n},5`, '1,2,3', /line 552/],
  ['jsonl', '', (n: number) => `{"n":${n}}`, '{"n":', /line 551/],
])('a bad row of %s fails a read after another has skipped it', async (format, header, rowAt, badRow, line) => {
  const rows = Array.from({ length: ROWS }, (_, n) => (n === 550 ? badRow : rowAt(n)));
  const name = addFile(`twice.${format}`, header + rows.join('\n'));
  const total = (settings = {}) => readWith(session, name, asLarge(SPLIT_BYTES, settings)).selectExpr('sum(n) AS n');
  expect(await total({ mode: 'dropmalformed' }).first()).toEqual({ n: (ROWS * (ROWS - 1)) / 2 - 550 });
  await expect(total().first()).rejects.toThrow(line);
});

test('the notices of the whole file come once it has been read', async () => {
  const lines = Array.from({ length: ROWS }, (_, n) => `a${n},${n === 550 ? '$5' : 5}\n`).join('');
  await readWith(session, addFile('totals.csv', `name,v\n${lines}Total,9\n`), asLarge(SPLIT_BYTES)).collect();
  expect(notices).toEqual([expect.stringContaining('line 552 has "$5"'), expect.stringContaining('looks like totals')]);
});

test('splits lie at fixed places, also past 4 GiB', () => {
  const ranges = fixedRanges(10, 5 * 2 ** 30 + 1, 2 ** 23, true);
  expect([ranges.length, ranges[0], ranges.at(-1)]).toEqual([
    642,
    { from: 10, to: 2 ** 20 },
    { from: 5 * 2 ** 30, to: 5 * 2 ** 30 + 1 },
  ]);
});
