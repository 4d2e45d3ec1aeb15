import { expect, test } from 'vitest';
import type { Cell } from '../../../src/notebook/cell.ts';
import { lookAhead } from '../../../src/notebook/sampling/lookahead.ts';
import { findNamedIds } from '../../../src/notebook/sampling/named-ids.ts';

const cellsOf = (sources: string[]): Cell[] => sources.map((source, i) => ({ id: `c${i}`, kind: 'python', source }));
const reads = (...sources: string[]) => lookAhead(cellsOf(sources)).map((each) => each.reads.map(({ name }) => name));

test.each([
  ['df.filter(df.user == 414).limit(10)', ['414']],
  ['df.where(col("name") != "Ann").select("a", "b").show(5)', ['Ann']],
  ['df.filter("user = 7 AND n > 3")', ['7']],
  ['df.filter(col("id").isin([1, -2]))', ['-2', '1']],
  ['model.recommend(414, 10)\ng.ego(vertex_id=3, hops=2)', ['3', '414']],
  ['rdd.filter(lambda x: x[0] in (5, 6)).take(3)', ['5', '6']],
  ['user = 1_000\nn = 2 + 3', ['1000']],
  ['def describe(user): pass\ndescribe(9)\nprint("done", round(0.5, 1))', ['9']],
  ['%%sql\nSELECT * FROM t WHERE id = 12', ['12']],
  ['# user == 3\nf(((', []],
])('the ids in %j', (source, ids) => expect(findNamedIds(cellsOf([source])).ids).toEqual(ids));

test('the controls whose values are ids', () => {
  const cells = cellsOf([
    'user = kindling.input.slider(label="User", min=1)\nmost = input.slider(label="Most")',
    'name = input.text(label="Name")',
    'df.filter(df.user == int(user)).limit(most)\nspark.sql(f"SELECT * FROM t WHERE name = \'{name}\'")',
  ]);
  expect(findNamedIds(cells).controls).toEqual([
    { cell: 'c0', label: 'User', start: '1' },
    { cell: 'c1', label: 'Name' },
  ]);
});

test('what cells are about to read', () => {
  expect(
    reads(
      'folder = "data"',
      '(spark.read.option("header", True)\n  .csv(f"{folder}/a"))\nsc.textFile(os.path.join(folder, "b"))',
      'def load():\n  return spark.read.parquet(path=folder + "/c")\nopen("notes.txt")',
      'load().write.mode("overwrite").csv("out.csv")\ndf.createOrReplaceTempView("v")',
      'spark.read.csv("out.csv")\nspark.sql("SELECT * FROM v JOIN saved")',
    ),
  ).toEqual([[], ['data/a', 'data/b'], [], ['data/c'], ['saved']]);
});

test('a computed name may call for another sample', () => {
  const found = lookAhead(cellsOf(['spark.read.csv(sys.argv[1])', 'json.load(f)', 'spark.read.csv("a.csv")']));
  expect(found.map(({ mayRedraw }) => mayRedraw)).toEqual([true, false, false]);
});
