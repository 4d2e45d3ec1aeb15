import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { sumOf } from '../../../src/engine/data/columns/concat.ts';
import { closedGate } from '../../support/mid-run.ts';
import { useNotebook } from '../../support/notebook.ts';

// On a busy machine a sound kernel can miss Stop's usual deadline.
const notebook = useNotebook({ stopTimeoutMs: 100_000 });
const { runner } = notebook;

const read = (name: string) => readFileSync(new URL(`rdds/${name}`, import.meta.url), 'utf8');
const run = (...cells: string[]) => notebook.run(...cells.map((python) => ({ python })));
const append = (python: string) => notebook.append({ python });

async function textOf(python: string) {
  const [{ error, text }] = await run(python);
  expect(error).toBeUndefined();
  return text;
}

describe('as in PySpark', () => {
  beforeAll(() => textOf(read('programs.py')));

  test.each(Object.entries<string>(JSON.parse(read('answers.json'))))('%s', async (name, answer) => {
    const { outputs, error } = await append(`print(repr(next(p for p in PROGRAMS if p.__name__ == "${name}")(sc)))`);
    expect(error).toBeUndefined();
    expect(outputs.find(({ kind }) => kind === 'log')).toMatchObject({ text: answer });
  });

  test('a pickle file that PySpark wrote', async () => {
    notebook.addFile('theirs.pickle', readFileSync(new URL('rdds/from-spark.pickle', import.meta.url)));
    expect(await textOf('sc.pickleFile("theirs.pickle").keys().collect() == list(range(150))')).toBe('True');
  });
});

describe('in a task', () => {
  const source = read('shipping.py');
  beforeAll(() => textOf(source));

  test.each(source.match(/(?<=^def )test_\w+/gm)!)('%s', async (name) => {
    expect((await append(`${name}()`)).error).toBeUndefined();
  });
});

test('a cell that runs again has its new class and variables, and the same random numbers', async () => {
  const cell = (size: number) => `
import random
class Box:
    size = ${size}
boxes = sc.range(2).map(lambda n: (n, (Box(), Box.size))).reduceByKey(max).values().cache().collect()
print([(type(box) is Box, size) for box, size in boxes])
print(sc.range(2).map(lambda _: random.random()).collect())`;
  const [first] = await run(cell(1));
  expect(first.text).toContain('[(True, 1), (True, 1)]');
  await runner.run(first.id);
  expect(notebook.result(first.id).text).toBe(first.text);
  notebook.edit(first.id, { python: cell(2) });
  await runner.run(first.id);
  expect(notebook.result(first.id).text).toContain('[(True, 2), (True, 2)]');
});

test("a module of the user's reaches the tasks, and is new in each", async () => {
  notebook.addFile(
    'tally.py',
    'count = 0\ndef bump(_):\n    global count\n    count += 1\n    return 1 // (2 - count)\n',
  );
  const [counted, failed] = await run(
    'import tally\nsc.range(6, numSlices=6).map(tally.bump).collect()',
    'sc.range(2, numSlices=1).map(tally.bump).collect()',
  );
  expect(counted.text).toBe('[1, 1, 1, 1, 1, 1]');
  expect(failed.error!.details.traceback!.at(-1)).toMatchObject({ file: 'tally.py', line: 5, name: 'bump' });
});

describe('errors', () => {
  test("show the user's lines in the task, the step and the record", async () => {
    const [defined, { id, error }] = await run(
      'def invert(n):\n    return 1 / n',
      'inverses = sc.range(-2, 2).map(lambda n: invert(n))\ninverses.union(inverses).count()',
    );
    expect(error).toMatchObject({
      name: 'PythonException',
      message: 'ZeroDivisionError: division by zero\nIn map, on the record 0',
      details: { site: { cell: defined.id, line: 2 } },
    });
    expect(error!.details.traceback!.map(({ cell, line, name }) => [cell, line, name])).toEqual([
      [id, 2, '<module>'],
      [id, 1, '<lambda>'],
      [defined.id, 2, 'invert'],
    ]);
  });

  test.each([
    ['r = sc.parallelize(["x"]).map(int)\nr.sum()', /^PythonException: ValueError.*\nIn map, on the record 'x'/, 1],
    ['\nsc.range(3).reduceByKey(max).first()', /cannot unpack.*\nIn reduceByKey, on the record 0/, 2],
    ['sc.range(3).map(lambda n: sc.range(n)).count()', /^PicklingError: The variable sc .* its SparkContext/, 1],
    ['df = spark.range(2)\nsc.range(3).filter(lambda n: df.count()).count()', /variable df .* its DataFrame/, 2],
    ['sc.range(4, numSlices=1).zip(sc.range(3, numSlices=1)).count()', /partitions of equal length/, 1],
    ['sc.range(1).map(lambda _: [bytes(2**28) for _ in range(7)]).count()', /MemoryError.*more partitions/, 1],
    ['sc.range(10**12).map(lambda _: bytes(2**20)).collect()', /over 1\.0 GiB into the notebook.*take\(n\)/, 1],
    ['sc.range(1).pipe("cat")', /does not have RDD\.pipe.*mapPartitions/, 1],
  ])('%j', async (python, message, line) => {
    const [{ text, error }] = await run(python);
    expect(text).toMatch(message);
    expect(error!.details.site!.line).toBe(line);
  });
});

