import { execFileSync } from 'node:child_process';
import { beforeEach, describe, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';
import { sparkPython } from '../../support/real-spark.ts';

const notebook = useNotebook();
const { runner, result } = notebook;

/** Runs Python cells, and any others that are given as objects, from the top. */
async function start(...texts: (string | { ts: string } | { sql: string; name?: string })[]) {
  const ids = add(...texts);
  await runner.runAll({ keepGoing: true });
  return ids;
}

const add = (...texts) =>
  notebook.setCells(...texts.map((text) => (typeof text === 'string' ? { python: text } : (text.ts ?? text))));
const stale = () => notebook.cells().flatMap(({ id }, i) => (result(id).stale ? [i] : []));
const last = (id: string) => result(id).outputs.findLast(({ kind }) => kind !== 'notice')?.['text'];

/** The positions of the cells that an action runs. */
async function ranBy(action: () => Promise<unknown>) {
  const before = notebook.cells().map(({ id }) => result(id).run);
  await action();
  return notebook.cells().flatMap(({ id }, i) => (result(id).run === before[i] ? [] : [i]));
}

async function rerunAs(id: string, python: string) {
  notebook.edit(id, { python });
  return ranBy(() => runner.run(id));
}

beforeEach(() => void notebook.setCells());

describe('a cell that is run by itself', () => {
  test.each([
    ['a rebound name', 'n = 0', 'n += 1\nn', '2', '1'],
    ['a DataFrame', 'df = spark.range(2)', 'df = df.union(df)\ndf.count()', '8', '4'],
    ['a list', 'xs = []', 'xs.append(1)\nlen(xs)', '2', '1'],
    ['a nested dict', 'd = {"a": {"n": 0}}', 'd["a"]["n"] += 1\nd["a"]["n"]', '2', '1'],
    ['a global, by a function', 'n = 0\ndef up():\n  global n\n  n += 1\n  return n', 'up()', '2', '1'],
    ['an argument, by a function', 'xs = []\ndef up(ys):\n  ys += [0]\n  return len(ys)', 'up(xs)', '2', '1'],
    ['a slot', 'class C:\n  __slots__ = ["n"]\nc = C()\nc.n = 0', 'c.n += 1\nc.n', '2', '1'],
    ['a class', 'class C:\n  n = 0\n  def __init__(self): C.n += 1', 'C().n', '2', '1'],
    ['a default', 'def up(xs=[]):\n  xs.append(0)\n  return len(xs)', 'up()', '2', '1'],
    ['a generator', 'g = (i for i in range(1, 9))', 'next(g)', '2', '1'],
    ['a long list', 'xs = [0] * 600_000', 'xs[-1] += 1\nxs[-1]', '2', '1'],
    ['an accumulator', 'a = sc.accumulator(0)', 'sc.parallelize([1]).foreach(lambda x: a.add(x))\na.value', '2', '1'],
  ])('changes %s again, as in Jupyter, and is stale until Run stale', async (_, making, changing, twice, once) => {
    const [, id] = await start(making, changing, 'unrelated = 1');
    expect([last(id), stale()]).toEqual([once, []]);
    expect(await ranBy(() => runner.run(id))).toEqual([1]);
    expect([last(id), stale()]).toEqual([twice, [1]]);
    expect(result(id).text).toContain('as its own last run left it');
    expect(await ranBy(() => runner.runStale())).toEqual([0, 1]);
    expect([result(id).text, stale()]).toEqual([once, []]);
  });

  test('that ran out of order is not run again for a cell below', async () => {
    const [, second, third] = await start('n = 0', 'n += 1', 'n');
    await runner.run(second);
    expect(await ranBy(() => runner.run(third))).toEqual([2]);
    expect([result(third).text, stale()]).toEqual(['2', [1, 2]]);
  });

  test('sees a name from below, which Run all does not', async () => {
    const [first] = await start('sum([1, 2])', 'sum = len');
    await runner.run(first);
    expect([last(first), stale()]).toEqual(['2', [0]]);
    expect(result(first).text).toContain('"sum" as a cell below left it');
    await runner.runAll();
    expect([result(first).text, stale()]).toEqual(['3', []]);
  });

  test("sees a deleted cell's name, also in a task, which Run stale does not", async () => {
    const [first, second] = await start('gone = 5', 'sc.parallelize([1]).map(lambda x: x * gone).collect()');
    notebook.remove(first);
    expect(stale()).toEqual([0]);
    await runner.run(second);
    expect([last(second), stale()]).toEqual(['[5]', [0]]);
    expect(result(second).text).toContain('"gone" as a deleted cell left it');
    await runner.runStale();
    expect(result(second).text).toContain("name 'gone' is not defined");
  });

  test('gets back a name that a cell below deleted', async () => {
    const [, second] = await start('xs = [1]', 'xs', 'del xs');
    expect(await ranBy(() => runner.run(second))).toEqual([0, 1]);
    expect(result(second).text).toBe('[1]');
  });

  test('runs first the cells that it needs, and no others', async () => {
    const ids = add(
      'from math import *',
      'def scaled(x): return floor(x) * k',
      'x = 100',
      'k = 2',
      'xs = []',
      'xs.append(1.5)',
      'spark.range(3).createOrReplaceTempView("numbers")',
      'spark.udf.register("twice", lambda n: 2 * n, "long")',
      'spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")',
      'print(xs, k)',
      '[scaled(x) for x in xs], tuple(spark.sql("SELECT sum(twice(id)), current_timezone() FROM numbers").first())',
    );
    expect(await ranBy(() => runner.run(ids[10]))).toEqual([0, 1, 3, 4, 5, 6, 7, 8, 10]);
    expect(result(ids[10]).text).toBe("([2], (6, 'Asia/Tokyo'))");
  });
});

describe('stale marks', () => {
  test('follow the globals of functions to where they are called', async () => {
    const [, k] = await start('def f(): return k', 'k = 1', 'f()', 'g = f', 'other = 2');
    await rerunAs(k, 'k = 2');
    expect(stale()).toContain(2);
    expect(stale()).not.toContain(0);
    expect(stale()).not.toContain(4);
  });

  test('follow a global into an RDD that is computed later', async () => {
    const [k, , third] = await start('k = 1', 'r = sc.parallelize([1]).map(lambda x: x + k)', 'r.collect()');
    await rerunAs(k, 'k = 2');
    await runner.run(third);
    expect([result(third).text, stale()]).toEqual(['[3]', []]);
  });

  test('follow a change through another name', async () => {
    const [, , change, shown] = await start('a = []', 'b = {"list": a}', 'b["list"].append(1)', 'a');
    await rerunAs(change, 'b["list"].append(2)');
    expect(stale()).toEqual([2, 3]);
    await runner.runStale();
    expect([result(shown).text, stale()]).toEqual(['[2]', []]);
  });

  test('suspect an edited cell of changing the data in its reach, which does not run it for another', async () => {
    const [, edited, below] = await start('xs = []\nys = xs', 'len(xs)', 'ys');
    notebook.edit(edited, { python: 'sorted(xs)' });
    await expect.poll(stale, { timeout: 60_000 }).toEqual([1, 2]);
    expect(await ranBy(() => runner.run(below))).toEqual([2]);
    expect(await ranBy(() => runner.runStale())).toEqual([1]);
    expect(stale()).toEqual([]);
  });

  test('follow a cell that is moved', async () => {
    const [, second, third] = await start('x = 1', 'x = 2', 'x');
    notebook.move(second, 2);
    expect(stale()).toEqual([1]);
    await runner.runStale();
    expect([result(third).text, stale()]).toEqual(['1', []]);
  });

  test('follow names that only eval and globals() use, and those beyond the first 256', async () => {
    const many = Array.from({ length: 300 }, (_, i) => `v${i} = ${i}`).join('\n');
    const [first] = await start('globals()["x"] = 1', 'eval("x + 1")', `${many}\nx`);
    await rerunAs(first, 'globals()["x"] = 2');
    expect(stale()).toEqual([1, 2]);
  });

  test('spare the cells that use what a rerun leaves the same', async () => {
    const setUp = [
      'import re',
      'from pyspark.sql import SparkSession',
      'from pyspark.sql.functions import *',
      'spark = SparkSession.builder.config("spark.sql.session.timeZone", "UTC").getOrCreate()',
      'PATH = "a.csv"',
      'def same(x, y=(1, 2)): return x',
    ];
    const [first, slow] = await start(
      [...setUp, 'def edited(): return 1'].join('\n'),
      'spark.range(1).select(col("id")).count(), re.escape(same(PATH))',
      'edited()',
      'import re\nfrom pyspark.sql.functions import col',
    );
    await rerunAs(first, ['import os', ...setUp, 'def edited(): return 2'].join('\n'));
    expect(stale()).toEqual([2]);
    expect(await ranBy(() => runner.run(slow))).toEqual([1]);
    expect(stale()).toEqual([2]);
  });

  test('spare cells that only read, or that reuse a name for something of their own', async () => {
    const loop = 'for row in rows:\n  if row: seen = row\nsorted(rows), seen';
    const ids = await start('rows = [{"a": 1}]\nrows', `${loop}`.replace('sorted', 'list'), 'row = seen = 0\nrows');
    for (const id of [ids[1], ids[2], ids[1]]) await runner.run(id);
    expect(stale()).toEqual([]);
  });

  test('follow a module of your own that is written again', async () => {
    const [file, imported, used] = await start('%%writefile mine.py\nk = 1', 'import mine', 'mine.k');
    await rerunAs(file, '%%writefile mine.py\nk = 22');
    await runner.run(imported);
    expect(stale()).toEqual([2]);
    await runner.runStale();
    expect(result(used).text).toBe('22');
  });

  test('come with no delay to what Python frees', async () => {
    const [, second] = await start('class C:\n  def __del__(self): print("freed")\nc = C()', 'del c\nprint("after")');
    expect(result(second).text).toBe('freed\nafter');
  });
});

test.runIf(process.env.SPARK_HOME)("changes to NumPy's and pandas' objects are noticed, under CPython", () => {
  const printed = execFileSync(sparkPython(process.env.SPARK_HOME!), ['-B', 'tests/reference/python/snapshots.py'], {
    env: { ...process.env, PYTHONPATH: 'src/python' },
    encoding: 'utf8',
  });
  expect(JSON.parse(printed)).toEqual([false, false, true, true, true, true]);
});

test('a control runs its cell as from the top', async () => {
  const [, control, shown] = await start(
    'df = spark.range(10)',
    'from _kindling import bridge\ndf = df.filter(df.id >= bridge.call("input.slider", {"label": "Least", "value": 8}))',
    'df.count()',
  );
  await runner.choose(control, result(control).outputs[0]['key'], 3);
  expect([result(shown).text, stale()]).toEqual(['7', []]);
});

describe('the three languages', () => {
  test('share DataFrames, views and plain values', async () => {
    const ids = await start(
      { ts: "const few = spark.range(3), limits = { most: 2n, names: ['a'], at: new Date(0) }, f = () => 1" },
      'few.createOrReplaceTempView("few")\nlimits["most"], limits["names"], limits["at"].year',
      { sql: 'SELECT id * 2 AS n FROM few', name: 'doubled' },
      'from pyspark.sql import functions as F\nbig = doubled.filter("n > 0")\nrows = big.collect()\nr = sc.parallelize([])',
      { ts: "JSON.stringify([await big.select(F.col('n')).count(), rows])" },
      'f()',
      { ts: 'r' },
      { ts: 'rows.push(1)' },
    );
    const texts = ids.map((id) => result(id).text);
    expect(texts[1]).toBe("(2, ['a'], 1970)");
    expect(texts[4]).toBe('[2,[{"n":2},{"n":4}]]');
    expect(texts[5]).toContain('A TypeScript cell defines it, but Python cannot use its value');
    expect(texts[6]).toMatch(/"r" is a variable of Python's, and is or holds a value of the type \w*RDD/);
    expect(texts[7]).toContain('not extensible');
  });

  test('see the nearest definition, and go stale with it', async () => {
    const [, , push, inPython, , inScript] = await start(
      'xs = [0]',
      { ts: 'const xs = [1]' },
      { ts: 'xs.push(2)' },
      'xs',
      'xs = xs + [9]',
      { ts: 'xs.join()' },
    );
    expect([result(inPython).text, result(inScript).text]).toEqual(['[1, 2]', '1,2,9']);
    notebook.edit(push, 'xs.push(3)');
    await runner.run(inScript);
    expect([result(inScript).text, stale()]).toEqual(['1,3,9', [3]]);
  });
});
