import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, test, vi } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';
import { sparkPython } from '../../support/real-spark.ts';

const { SPARK_HOME } = process.env;
const read = (name: string) => readFileSync(new URL(`values/${name}`, import.meta.url), 'utf8');
// On a busy machine a sound kernel can miss Stop's usual deadline.
const notebook = useNotebook({ stopTimeoutMs: 100_000 });

async function run(...lines: string[]) {
  const [result] = await notebook.run({ python: ['from pyspark.sql import functions as F', ...lines].join('\n') });
  const textsOf = (kind: string) =>
    result.outputs.flatMap((output) => (output.kind === kind && 'text' in output ? output.text : []));
  return { ...result, printed: textsOf('log').join('\n'), notices: textsOf('notice') };
}

describe('prints what PySpark does', () => {
  test.each(['data_types', 'creation', 'udfs', 'nullability'])(
    'for %s',
    async (name) => {
      const { error, printed } = await run(
        read('reporting.py'),
        'import sys; sys.modules["reporting"] = sys.modules[__name__]',
        read(`${name}.py`),
      );
      expect(error).toBeUndefined();
      expect(`${printed}\n`).toBe(read(`${name}.txt`));
    },
    120_000,
  );

  test.skipIf(!SPARK_HOME)('for pandas and NumPy, under CPython', () => {
    const printed = execFileSync(sparkPython(SPARK_HOME!), ['-B', '-'], {
      input: ['pandas_without_kernel.py', 'pandas_tables.py'].map(read).join('\n'),
      cwd: fileURLToPath(new URL('values', import.meta.url)),
      env: { ...process.env, PYTHONPATH: fileURLToPath(new URL('../../../src/python', import.meta.url)) },
      encoding: 'utf8',
    });
    expect(printed).toBe(read('pandas_tables.txt'));
  });
});

describe('where Spark loses values without a word, one notice says so', () => {
  test.each([
    [
      'spark.range(9).select(F.udf(abs, "double")("id"))',
      'The function abs returned int values where the type is double',
    ],
    ['spark.range(9).select(F.udf(lambda n: n << 40, "int")("id"))', 'too large for the type int'],
    ['sc.parallelize([(1,), (1.5,), (2.5,)], 3).toDF()', 'given float values where the type is bigint'],
    ['sc.parallelize([{"a": 1}, {"b": 2}]).toDF()', 'keys that the first rows lack'],
    ['spark.createDataFrame([("a",), (float("nan"),)])', 'became the text "nan"'],
  ])('%s', async (frame, notice) => {
    expect((await run(`rows = ${frame}.collect()`)).notices).toEqual([expect.stringContaining(notice)]);
  });

  test('and there is none for None', async () => {
    expect((await run('rows = spark.range(9).select(F.udf(lambda: None, "int")()).collect()')).outputs).toEqual([]);
  });
});

describe('a UDF', () => {
  test('serves SQL and TypeScript cells', async () => {
    const [, query, script] = await notebook.run(
      { python: 'cube = spark.udf.register("cube_of", lambda n: n**3, "long")' },
      { sql: 'SELECT sum(cube_of(id)) AS total FROM range(4)' },
      "(await spark.range(3, 4).selectExpr('cube_of(id) AS n').first()).n",
    );
    expect(query.outputs).toMatchObject([{ kind: 'table', rows: [[36]] }]);
    expect(script.text).toBe('27');
  });

  test('is a step of its own, and is called only for the rows that a limit lets through', async () => {
    const { printed } = await run(
      'frame = spark.range(1000).select(F.udf(print, "int")("id")).limit(2)',
      'frame.collect(), frame.explain()',
    );
    expect(printed).toMatch(/^0\n1\n== Physical Plan ==[^]*BatchEvalPython print\(id\)/);
  });

  test("fails with the user's lines", async () => {
    const { error } = await run(
      'def invert(n):',
      '    return 1 / n',
      'spark.range(3).select(F.udf(invert)("id")).show()',
    );
    expect(error!.message).toContain('ZeroDivisionError');
    expect(error!.details.traceback).toMatchObject([{ line: 4 }, { line: 3, name: 'invert' }]);
  });

  test('that raises StopIteration does not end the rows', async () => {
    const { error } = await run('spark.range(3).select(F.udf(lambda n: next(iter([])))("id")).show()');
    expect(error!.message).toContain('StopIteration');
  });

  test('may not give None where its type has none', async () => {
    const { error } = await run('spark.range(1).select(F.udf(lambda: (None,), "struct<a:int not null>")()).show()');
    expect(error!.message).toContain('The field "a" of the result of <lambda> is declared not nullable');
  });

  test('ends at Stop', async () => {
    const endless = 'F.udf(lambda n: [0 for _ in iter(int, 1) if False])';
    const [id] = notebook.setCells({
      python: `from pyspark.sql import functions as F\nprint("begun")\nspark.range(4).select(${endless}("id")).collect()`,
    });
    const ended = notebook.runner.run(id);
    await vi.waitFor(() => expect(notebook.result(id).text).toBe('begun'), 30_000);
    await Promise.all([notebook.runner.stop(), ended]);
    expect(notebook.result(id).status).toBe('stopped');
    expect((await run('print(spark.range(1).select(F.udf(str)("id")).first()[0])')).printed).toBe('0');
  });

  test('gives the same again when the executors that held its results are lost', async () => {
    const { printed, error } = await run(
      'import random',
      'from _kindling import bridge',
      'calls = sc.accumulator(0)',
      'draw = F.udf(lambda: calls.add(1) or random.random(), "double").asNondeterministic()',
      'frame = spark.range(8).select(draw()).cache()',
      'before = frame.collect()',
      'for executor in bridge.call("spark.cluster.executors"): bridge.call("spark.cluster.kill", executor["id"])',
      'print(frame.collect() == before, len(set(before)), calls.value >= 8)',
    );
    expect([error, printed]).toEqual([undefined, 'True 8 True']);
  });
});

test('whole groups reach a function, with their keys and their nulls', async () => {
  const { printed, error } = await run(
    'from pyspark.sql.types import DataType',
    'from _kindling.udfs.tables import map_groups',
    'groups = spark.createDataFrame([(1, None), (1, 5), (None, 6)], "k int, v int").groupBy("k")',
    'apply = lambda batch: [[(key, str(rows))] for rows, key in zip(*batch.columns)]',
    'print(map_groups(groups, "f", apply, DataType.fromDDL("k int, rows string")).orderBy("k").collect())',
  );
  expect([error, printed]).toEqual([
    undefined,
    "[Row(k=None, rows='[Row(k=None, v=6)]'), Row(k=1, rows='[Row(k=1, v=None), Row(k=1, v=5)]')]",
  ]);
});

test('metadata can be set, and stays with its column', async () => {
  const { printed } = await run(
    'frame = spark.range(2).withMetadata("id", {"unit": "m"}).select("id", F.lit(1).alias("n", metadata={"a": [1]}))',
    'print([(field.metadata, field.nullable) for field in frame.orderBy("id").schema], frame.first())',
  );
  expect(printed).toBe("[({'unit': 'm'}, False), ({'a': [1]}, False)] Row(id=0, n=1)");
});

test('a collect that is too large is refused, and a large one is whole', async () => {
  expect((await run('spark.range(40_000_000).collect()')).error!.message).toContain('Use take(n)');
  const { printed } = await run(
    'rows = spark.range(200_000).selectExpr("id", "string(id) s").collect()',
    'print(all(row == (i, str(i)) for i, row in enumerate(rows)), len(rows))',
  );
  expect(printed).toBe('True 200000');
});
