import { describe, expect, onTestFinished, test } from 'vitest';
import { startNotebook, useNotebook } from '../../support/notebook.ts';

// On a busy machine a sound kernel can miss Stop's usual deadline.
const notebook = useNotebook({ stopTimeoutMs: 100_000 });
const { runner, result } = notebook;

const run = (...cells: string[]) => notebook.run(...cells.map((python) => ({ python })));
const textOf = async (python: string) => (await run(python))[0].text;

/** Starts the last of these cells, and gives its id once it has printed. */
async function begin(...cells: string[]) {
  runner.dismissMessage();
  const id = notebook.setCells(...cells.map((python) => ({ python }))).at(-1)!;
  const ended = runner.runAll();
  await expect.poll(() => result(id).text, { timeout: 60_000 }).toContain('begun');
  return { id, ended };
}

describe('outputs', () => {
  test.each([
    ['1 + 1', '2'],
    ['"text"', "'text'"],
    ['1 + 1;  # hidden', ''],
    ['"é;"', "'é;'"],
    ['None', ''],
    ['type(1), {3, 1, 2}, (1,), set()', '(int, {1, 2, 3}, (1,), set())'],
    ['xs = [1]\nxs.append(xs)\nxs', '[1, [...]]'],
    ['{"a": ["x" * 40, "y" * 40], "b": 1}', `{'a': ['${'x'.repeat(40)}',\n  '${'y'.repeat(40)}'],\n 'b': 1}`],
    [
      'from collections import *\nCounter("abb"), defaultdict(int, a=1)',
      "(Counter({'b': 2, 'a': 1}), defaultdict(int, {'a': 1}))",
    ],
    ['print("a", end="")\nprint("b", end=" ")\ndisplay(1)\nprint("c")', 'ab \n1\nc'],
    ['for i in range(3): print(f"\\r{i}%", end="", flush=True)', '2%'],
    ['import sys\nsys.stdout.buffer.write(b"\\xc3");sys.stdout.buffer.write(b"\\xa9");', 'é'],
    ['import warnings\nwarnings.warn("careful")', 'Line 2: UserWarning: careful\n  warnings.warn("careful")'],
    ['print("\\033[1;92mpassed\\033[0m")', 'passed'],
    ['import sys\nsys.stdout = sys.__stdout__\nprint(1, end="")', '1'],
    ['  x = 1\n  if x:\n    x = 2\n  x', '2'],
    ['import logging\nlogging.warning("careful")', 'WARNING:root:careful'],
    ['import sys\nprint(1)\nsys.exit()\nprint(2)', '1'],
    ['import asyncio\nawait asyncio.gather(asyncio.sleep(0.01, 1), asyncio.sleep(0, 2))', '[1, 2]'],
    ['import asyncio\nasyncio.run(asyncio.sleep(0, 3))', '3'],
    ['from IPython.display import *\nprint(1)\nclear_output()\nprint(2)\nclear_output(wait=True)', '2'],
  ])('%j shows %j', async (python, text) => expect(await textOf(python)).toBe(text));

  test('_ is the last result', async () => {
    expect((await run('20', '_ + 1'))[1].text).toBe('21');
  });

  test('help and ? describe a function', async () => {
    const [, helped, asked, source] = await run('def f(x=1):\n  "Adds."', 'help(f)', 'f?', 'f??');
    expect(helped.text).toContain('f(x=1)\n    Adds.');
    expect(asked.text).toBe('Type:      function\nSignature: f(x=1)\nDocstring: Adds.');
    expect(source.text).toContain('def f(x=1):');
  });

  test('the streams keep their order, and a flood of prints is cut short', async () => {
    const [mixed, flood] = await run(
      'import sys\nprint("x" * 150_000)\nprint("b", file=sys.stderr)\nprint("c")',
      'for i in range(30_000): print(i)\n"end"',
    );
    expect(mixed.outputs.map((output) => [output['level'], output['text'].length])).toEqual([
      ['log', 150_000],
      ['warn', 1],
      ['log', 1],
    ]);
    expect(flood.text).toMatch(
      /\n9999\nThis cell shows too much, so only its first 10,000 printed lines are kept.\n'end'$/,
    );
  });

  test('a table says how a cell below gets it, and its jobs have their lines', async () => {
    const [{ outputs, id }] = await run(
      'df = spark.range(3)\ndisplay(df)\ndf = df.limit(2)\ndisplay(df.limit(1))\n(df\n  .filter("id > 0"))',
    );
    expect(outputs.map((output) => output['source']?.code)).toEqual([
      undefined,
      'df.limit(1)',
      '(df\n  .filter("id > 0"))',
    ]);
    const sites = () =>
      runner.manager.log.jobs.filter(({ origin }) => origin.cell === id).map(({ site }) => site?.line);
    // A job's events may reach the log after its result has been shown.
    await expect.poll(() => [...new Set(sites())], { timeout: 60_000 }).toEqual([2, 4, 5]);
  });
});

