import { beforeAll, describe, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });

const HAS_RUN = `
import pyspark.sql.functions as F
sales = spark.createDataFrame([(1, 'a', 2.0)], ['id', 'shop name', 'amount'])
rows = sales.collect()
calls = []

class Meta(type):
    def __getattr__(cls, name): calls.append(name)
    def __dir__(cls): calls.append('dir')

class Watched(metaclass=Meta):
    """Notes whatever runs."""
    def __init__(self): self.size = 1
    def __getattr__(self, name): calls.append(name)
    def __getitem__(self, key): calls.append('item')
    def __dir__(self): calls.append('dir')
    def __repr__(self): calls.append('repr')
    def __bool__(self): calls.append('bool')
    def __eq__(self, other): calls.append('eq')
    def __call__(self, n): calls.append('call')
    @property
    def __class__(self): calls.append('class')
    @property
    def text(self) -> str: calls.append('text')

watched = Watched()
def takes(a: calls.append('annotation'), b=watched) -> calls.append('annotation'): calls.append('takes')
`;

const HAS_NOT_RUN = `
!pip install (pyspark
from pyspark.sql import Window, DataFrame
from pyspark.sql.types import *
people = spark.createDataFrame([], 'name string, age int')
this is not Python
def adults(frame: DataFrame, *, age=18) -> DataFrame:
    """Keeps the adults."""
    inner = 1
`;

const ask = (kind: string, before: string) =>
  notebook.runner.assist({ kind, source: before, before, above: [HAS_RUN, HAS_NOT_RUN] });
const namesAt = async (before: string) => (await ask('complete', before)).items.map(({ name }) => name);

beforeAll(async () => {
  const [cell] = await notebook.run({ python: HAS_RUN });
  if (cell.error) throw new Error(cell.text);
});

describe('completion', () => {
  test.each([
    ['sa', ['sales', 'spark', 'people', 'adults', 'StructType', 'print', 'lambda'], ['inner', 'frame', '_']],
    ['sales.', ['groupBy', 'amount', 'write'], ['shop name', '_handle', 'writeStream']],
    ["sales.groupBy('id').", ['agg', 'pivot'], ['select']],
    ["(sales\n  .filter(F.col('id') > 1)  # ) '\n  .write.mode('overwrite').", ['parquet'], ['show']],
    ['spark.read.csv("a", header=True).rdd.map(lambda r: (r, 1)).', ['reduceByKey'], ['select']],
    ['SparkSession = 1\nfrom pyspark.sql import SparkSession\nSparkSession.builder.appName("a").', ['getOrCreate'], []],
    ['sc.textFile("a").', ['flatMap'], []],
    ['F.', ['avg', 'when', 'udf'], ['importlib']],
    ["(F.avg('a') + 1).", ['alias'], []],
    ['F.when(sales.id > 1, 2).', ['otherwise', 'alias'], []],
    ["total = 1 + sales['id']\ntotal.", ['cast'], []],
    ["Window.partitionBy('a').", ['rowsBetween'], []],
    ['adults(people).', ['select'], []],
    ['for row in rows:\n    print(f"{row.', ['amount', 'asDict'], []],
    ['for row in sales.take(1):\n    row.', ['amount', 'asDict'], []],
    ['def f(line: str):\n    line.strip().split()[0].', ['upper'], []],
    ['sc.parallelize([]).map(lambda sales: sales.', [], ['groupBy']],
    ['import py', ['pyspark', 'math'], ['antigravity']],
    ['from pyspark.sql.', ['functions', 'types'], []],
    ['from pyspark.sql.types import (IntegerType,\n  S', ['StringType'], []],
    ['import os.path as p, statistics\nstatistics.', ['median'], []],
    ['sales.show(5, ', ['truncate=', 'vertical='], ['n=']],
    ['adults(people, ', ['age='], ['frame=']],
    ["sales.select(F.upper(F.col('", ['shop name', 'amount'], ['sales']],
    ["sales.withColumn('tax', F.lit(1)).join(people).groupBy('id').sum(\"", ['tax', 'age', 'amount'], []],
    ['people["', ['name', 'age'], ['amount']],
    ['print("', [], ['amount']],
    ['# sales.', [], ['show']],
    ['x = 1.', [], ['show', 'print']],
  ])('at the end of %j', async (before, offered, absent) => {
    const names = await namesAt(before);
    expect(names).toEqual(expect.arrayContaining(offered));
    expect(names.filter((name) => absent.includes(name))).toEqual([]);
  });

  test('replaces a whole column name, or the last word of an expression', async () => {
    expect((await ask('complete', "sales.select('shop n")).typed).toBe('shop n');
    expect((await ask('complete', "sales.filter('id > 1 AND am")).typed).toBe('am');
  });
});

test.each([
  ["sales.limit(3).show(F.max('a,b'), ", /^truncate/],
  ['sales.show(vertical=', /^vertical/],
  ["sales.select('a', [1, 2], ", /^\*cols/],
  ['sc.parallelize([]).map(lambda a, b=1: ', /^f\b/],
  ['adults(people, age=', /^age=18$/],
  ['StructField("a", ', /^dataType/],
])('the parameter at the end of %j', async (before, parameter) => {
  const { label, parameters, active } = await ask('signature', before);
  expect(label.slice(...parameters[active])).toMatch(parameter);
});

test('a name is explained', async () => {
  expect(await ask('hover', 'sales')).toEqual({
    signature: 'sales: DataFrame',
    documentation: 'Columns: id, shop name, amount',
  });
  expect(await ask('hover', 'x = adults')).toMatchObject({ documentation: 'Keeps the adults.' });
  expect(await ask('hover', 'sales.count')).toMatchObject({
    signature: 'count() -> int',
    documentation: expect.stringMatching(/\w/),
  });
  expect(await ask('hover', 'unknown')).toBeNull();
});

test('a syntax error has its place, and a magic is none', async () => {
  expect(await ask('problems', '%matplotlib inline\n!pip install pyspark\nx = 1')).toBeNull();
  expect(await ask('problems', 'x = 1\nif "😀" = 2: pass')).toMatchObject({ start: { line: 2, before: 'if ' } });
  expect(await ask('problems', 'return 1')).toMatchObject({ message: "'return' outside function" });
});

test("none of the user's code runs", async () => {
  await notebook.append({ python: 'calls.clear()' });
  notebook.addFile('colorsys.py', 'import __main__\n__main__.calls.append("module")');
  notebook.addFile('helpers.py', 'import __main__\n__main__.calls.append("module")');
  expect(await namesAt('watched.')).toEqual(expect.arrayContaining(['size', 'text']));
  expect(await namesAt('watched.text.')).toContain('upper');
  const operands = [
    'watched',
    'Watched',
    'watched.other',
    'Watched.other',
    'watched[0]',
    'watched(1)',
    'takes',
    'takes(1)',
  ];
  for (const operand of [...operands, 'import helpers\nhelpers', 'import colorsys\ncolorsys', '[watched][0]']) {
    await ask('hover', operand);
    for (const kind of ['complete', 'signature']) for (const end of ['.', '(', '["']) await ask(kind, operand + end);
  }
  expect((await notebook.append({ python: 'calls' })).text).toBe('[]');
  expect(await ask('hover', 'takes')).toMatchObject({ signature: expect.stringContaining('b=...') });
});
