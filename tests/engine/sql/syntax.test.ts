import { expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark } = useSpark();
spark.range(3).createOrReplaceTempView('t');

const run = async (query) => spark.sql(query).collect();

test.each([
  ['SELECT id FROM t GROUP BY ROLLUP(id)', 'ROLLUP', 27],
  ['SELECT id FROM t GROUP BY id WITH CUBE', 'WITH CUBE', 30],
  ['SELECT id FROM t GROUP BY GROUPING SETS ((id))', 'GROUPING SETS', 27],
  ['WITH RECURSIVE r AS (SELECT 1) SELECT * FROM r', 'WITH RECURSIVE', 1],
  ['SELECT * FROM t PIVOT (sum(id) FOR id IN (1))', 'PIVOT', 17],
  ['SELECT * FROM t TABLESAMPLE (10 PERCENT)', 'TABLESAMPLE', 17],
  ['SELECT * FROM t SORT BY id', 'SORT BY', 17],
  ['SELECT * FROM t QUALIFY id = 1', 'QUALIFY', 17],
  ['SELECT * FROM t, LATERAL (SELECT id)', 'LATERAL', 18],
  ['SELECT * FROM t |> WHERE id = 1', '|>', 17],
  ['SELECT * FROM t WHERE id > ALL (SELECT 1)', 'ALL', 28],
  ['INSERT INTO t VALUES (1)', 'INSERT', 1],
  ['CREATE TABLE u (a INT)', 'CREATE TABLE', 1],
  ['SELECT xpath(id) FROM t', 'The function xpath', 8],
  ['SELECT CAST(id AS VARIANT) FROM t', 'The type variant', 19],
  ['SELECT * FROM csv.`a.csv`', 'Databases and file paths', 15],
  ['SELECT (SELECT max(id) FROM (SELECT * FROM t WHERE id < o.id)) FROM t o', 'Using the outer column "o.id"', 57],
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