describe('errors', () => {
  const placesOf = (frames) => frames.map(({ line, name, text }) => `${line} ${name}: ${text.trim()}`);

  test("have the user's frames, and the exceptions that led to them", async () => {
    const [first, { error }] = await run(
      'import json\ndef parse(text):\n  try: return json.loads(text)\n  except ValueError as e: raise KeyError(text) from e',
      '\nparse("{")',
    );
    expect(error).toMatchObject({ name: 'KeyError', message: "'{'", details: { site: { cell: first.id, line: 4 } } });
    expect(placesOf(error!.details.traceback)).toEqual([
      '2 <module>: parse("{")',
      '4 parse: except ValueError as e: raise KeyError(text) from e',
    ]);
    expect(error!.details.causes).toMatchObject([
      { name: 'JSONDecodeError', isDirect: true, traceback: [{ line: 3 }] },
    ]);
  });

  test('go on into a task', async () => {
    const [first, { error }] = await run('def f(x):\n  return 1 / x', 'sc.parallelize([0]).map(f).collect()');
    expect(error!.message).toContain('ZeroDivisionError');
    expect(error!.details.site).toEqual({ cell: first.id, line: 2 });
    expect(placesOf(error!.details.traceback)).toEqual([
      '1 <module>: sc.parallelize([0]).map(f).collect()',
      '2 f: return 1 / x',
    ]);
  });

  test('of syntax have a line and a column, and nothing runs', async () => {
    const [{ error, outputs }] = await run('print(1)\nx = (1 +* 2)');
    expect(error).toMatchObject({ name: 'SyntaxError', details: { site: { line: 2 }, column: 9 } });
    expect(outputs).toHaveLength(1);
  });

  test('of SQL are at their line of the query, unless that is in a variable', async () => {
    const results = await run('%%sql\nSELECT\n  nothing', 'q = "SELECT\\n\\n\\nnothing"\nspark.sql(q)');
    expect(results.map(({ error }) => error?.details.site?.line)).toEqual([3, 2]);
  });

  test('of an endless recursion are short', async () => {
    const [{ error }] = await run('def f(): f()\nf()');
    expect(error!.name).toBe('RecursionError');
    expect(error!.details.traceback).toHaveLength(4);
    expect(error!.details.traceback![3].omitted).toBeGreaterThan(900);
  });

  test.each([
    ['input("Name?")', 'cannot wait for typing'],
    ['import threading\nthreading.Thread(target=print).start()', 'no threads'],
    ['import threading\nwith (lock := threading.Lock()): lock.acquire()', 'wait for ever'],
    ['import threading\nthreading.Event().wait(0.001) or threading.Event().wait()', 'wait for ever'],
    ['import queue\nqueue.SimpleQueue().get()', 'wait for ever'],
    ['import subprocess\nsubprocess.run(["ls"])', 'no shell'],
    ['import multiprocessing\nmultiprocessing.Pool(2)', 'no other processes'],
    ['import os\nos.system("true")', 'no shell'],
    ['import getpass\ngetpass.getpass()', 'cannot wait for typing'],
    ['from google.colab import drive', "It is Colab's own"],
    ['import google.colab.files', "It is Colab's own"],
    ['spark.range(1).display()', 'Use display(df)'],
    ['from kindling import db\ndb.collection("a")', 'does not have kindling.db'],
    ['%scala\nval x = 1', 'does not run Scala'],
    ['class A:\n  def _repr_html_(self): return 3\nA()', 'must give a str'],
    ['import sys\nlist(sys.stdin)', 'Standard input is not passed on'],
    ['!ls -l', 'no shell'],
    ['%run other.py', 'does not have the magic %run'],
    ['[bytearray(2**30) for _ in range(9)]', 'run out of memory'],
    ['import sys\nsys.exit("Bad input")', 'SystemExit: Bad input'],
    ['lenn([])', "Did you mean: 'len'?"],
  ])('%j says why', async (python, reason) => {
    const [{ status, text }] = await run(python);
    expect([status, text]).toEqual(['failed', expect.stringContaining(reason)]);
  });
});

