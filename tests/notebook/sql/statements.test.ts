import { expect, test } from 'vitest';
import { useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook({ executors: 1 });
const { runner, result } = notebook;
const rowsOf = (id: string) => result(id).outputs[0].rows;
const query = async (sql: string) => {
  const { id, error } = await notebook.append({ sql });
  return error?.message ?? rowsOf(id);
};

test('statements take effect once and in order, whether or not their results are read', async () => {
  const [made, , read] = await notebook.run(
    `spark.sql('CREATE TABLE log (n INT)');
     const inserted = spark.sql('INSERT INTO log VALUES (1)');
     spark.sql('WITH more AS (SELECT n + 1 FROM log) INSERT INTO log SELECT * FROM more');
     await spark.table('log').count()`,
    "await inserted.collect(); display(inserted); spark.sql('INSERT INTO log SELECT sum(n) FROM log'); undefined",
    { sql: 'SELECT n FROM default.log' },
  );
  expect([made.text, rowsOf(read.id)]).toEqual(['2', [[1], [2], [3]]]);
});

test('a statement waits for an earlier action that was not awaited', async () => {
  const [cell] = await notebook.run(
    `spark.sql('CREATE TABLE brief AS SELECT * FROM range(5)');
     const counted = spark.range(9).cache().crossJoin(spark.table('brief')).count();
     spark.sql('DROP TABLE brief');
     await counted`,
  );
  expect(cell.text).toBe('45');
});

test('a failed statement fails its cell at its line, skips those behind it, and can be caught', async () => {
  const [failed, caught] = await notebook.run(
    "1\nspark.sql('INSERT INTO log VALUES (3000000000)')\nspark.sql('DROP TABLE log')\n2",
    `const message = await spark.sql('DROP TABLE absent').then(() => 'dropped', (error) => error.message);
     console.log(message, await spark.table('log').count())`,
  );
  expect(failed.error).toMatchObject({
    message: expect.stringContaining('cannot be cast to int'),
    details: { site: { line: 2 } },
  });
  expect(caught.text).toMatch(/^There is no saved table "absent".* 3$/);
});

test('a cell that read a table goes stale when a statement changes it', async () => {
  const [, reader] = await notebook.run({ sql: 'CACHE TABLE log' }, { sql: 'SELECT count(*) FROM log' });
  await query('INSERT OVERWRITE log VALUES (7)');
  expect(result(reader.id).stale).toBe(true);
  await runner.run(reader.id);
  expect(rowsOf(reader.id)).toEqual([[1]]);
});

// The expected values are Spark's.
test("INSERT follows Spark's store assignment", async () => {
  notebook.setCells();
  const rows = await query(`CREATE TABLE typed (a INT NOT NULL, b VARCHAR(10), c DECIMAL(5, 1), d DATE) USING parquet;
    INSERT INTO typed VALUES (1.9, 2, 3.14159, TIMESTAMP '2024-01-01 10:00:00');
    INSERT INTO typed (b, a) VALUES (true, DEFAULT);
    INSERT INTO typed BY NAME SELECT 'n' b, 5 a;
    CREATE TABLE IF NOT EXISTS typed AS SELECT 1 other;
    SELECT a, b, string(c), string(d) FROM typed`);
  expect(rows).toEqual([
    [1, '2', '3.1', '2024-01-01'],
    [null, 'true', null, null],
    [5, 'n', null, null],
  ]);
  expect(await query('DESCRIBE typed c')).toContainEqual(['data_type', 'decimal(5,1)']);
  expect(await query('TRUNCATE TABLE typed; SELECT count(a) FROM typed')).toEqual([[0]]);
});

test.each([
  ["INSERT INTO typed (a) VALUES ('1')", 'type string cannot be inserted into the column "a", of type int'],
  ['INSERT INTO typed (b) VALUES (array(1))', 'type array<int> cannot be inserted'],
  ['INSERT INTO typed VALUES (1)', 'a value for each of (a, b, c, d), but the rows have 1'],
  ['INSERT INTO typed (a, A) VALUES (1, 2)', 'The column "A" is named twice'],
  ['INSERT INTO typed (z) VALUES (1)', 'There is no column "z" in "typed"'],
  ['INSERT INTO typo VALUES (1)', 'There is no saved table "typo"'],
  ['CREATE TEMP VIEW v AS SELECT 1; INSERT INTO v VALUES (1)', '"v" is a temporary view'],
  ['CREATE TABLE typed (a INT)', 'already exists'],
  ['CREATE TABLE twice AS SELECT 1 a, 2 A', 'named twice'],
  ['CREATE TABLE short (a CHAR(3))', 'CHAR is not supported'],
  [
    'SELECT * FROM range(2) a, LATERAL (SELECT count(*) FROM range(2) b WHERE b.id = a.id GROUP BY CUBE(b.id))',
    'Grouping sets are not supported in a subquery',
  ],
  ['SET spark.sql.cteRecursionRowLimit = many', 'is a whole number, or -1 for none'],
])('%s is refused', async (sql, message) => {
  notebook.setCells();
  expect(await query(sql)).toContain(message);
});

test('SHOW and DESCRIBE list tables, views and columns', async () => {
  const ids = notebook.setCells(
    { sql: 'CACHE TABLE tiny AS SELECT 1 a, array(1.5) b' },
    { sql: "SHOW TABLES LIKE 'T*|none'" },
  );
  await runner.run(ids[1]);
  expect(rowsOf(ids[1])).toEqual([
    ['default', 'typed', false],
    ['', 'tiny', true],
  ]);
  expect(await query('UNCACHE TABLE tiny; DESCRIBE tiny')).toEqual([
    ['a', 'int', null],
    ['b', 'array<decimal(2,1)>', null],
  ]);
  expect(await query('SHOW COLUMNS IN tiny')).toEqual([['a'], ['b']]);
  expect(await query('DROP TABLE tiny; DROP TABLE typed; DROP TABLE IF EXISTS typed; SHOW TABLES')).toEqual([
    ['default', 'log', false],
  ]);
});

const ENDLESS = 'WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT count(*) FROM r';

test('SET changes the limits of a recursion for the cells below, and Stop ends one that has none', async () => {
  notebook.setCells();
  expect(await query('SET spark.sql.cteRecursionRowLimit = 3')).toEqual([['spark.sql.cteRecursionRowLimit', '3']]);
  expect(await query(ENDLESS)).toContain('has not ended within 3 rows');
  await query('RESET; SET spark.sql.cteRecursionLevelLimit = -1');
  const id = notebook.insert(`console.log('started'); await spark.sql('${ENDLESS}').collect()`);
  const running = runner.run(id);
  await expect.poll(() => result(id).text, { timeout: 20_000 }).toBe('started');
  await runner.stop();
  await running;
  expect(result(id).status).toBe('stopped');
  expect(await query('SET spark.sql.session.timeZone = Europe/Paris; SELECT current_timezone()')).toEqual([
    ['Europe/Paris'],
  ]);
});

test('a registered function is made when a cell needs it, and its users follow its changes', async () => {
  const register = (step: number) => `const step = ${step}; spark.udf.register('plus', (n) => n + step, 'int'); 0`;
  const [maker, user, code] = notebook.setCells(
    register(1),
    { sql: 'SELECT PLUS(plus(1))' },
    `spark.udf.register('twice', F.udf((n) => 2 * n));
     spark.range(2).filter('plus(id) > 10').select(F.call_udf('twice', 'id'))`,
  );
  await runner.run(user);
  expect(result(user).outputs[0]).toMatchObject({ columns: [{ name: 'plus(plus(1))', type: 'int' }], rows: [[3]] });
  notebook.edit(maker, register(10));
  expect(result(user).stale).toBe(true);
  await runner.run(code);
  expect(rowsOf(code)).toEqual([[2]]);
});

test('a registered function takes the place of a built-in one, with a notice', async () => {
  const [registered, used] = await notebook.run(`spark.udf.register('product', (a, b) => a * b, 'int'); undefined`, {
    sql: 'SELECT product(id, 3) FROM range(1, 3)',
  });
  expect(registered.outputs).toMatchObject([{ kind: 'notice', text: expect.stringContaining('built-in product') }]);
  expect(rowsOf(used.id)).toEqual([[3], [6]]);
});

test.each(['odd(id)', 'typed_odd(id)', 'upper(odd(id + 2))'])('%s can be selected and grouped by', async (key) => {
  const [, grouped] = await notebook.run(
    `const odd = (n) => (n % 2 ? 'Y' : 'N');
     spark.udf.register('odd', odd); spark.udf.register('typed_odd', odd, 'string')`,
    { sql: `SELECT ${key}, count(*), odd(count(*)) FROM range(3) GROUP BY ROLLUP(${key}) ORDER BY 2` },
  );
  expect(rowsOf(grouped.id)).toEqual([
    ['Y', 1, 'Y'],
    ['N', 2, 'N'],
    [null, 3, 'Y'],
  ]);
});
