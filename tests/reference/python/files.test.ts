import { existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();
const { runner, folder } = notebook;

const read = (name: string) => readFileSync(new URL(`files/${name}`, import.meta.url), 'utf8');
const onDisk = (name: string) => readFileSync(join(folder, name), 'utf8');

async function run(python: string) {
  const [result] = await notebook.run({ python });
  const texts = (kind: string) =>
    result.outputs.flatMap((output) => (output.kind === kind && 'text' in output ? output.text : [])).join('\n');
  return { ...result, printed: texts('log'), notices: texts('notice') };
}

describe('as in PySpark', () => {
  test.each(['reading', 'writing'])('%s', { timeout: 120_000 }, async (name) => {
    const { error, printed } = await run(read(`${name}.py`));
    expect(error).toBeUndefined();
    expect(printed.split('\n').filter(Boolean)).toEqual(read(`${name}.txt`).split('\n').filter(Boolean));
  });

  test('a DataFrame keeps to the files that its folder had, and Spark to the folder that it started in', async () => {
    const { printed, notices } = await run(`import os
spark.range(2).write.parquet("twice")
first = spark.read.parquet("twice")
for _ in range(2):
    first.write.mode("append").parquet("twice")
os.makedirs("inner/twice")
os.chdir("inner")
print(first.count(), spark.read.parquet("twice").count())
os.chdir("..")
spark.range(5).write.mode("overwrite").parquet("twice")
first.count()`);
    expect(printed.trim()).toBe('2 6');
    expect(notices).toMatch(/does not follow os.chdir.*its files were replaced/s);
  });

  test('a float halfway between two decimals is written with the even one', async () => {
    const { printed } = await run(`print(*spark.sql("SELECT string(45.0390625F), string(-45.0234375F)").first())`);
    expect(printed.trim()).toBe('45.039062 -45.023438');
  });

  test('records that span lines are found in a file of several splits', { timeout: 120_000 }, async () => {
    const rows = Array.from({ length: 12_000 }, (_, id) => ({ id, text: `${id},"x"\n],${'y'.repeat(400)}` }));
    notebook.addFile('long.csv', rows.map(({ id, text }) => `${id},"${text.replaceAll('"', '""')}"\n`).join(''));
    notebook.addFile('long.json', JSON.stringify(rows, null, 1));
    const { printed } = await run(`csv = spark.read.csv("long.csv", "id int, text string", escape='"', multiLine=True)
for df in (csv, spark.read.json("long.json", multiLine=True)):
    print(df.rdd.getNumPartitions(), *df.selectExpr("count(*)", "sum(id)", "sum(length(text))").first())`);
    const line = `2 12000 71994000 ${rows.reduce((sum, { text }) => sum + text.length, 0)}`;
    expect(printed.split('\n').filter(Boolean)).toEqual([line, line]);
  });
});

test.each([
  ['a;b\n1;2\n', '', "Pass sep=';'"],
  ['a,b\n1,2\n', '', 'looks like a header, but was read as data'],
  ['a,b\n1,2\n3,4,5\n', ', header=True', "line 3 has more fields than the table's 2"],
  [
    '1\nx\ny\n',
    ', "a int"',
    'line 2 has a value in column "a" that is no int, so that became null: "x". The same goes for 1 other.',
  ],
  ['1,"a ""b"" c"\n', '', `Pass escape='"'`],
  ['Sales,\n,\na,b\n1,2\n', ', header=True', 'looks like a title'],
  [',\n,\na,b\n1,2\n', ', header=True', 'looks like a title'],
  ['"b"\\a\n', '', 'an escape just after a closing quote'],
  ['Details,,Values\nid,name,price\n1,Ann,2\n', ', header=True', 'looks like a header too'],
  ['007\n', ', inferSchema=True', 'loses its leading zeros'],
])('a notice tells of the loss in %j, also when the cell runs again', async (content, options, notice) => {
  notebook.addFile('slip.csv', content);
  for (let i = 0; i < 2; i++)
    expect((await run(`spark.read.csv("slip.csv"${options}).collect()`)).notices).toContain(notice);
});

test.each([
  ['spark.read.csv("dbfs:/FileStore/a.csv")', 'read it as "a.csv"'],
  ['spark.read.csv("/content/drive/MyDrive/a.csv")', 'read it as "a.csv"'],
  ['spark.read.option("headers", True).csv("a.csv")', 'The option headers of spark.read.csv is not supported'],
  ['spark.read.format("delta").load("a")', 'the format delta'],
  ['spark.range(1).write.csv("a", compression="bzip2")', 'The option compression'],
  ['open("samples/new.txt", "w")', 'Read-only file system'],
  ['sc.range(1).map(lambda _: open("a.txt").read()).collect()', 'sc.broadcast'],
])('%s is refused', async (python, message) => {
  expect((await run(python)).error?.message).toContain(message);
});

describe('open', () => {
  test('is as in CPython', async () => {
    expect((await run(read('opening.py'))).text.trim()).toBe('as CPython');
  });

  test('a file that a failing cell never closed is written', async () => {
    expect((await run('left = open("left.txt", "w")\nleft.write("kept")\n1 / 0')).error).toBeDefined();
    expect(onDisk('left.txt')).toBe('kept');
  });

  test('rmtree removes a link, and not what it leads to', async () => {
    for (const name of ['precious', 'linking']) mkdirSync(join(folder, name));
    notebook.addFile('precious/a.txt', 'safe');
    symlinkSync(join(folder, 'precious'), join(folder, 'linking/link'));
    expect((await run('import shutil\nshutil.rmtree("linking")')).error).toBeUndefined();
    expect([existsSync(join(folder, 'linking')), onDisk('precious/a.txt')]).toEqual([false, 'safe']);
  });

  test('an added file is found by tasks and by readers', async () => {
    notebook.addFile('stop.txt', 'the');
    const { printed } = await run(`from pyspark import SparkFiles
sc.addFile("stop.txt")
print(sc.range(1).map(lambda _: open("stop.txt").read()).first(), *spark.read.text("file://" + SparkFiles.get("stop.txt")).first())`);
    expect(printed.trim()).toBe('the the');
  });

  test('a cell is stale when a file or a module that it read changes', async () => {
    notebook.addFile('word.txt', 'one');
    notebook.addFile('helper.py', 'WORD = "one"');
    const ids = (
      await notebook.run({ python: 'open("word.txt").read()' }, { python: 'import helper\nhelper.WORD' })
    ).map(({ id }) => id);
    const staleness = () => ids.map((id) => notebook.result(id).stale);
    expect(staleness()).toEqual([false, false]);
    notebook.addFile('word.txt', 'three');
    expect(staleness()).toEqual([true, false]);
    notebook.addFile('helper.py', 'WORD = "three"');
    expect(staleness()).toEqual([true, true]);
    await runner.runAll();
    expect(ids.map((id) => notebook.result(id).text)).toEqual(["'three'", "'three'"]);
  });

  test('a cell that tidies up what it wrote and read is not stale', async () => {
    const { id, printed } = await run(`import tempfile
with tempfile.TemporaryDirectory() as folder:
    spark.range(3).write.mode("overwrite").json(folder)
    print(spark.read.json(folder).count())`);
    expect([printed.trim(), notebook.result(id).stale]).toEqual(['3', false]);
  });
});

test('what Python writes or removes under the sample dial is kept apart', { timeout: 120_000 }, async () => {
  for (const name of ['result.txt', 'log.txt', 'gone.txt']) notebook.addFile(name, 'full');
  notebook.addFile('source.csv', Array.from({ length: 1000 }, (_, i) => `${i}\n`).join(''));
  mkdirSync(join(folder, 'table'));
  notebook.addFile('table/part-0.csv', 'full');
  runner.setCells([]);
  onTestFinished(() => runner.turnDial({ fraction: 1 }));
  runner.turnDial({ fraction: 0.1 });
  const { error, printed } = await run(`import glob, os, shutil
rows = spark.read.csv("source.csv")
count = rows.count()
for _ in range(2):
    shutil.rmtree("table")
    assert not os.path.exists("table")
    rows.write.csv("table")
[part] = glob.glob("table/part-*")
os.replace(part, "result.txt")
with open("log.txt", "a") as file:
    file.write("+")
os.remove("gone.txt")
assert 0 < len(open("result.txt").readlines()) == spark.read.text("result.txt").count() == count < 1000
print(open("log.txt").read(), *spark.read.text("log.txt").first(), os.path.exists("gone.txt"))`);
  expect(error).toBeUndefined();
  expect(printed.trim()).toBe('full+ full+ False');
  for (const name of ['result.txt', 'log.txt', 'gone.txt', 'table/part-0.csv']) expect(onDisk(name)).toBe('full');
  expect(onDisk('log.sample-10pct.txt')).toBe('full+');
});