describe('magics', () => {
  test.each([
    ['%%time\nx = 2\nx + 1', /^3\nWall time: [\d.]+ .?s$/],
    ['y = %time 2 + 2\ny', /^Wall time: .*\n4$/],
    ['calls = []\n%timeit -n 3 -r 2 calls.append(0)\nlen(calls)', /of 2 runs, 3 loops each\)\n6$/],
    ['%%timeit -n1 -r1\nprint("once")', /^once\n.* per loop/],
    ['%python\n1 + 1', /^2$/],
    ['%md Some *words*', /^Some \*words\*\s*$/],
    ['%sql\nSELECT 1\nFROM range(2)', /^\[table]$/],
    ['%%capture\nprint(1)\n2', /^$/],
    ['who = "me"\n%env GREETING=hi $who\n%env GREETING', /^'hi me'$/],
    ['df = %sql SELECT 5 % 3 AS n\ndf.first().n', /^2$/],
    [
      '!pip install -q pyspark\nimport findspark\nfindspark.init()\n1',
      /^Passed over line 1 \(!pip install -q pyspark\), .*\n1$/,
    ],
  ])('%j', async (python, pattern) => expect(await textOf(python)).toMatch(pattern));

  test('%%capture keeps what it hides', async () => {
    const [, kept] = await run('%%capture out\n%%time\nprint(1)\n2', 'out.stdout[:6], out.outputs');
    expect(kept.text).toBe("('1\\nWall', [2])");
  });

  test('%%writefile makes a module, whose lines are in a traceback', async () => {
    const [, { error }] = await run('%%writefile helpers.py\ndef f():\n    1 / 0', 'import helpers\nhelpers.f()');
    expect(error!.details.traceback!.at(-1)).toEqual({ file: 'helpers.py', line: 2, name: 'f', text: '    1 / 0' });
  });
});

describe('Stop', () => {
  test.each([
    ['a loop', 'while True: pass'],
    ['a sleep', 'time.sleep(1000)'],
    ['a job', 'sc.parallelize([1]).map(lambda x: [0 for _ in iter(int, 1) if False]).collect()'],
    ['a flood of prints', 'while True: print(1)'],
    ['a loop that catches it', 'while True:\n  try: time.sleep(1000)\n  except BaseException: pass'],
    [
      'loops that catch it in a job',
      'while True:\n  try:\n    while True:\n      try: spark.range(1).count()\n      except: pass\n  except: pass',
    ],
  ])('ends %s, and keeps the variables', async (_, endless) => {
    const { id, ended } = await begin(`import time\nkept = 7\nprint("begun")\n${endless}`);
    await Promise.all([runner.stop(), ended]);
    expect([result(id).status, runner.message]).toEqual(['stopped', undefined]);
    expect((await notebook.append({ python: 'kept + spark.range(1).count()' })).text).toBe('8');
  });

  test('lets a cell clean up', async () => {
    const { id, ended } = await begin('try:\n  print("begun")\n  while True: pass\nfinally: print("tidied")');
    await Promise.all([runner.stop(), ended]);
    expect(result(id).text).toBe('begun\ntidied');
  });

  test('restarts the kernel for a call that never returns', async () => {
    const impatient = startNotebook();
    onTestFinished(() => impatient.stop());
    const [id] = impatient.setCells({ python: 'import itertools\nprint("begun"), sum(itertools.repeat(0))' });
    const ended = impatient.runner.run(id);
    await expect.poll(() => impatient.result(id).text).toBe('begun');
    await Promise.all([impatient.runner.stop(), ended]);
    expect(impatient.runner.message).toContain('it did not answer Stop');
    expect((await impatient.run({ python: '1' }))[0].text).toBe('1');
  });
});