test('a crash of Python fails the job, and the next has a new interpreter', async () => {
  const [crashed, next] = await run(
    'import os\nsc.range(8).map(lambda _: os._exit(1)).union(sc.range(1)).map(str).collect()',
    'sc.range(8).sum()',
  );
  expect(crashed.error!.message).toMatch(/^Python crashed in partition/);
  expect(next.text).toBe('28');
});

test('text that is not UTF-8 has a notice, and a folder is not replaced', async () => {
  notebook.addFile('latin.txt', Buffer.from('ok\ncafé\nok\n', 'latin1'));
  const save = 'sc.textFile("latin.txt").saveAsTextFile("copy")';
  const [first, second] = await run(save, save);
  expect(first.text).toContain('latin.txt has bytes that are not UTF-8');
  expect(second.text).toMatch(/"copy" already exists.*shutil\.rmtree/);
});

test('what tasks print is shown in partition order, also before an error', async () => {
  const [printed, failed] = await run(
    'sc.range(6).foreach(lambda n: print(n, end="" if n == 4 else "\\n"))',
    'sc.range(1, numSlices=1).foreach(lambda n: print("before") or 1 / n)',
  );
  expect(printed.text).toBe('0\n1\n2\n3\n45');
  expect(failed.text).toMatch(/^before\n+PythonException/);
});

async function lastJob() {
  await runner.manager.flushEvents();
  return runner.manager.log.jobs.at(-1)!;
}

test('the monitor has the calls, lines and rows of each stage', async () => {
  await textOf(
    [
      'words = sc.parallelize(["a b", "b c", "a b"], 1).flatMap(str.split)',
      'pairs = words.map(lambda word: (word, 1))',
      'pairs.reduceByKey(max, 2).count()',
    ].join('\n'),
  );
  const { name, stages } = await lastJob();
  expect(name).toBe('rdd.count');
  expect(
    stages.map(({ name, tasks, operators }) => [
      name,
      sumOf(tasks.map(({ rows }) => rows)),
      operators.map(({ site }) => site!.line),
    ]),
  ).toEqual([
    ['parallelize → flatMap → map → reduceByKey', 3, [1, 1, 2, 3]],
    ['reduceByKey → count', 3, [3, 3]],
  ]);
});

test('lost partitions are made again, with the same random numbers, and counted once', async () => {
  const [first] = await run(`
import random
seen = sc.accumulator(0)
pairs = sc.range(40).map(lambda n: seen.add(1) or (n % 3, random.random())).cache()
sums = pairs.map(lambda pair: seen.add(100) or pair).reduceByKey(lambda a, b: a + b)
sums.collect(), seen.value`);
  expect(first.text).toMatch(/4040\)$/);
  await notebook.append('for (const { id } of await spark.cluster.executors()) await spark.cluster.kill(id)');
  expect((await append('sums.collect(), seen.value')).text).toBe(first.text);
  expect((await lastJob()).stages.filter(({ status }) => status === 'succeeded')).toHaveLength(3);
});

/** A Python statement for a task, and a wait until one has run it. */
function landmark() {
  const file = join(notebook.folder, randomUUID());
  return {
    reach: `__import__("js").process.getBuiltinModule("node:fs").writeFileSync(${JSON.stringify(file)}, "")`,
    reached: () => expect.poll(() => existsSync(file), { timeout: 60_000 }).toBe(true),
  };
}

test('a task that is killed between two records runs again, and counts and prints once', async () => {
  const gate = closedGate();
  const { reach, reached } = landmark();
  const [id] = notebook.setCells({
    python: `
from pyodide.code import run_js
seen = sc.accumulator(0)
def visit(pair):
    seen.add(100)
    print(pair)
    if pair[0] == 2:
        ${reach}
        run_js(${JSON.stringify(String(gate.pass))})(0)
    return pair[1]
sums = sc.range(12).map(lambda n: seen.add(1) or (n % 3, n)).reduceByKey(lambda a, b: a + b, 1)
sums.map(visit).collect(), seen.value`,
  });
  const ended = runner.runAll();
  await reached();
  await runner.manager.flushEvents();
  for (const { id } of runner.manager.log.executors.filter(({ alive }) => alive)) await runner.manager.kill(id);
  gate.open();
  await ended;
  expect(notebook.result(id).text).toBe('(0, 18)\n(1, 22)\n(2, 26)\n([18, 22, 26], 312)');
  const attempts = (await lastJob()).stages.flatMap(({ tasks }) => tasks);
  expect(attempts).toContainEqual(expect.objectContaining({ status: 'lost' }));
});

test.each(['while True: pass', 'time.sleep(1000)', 'threading.Event().wait(1000)'])(
  'Stop ends a task in %j',
  async (endless) => {
    const { reach, reached } = landmark();
    const python = `import threading, time\ndef f(_):\n    ${reach}\n    ${endless}\nsc.range(4).foreach(f)`;
    const [id] = notebook.setCells({ python });
    const ended = runner.runAll();
    await reached();
    await runner.stop();
    await ended;
    expect(notebook.result(id).status).toBe('stopped');
    expect(await textOf('sc.range(4).sum()')).toBe('6');
  },
);
