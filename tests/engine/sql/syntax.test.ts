import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark } = useSpark();
spark.range(3).createOrReplaceTempView('t');

const run = async (query) => spark.sql(query).collect();

test.each([
  ['SELECT * FROM t SORT BY id', 'SORT BY', 17],
  ['SELECT * FROM t QUALIFY id = 1', 'QUALIFY', 17],
  ['SELECT * FROM t FULL JOIN LATERAL (SELECT id)', 'This kind of join', 17],
  ['SELECT * FROM t TABLESAMPLE (BUCKET 1 OUT OF 2 ON id)', 'ON', 48],
  ['SELECT * FROM t |> WHERE id = 1', '|>', 17],
  ['SELECT * FROM t WHERE id > ALL (SELECT 1)', 'ALL', 28],
  ['UPDATE t SET id = 1', 'UPDATE', 1],
  ['CREATE TABLE u (a INT) PARTITIONED BY (a)', 'PARTITIONED BY', 24],
  ['SHOW PARTITIONS t', 'SHOW PARTITIONS', 1],
  ['SELECT xpath(id) FROM t', 'The function xpath', 8],
  ['SELECT CAST(id AS VARIANT) FROM t', 'The type variant', 19],
  ['SELECT * FROM csv.`a.csv`', 'Databases other than default', 15],
  ['SELECT (SELECT max(a.id) FROM t a JOIN t b ON b.id < o.id) FROM t o', 'Using the outer column "o.id"', 54],
])('%s is refused by name, with its position', async (query, name, column) => {
  const { message } = await run(query).catch((error) => error);
  expect(message.slice(0, name.length)).toBe(name);
  expect(message).toContain('not supported');
  expect(message).toContain(`(line 1, column ${column} of the query)`);
});

test.each([
  ["SELECT 'open", "This ' is never closed. (line 1, column 8"],
  ['SELECT 1,\nFROM t', 'Expected a column, a value or a function, but found "FROM". (line 2, column 1'],
  ['SELECT (1', 'Expected ")", but the query ends here.'],
  ['SELECT * FROM t WHERE id === 1', '=== is JavaScript. In SQL, write =.'],
  ['SELECT * FROM tt', 'There is no view or saved table "tt". Did you mean "t"?'],
  ['SELECT uper(id) FROM t', 'Did you mean "upper"?'],
  ['SELECT :missing', 'The parameter :missing has no value.'],
  [`SELECT ${'('.repeat(5000)}1`, 'This is nested too deeply.'],
])('mistake %# is explained', async (query, message) => {
  await expect(run(query)).rejects.toThrow(message);
});

test('long lists and chains are no trouble', async () => {
  const numbers = Array.from({ length: 2000 }, (_, i) => i + 2);
  expect(await run(`SELECT id FROM t WHERE id IN (${numbers.join()})`)).toEqual([{ id: 2 }]);
  expect(await run(`SELECT id FROM t WHERE ${numbers.map((n) => `id = ${n}`).join(' OR ')}`)).toEqual([{ id: 2 }]);
  expect(await run(`SELECT repeat('a', 5000) LIKE '${'%a'.repeat(30)}%b' AS matches`)).toEqual([{ matches: false }]);
});

test('a lateral subquery may select all of an outer table', async () => {
  expect(await run('SELECT s.* FROM t, LATERAL (SELECT t.*, id + 1 AS next) s WHERE s.id = 2')).toEqual([
    { id: 2, next: 3 },
  ]);
});