test("a crash loses only Python's variables, whose cells run again when they are needed", async () => {
  const [script, made, crash, shown] = notebook.setCells(
    'const n = 2',
    { python: 'k = 3' },
    { python: 'import os\nos.abort()' },
    { python: 'n * k' },
  );
  await runner.runAll();
  expect(result(crash).text).toContain('Python has ended, because');
  expect(runner.message).toContain('Python was restarted');
  expect([script, made].map((id) => result(id).stale)).toEqual([false, true]);
  await runner.run(shown);
  expect(result(shown).text).toBe('6');
});

test('the sample dial keeps the ids that Python names, and no value outlasts its sample', async () => {
  notebook.addFile('many.csv', ['id', ...Array.from({ length: 2000 }, (_, i) => i)].join('\n'));
  onTestFinished(() => runner.turnDial({ fraction: 1 }));
  runner.turnDial({ fraction: 0.1 });
  const [, counted] = await run(
    'df = spark.read.csv("many.csv", header=True, inferSchema=True)\nn = df.count()',
    'n < 1000, df.filter(df.id.isin(7, 414, 1999)).count()',
  );
  expect(counted.text).toBe('[sample]\n(True, 3)');
  runner.turnDial({ fraction: 1 });
  await runner.run(counted.id);
  expect(result(counted.id).text).toBe('(False, 3)');
});

test('a cell is in the working folder that the cells above left, however often it runs', async () => {
  const [before, moved, after] = await run(
    'import os\nos.makedirs("inner", exist_ok=True)\nos.path.isdir("inner")',
    'os.chdir("inner")',
    'os.path.basename(os.getcwd()), os.listdir()',
  );
  await runner.runAll();
  await runner.run(moved.id);
  await runner.run(before.id);
  await runner.run(after.id);
  expect([before, moved, after].map(({ id }) => result(id).text)).toEqual(['True', '', "('inner', [])"]);
});

test("a cached function recurses deeply, also in a task, and counts as CPython's does", async () => {
  const [, deep, counted] = await run(
    'import functools, sys\n@functools.cache\ndef depth(n): return n and 1 + depth(n - 1)',
    `def deepest(n):
  sys.setrecursionlimit(3 * n)
  try: return depth(n)
  finally: sys.setrecursionlimit(1000)
deepest(5000), sc.parallelize([6000], 1).map(deepest).collect()`,
    `def counts(function, *options):
  cached = functools.lru_cache(*options)(function)
  return [cached(n) for n in (1, 2, 1, 3, 1, 2, 2.0, True, 1.0)], cached.cache_info(), cached.cache_parameters()
[counts(lambda n: str(n), *each) == counts(str, *each) for each in [(), (2,), (0,), (-1,), (None, True)]]`,
  );
  expect([deep.text, counted.text]).toEqual(['(5000, [6000])', '[True, True, True, True, True]']);
});

test.each(['spark', 'sc'])('a notebook that ends by stopping %s runs again', async (name) => {
  const [first] = await run('spark.range(2).count(), sc.parallelize([1]).count()', `${name}.stop()`);
  await runner.runAll();
  expect(result(first.id).text).toBe('(2, 1)');
});

test('with no shared memory, Python says that it needs it, and TypeScript runs', async () => {
  const plain = startNotebook({ oneThread: true });
  onTestFinished(() => plain.stop());
  const [python, script] = await plain.run({ python: '1' }, '2');
  expect([python.text, script.text]).toEqual([expect.stringContaining('Python needs shared memory'), '2']);
});
