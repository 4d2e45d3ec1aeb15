import { describe, expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();

/** What a cell's last line gives, through JSON. */
async function valueOf(setUp: string, expression: string) {
  const [cell] = await notebook.run(`${setUp}\nconsole.log(JSON.stringify(await ${expression}))`);
  expect(cell.error).toBeUndefined();
  return JSON.parse(cell.text);
}

describe('JavaScript functions', () => {
  test('filter rows, with what they captured when the filter was made', async () => {
    const setUp = `let wanted = new Set([1, 3])
      const odd = spark.range(5).selectExpr('id', 'timestamp_seconds(id) at').filter(row => wanted.has(row.at.getUTCSeconds()))
      wanted = new Set()`;
    expect(await valueOf(setUp, `odd.select('id').collect()`)).toEqual([{ id: 1 }, { id: 3 }]);
  });

  test('get their type from all the rows', async () => {
    const setUp = `const df = spark.range(5000).select(
        F.udf(n => n * 2)('id').as('whole'),
        F.udf(n => (n === 4999 ? 0.5 : n))('id').as('late'),
        F.udf(n => (n % 2 ? { words: [String(n)] } : null))('id').as('nested'),
        F.udf(n => n, 'double')('id').as('stated'))`;
    const [schema, last] = await valueOf(setUp, `Promise.all([df.schema(), df.orderBy(F.desc('whole')).first()])`);
    expect(schema.map(({ type }) => type)).toEqual(['bigint', 'double', 'struct<words:array<string>>', 'double']);
    expect(last).toEqual({ whole: 9998, late: 0.5, nested: { words: ['4999'] }, stated: 4999 });
  });

  test('work as keys, on aggregates and in join conditions', async () => {
    const setUp = `const parity = F.udf(n => (n % 2 ? 'odd' : 'even'))
      const groups = spark.range(7).groupBy(parity('id').as('kind')).agg(parity(F.count('*')).as('size')).alias('a')
      const joined = groups.join(groups.alias('b'), F.udf((x, y) => x < y)('a.kind', 'b.kind')).select('a.kind', 'b.size')`;
    expect(await valueOf(setUp, 'joined.collect()')).toEqual([{ kind: 'even', size: 'odd' }]);
  });

  test('see only the rows that reach them, once each', async () => {
    const setUp = `const calls = sc.accumulator(0)
      const length = F.udf(text => { calls.add(1); return text.length })
      const words = spark.createDataFrame([[1, 'one'], [2, null], [3, 'three'], [4, null]], ['id', 'word'])
      const joined = words.join(spark.createDataFrame([1, 3], ['id']), 'id').filter(length('word').gt(3))
      const guarded = words.select(F.when(F.col('word').isNotNull(), length('word')).as('n'))
      const results = [await joined.collect(), await guarded.collect()]`;
    expect(await valueOf(setUp, '[...results, calls.value]')).toEqual([
      [{ id: 3, word: 'three' }],
      [3, null, 5, null].map((n) => ({ n })),
      4,
    ]);
  });

  test('print once, and count nothing, although a function after them needs a pass to find its type', async () => {
    const [cell] = await notebook.run(`const calls = sc.accumulator(0)
      const df = spark.range(2).filter(row => { console.log('row', row.id); calls.add(1); return true })
        .groupBy('id').count().select(F.udf(n => n + 1)('id'))
      await df.schema()
      const before = calls.value
      await df.collect()
      console.log(before, calls.value)`);
    expect(cell.text).toBe('row 0\nrow 1\n0 2');
  });

  test('that find no type, for want of rows or by failing on all, show what is the matter', async () => {
    const [none, exploded, field] = await notebook.run(
      `console.log(await spark.range(0).select(F.explode(F.udf(n => [n])('id'))).count())`,
      `await spark.range(2).select(F.explode(F.udf(n => n.split(' '))('id'))).count()`,
      `await spark.range(2).select(F.udf(n => n.no.such)('id').as('made')).select('made.x').count()`,
    );
    expect(none.text).toBe('0');
    expect(exploded.error.message).toContain('n.split is not a function');
    expect(field.error.message).toContain('the function failed or gave null for every row');
  });

  test('that throw are blamed on their line', async () => {
    const [first, second] = await notebook.run(
      'const bad = F.udf(n => {\n  return n.no.such\n})',
      `await spark.range(2).select(bad('id')).collect()`,
    );
    expect(second.error).toMatchObject({ name: 'TypeError', details: { site: { cell: first.id, line: 2 } } });
  });
});

describe('errors', () => {
  test('point at the line that named the column', async () => {
    const [first, second] = await notebook.run(
      `const df = spark.range(3)\n  .select('id')\n  .orderBy(\n    F.desc('di'))\n  .limit(2)`,
      'await df.count()',
    );
    expect(second.error).toMatchObject({
      message: 'There is no column "di". Did you mean "id"?',
      details: { site: { cell: first.id, line: 4 } },
    });
  });

  test('in a SQL cell point at their line, whenever they are found', async () => {
    const cells = await notebook.run(
      { sql: 'SELECT id\nFROM range(3)\nWHERE id >> > 1' },
      { sql: 'SELECT id,\n  idd\nFROM range(3)' },
      { sql: 'SELECT id,\n\n\n  10 / id\nFROM range(3)' },
    );
    expect(cells.map(({ error }) => error.details.site)).toEqual(
      [3, 2, 4].map((line, i) => ({ cell: cells[i].id, line })),
    );
    expect(cells[2].error.message).toMatch(/^Division by zero.*\(line 4, column 6 of the query\)$/);
  });
});

test('a view is the one that was defined when the query was written', async () => {
  const cells = await notebook.run(
    `spark.range(3).createOrReplaceTempView('Numbers')`,
    { sql: 'SELECT count(*) n FROM numbers', name: 'counted' },
    { sql: 'CREATE OR REPLACE TEMP VIEW numbers AS SELECT * FROM numbers WHERE id > 0;' },
    `console.log((await counted.first()).n, await spark.table('numbers').count(), await spark.range(9).filter('id IN (SELECT n FROM counted)').count())`,
  );
  expect(cells.at(-1).text).toBe('3 2 1');
});
