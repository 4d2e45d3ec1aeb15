// The methods that keep costs from growing faster than the job, against plain loops.
import { describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { spark, F, addFile, printed } = useSpark();

interface Row {
  id: number;
  k: number | null;
  x: number | null;
  y: number | null;
}

const times = <T>(count: number, make: (i: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));
const total = (values: number[]) => values.reduce((sum, value) => sum + value, 0);
const present = (values: (number | null)[]) => values.filter((value) => value !== null);
const run = async (query: string) => (await spark.sql(query).collect()).map((row) => Object.values(row));

const rows = times(150, (id): Row => ({
  id,
  k: id % 31 === 0 ? null : id % 2,
  x: id % 11 === 3 ? null : (id * id * 7 + id) % 41,
  y: id % 13 === 5 ? null : (id * 29) % 47,
}));
spark.createDataFrame(rows).createOrReplaceTempView('t');

const less = (a: number | null, b: number | null, slack = 0) => a !== null && b !== null && a < b + slack;
const sameKey = (a: Row, b: Row) => a.k !== null && a.k === b.k;

const CONDITIONS: Record<string, (a: Row, b: Row) => boolean> = {
  'b.x > a.x': (a, b) => less(a.x, b.x),
  'b.k = a.k AND b.x <= a.y - 30': (a, b) => sameKey(a, b) && less(b.x, a.y, -29),
  'b.x BETWEEN a.x - 1 AND a.x + 1': (a, b) => less(a.x, b.x, 2) && less(b.x, a.x, 2),
  'a.id > 20 AND b.k = a.k AND a.x BETWEEN b.x AND b.y': (a, b) =>
    a.id > 20 && sameKey(a, b) && less(b.x, a.x, 1) && less(a.x, b.y, 1),
};

describe.each(Object.entries(CONDITIONS))('%s', (condition, holds) => {
  const matches = (a: Row) => rows.filter((b) => holds(a, b));

  test('joins give the matches in order', async () => {
    const pairs = rows.flatMap((a) =>
      (matches(a).length > 0 ? matches(a) : [undefined]).map((b) => [a.id, b?.id ?? null]),
    );
    const unmatched = rows.filter((b) => !rows.some((a) => holds(a, b))).map((b) => [null, b.id]);
    const join = (type: string) => run(`SELECT a.id AS l, b.id AS r FROM t a ${type} JOIN t b ON ${condition}`);
    const sorted = (list: unknown[]) => list.map(String).sort();
    expect(await join('LEFT')).toEqual(pairs);
    expect(sorted(await join('FULL'))).toEqual(sorted([...pairs, ...unmatched]));
    expect(sorted(await join('RIGHT'))).toEqual(sorted([...pairs.filter(([, b]) => b !== null), ...unmatched]));
  });

  test('subqueries see the matches', async () => {
    const of = (item: string) => `(SELECT ${item} FROM t b WHERE ${condition})`;
    const expected = rows.map((a) => {
      const ys = matches(a).map(({ y }) => y);
      const isUnknown = ys.length > 0 && (a.y === null || ys.includes(null));
      const isIn = (a.y !== null && ys.includes(a.y)) || (isUnknown ? null : false);
      return [ys.length > 0, isIn, ys.length, present(ys).length > 0 ? total(present(ys)) : null];
    });
    const items = `EXISTS ${of('1')} AS e, a.y IN ${of('b.y')} AS i, ${of('count(*)')} AS n, ${of('sum(b.y)')} AS s`;
    expect(await run(`SELECT ${items} FROM t a`)).toEqual(expected);
  });
});

test('a bound that fails is an error only if a pair reaches it', async () => {
  const count = (guard: string) => run(`SELECT count(*) FROM t a JOIN t b ON ${guard} a.x < 100 / b.x`);
  const pairs = total(rows.map((a) => rows.filter((b) => b.x && a.x !== null && a.x < 100 / b.x).length));
  expect(await count('b.x + 0 != 0 AND')).toEqual([[pairs]]);
  await expect(count('')).rejects.toThrow(/zero/i);
});

test.each([
  ['UNBOUNDED PRECEDING AND CURRENT ROW', -Infinity, 0],
  ['40 PRECEDING AND 3 PRECEDING', -40, -3],
  ['2 FOLLOWING AND UNBOUNDED FOLLOWING', 2, Infinity],
  ['1 PRECEDING AND 1 FOLLOWING', -1, 1],
])('aggregates over the rows between %s', async (frame, start, end) => {
  const calls =
    'count(x),sum(x),min(x),median(x),mode(x),collect_set(x),collect_list(x),approx_count_distinct(x),bit_xor(x),var_pop(x)';
  const items = calls.split(',').map((call, i) => `${call} OVER w AS c${i}`);
  const expected = rows.map((row) => {
    const partition = rows.filter(({ k }) => k === row.k);
    const at = partition.indexOf(row);
    const xs = present(partition.filter((_, i) => i >= at + start && i <= at + end).map(({ x }) => x));
    const [n, sorted, set] = [xs.length, xs.toSorted((a, b) => a - b), [...new Set(xs)]];
    if (n === 0) return [0, null, null, null, null, [], [], 0, null, null, 0];
    const frequency = (value: number) => xs.filter((x) => x === value).length;
    const mode = set.toSorted((a, b) => frequency(b) - frequency(a))[0];
    const median = (sorted[(n - 1) >> 1] + sorted[n >> 1]) / 2;
    const variance = expect.closeTo(total(xs.map((x) => (x - total(xs) / n) ** 2)) / n, 9);
    return [
      n,
      total(xs),
      sorted[0],
      median,
      mode,
      set,
      xs,
      set.length,
      xs.reduce((a, b) => a ^ b),
      variance,
      set.length,
    ];
  });
  const window = `WINDOW w AS (PARTITION BY k ORDER BY id ROWS BETWEEN ${frame})`;
  expect(await run(`SELECT ${items.join(', ')}, size(collect_set(x) OVER w) FROM t ${window} ORDER BY id`)).toEqual(
    expected,
  );
});

test('a long sliding sum keeps no trace of a huge value or a NaN that has left it', async () => {
  const value = "CASE id WHEN 0 THEN 1e300 WHEN 1 THEN double('NaN') ELSE double(id) END";
  const sums = await run(`SELECT sum(${value}) OVER (ORDER BY id ROWS 8999 PRECEDING) AS s FROM range(20000)`);
  expect(sums.flat().slice(9001)).toEqual(times(10_999, (i) => 9000 * (i + 2) + (8999 * 9000) / 2));
});

test('a pivot of many values, null among them', async () => {
  const table = await spark.table('t').groupBy('k').pivot('x').agg(F.sum('id')).orderBy('k').collect();
  const cells = (k: unknown) =>
    [...new Set(rows.map(({ x }) => x))].map((x) => {
      const ids = rows.filter((row) => row.k === k && row.x === x).map(({ id }) => id);
      return [String(x), ids.length > 0 ? total(ids) : null];
    });
  expect(table).toEqual([null, 0, 1].map((k) => ({ k, ...Object.fromEntries(cells(k)) })));
});

test('merged shuffle outputs keep the partition and the order of each row', async () => {
  const spread = spark.range(0, 900, 1, 300).selectExpr('string(id) AS id').repartition(220);
  const expected = times(220, (partition) =>
    times(900, (id) => id).filter((id) => ((id % 3) + Math.floor(id / 3)) % 220 === partition),
  );
  expect((await spread.collect()).map(({ id }) => Number(id))).toEqual(expected.flat());
});

describe('cached steps that an earlier action has planned', () => {
  const sumOf = async (frame) => (await frame.selectExpr('sum(n) AS n').first()).n;

  test('see a replaced file, and are computed again when their blocks are gone', async () => {
    const steps = spark.read.csv(addFile('steps.csv', 'id,step\n0,1\n1,2\n'));
    let state = spark.range(2).selectExpr('id', '0 AS n');
    const rounds: (typeof state)[] = [];
    for (let round = 1; round <= 4; round++) {
      rounds.push((state = state.join(steps, 'id').selectExpr('id', 'n + step AS n').cache()));
      expect(await sumOf(state)).toBe(3 * round);
    }
    addFile('steps.csv', 'id,step\n0,10\n1,20\n');
    expect(await sumOf(state)).toBe(120);
    rounds[1].unpersist();
    expect(await sumOf(state)).toBe(120);
    await spark.cluster.dropKeptResults({ cached: true });
    expect(await sumOf(state)).toBe(120);
  });

  test('keep their rows when the step before is unpersisted', async () => {
    const counted = F.udf((id) => (console.log(id), id), 'long');
    let state = spark.range(3).select(counted('id').as('n')).cache();
    for (let round = 1; round <= 3; round++) {
      const before = state;
      state = before.selectExpr('n + 1 AS n').cache();
      expect(await sumOf(state)).toBe(3 + 3 * round);
      before.unpersist();
    }
    expect([await sumOf(state), printed.length]).toEqual([12, 3]);
    state.unpersist();
    expect(await sumOf(state)).toBe(12);
  });

  test('see a change in a source that only a hidden column reads', async () => {
    const source = spark.read.csv(addFile('hidden.csv', 'id,n\n0,1\n'));
    const frame = source.cache().select('id').cache();
    expect(await frame.filter('n = 1').count()).toBe(1);
    addFile('hidden.csv', 'id,n\n0,22\n');
    expect(await frame.filter('n = 1').count()).toBe(0);
  });
});

describe('long chains', () => {
  test('of stages are explained', async () => {
    const frame = times(3000, () => 0).reduce((earlier) => earlier.repartition(2), spark.range(5));
    frame.createOrReplaceTempView('staged');
    expect((await run('EXPLAIN SELECT * FROM staged')).at(-1)![0]).toMatch(/^3001\. .*after 3000/);
  });

  test('of operators keep their order, nulls and name', async () => {
    const terms = times(1000, (i) => (i % 2 ? ` - ${i}` : ' + x')).join('');
    expect(await run(`SELECT x${terms} AS s FROM t`)).toEqual(
      rows.map(({ x }) => [x === null ? null : 501 * x - 250_000]),
    );
    const sum = times(120, () => F.col('id')).reduce((a, b) => a.plus(b));
    expect(await spark.range(2, 3).select(sum).collect()).toEqual([
      { [`${'('.repeat(119)}id${' + id)'.repeat(119)}`]: 240 },
    ]);
  });

  test('of filters and columns', async () => {
    let frame = spark.range(5);
    for (let i = 0; i < 5000; i++)
      frame = i % 50 ? frame.filter(F.col('id').geq(0)) : frame.withColumn('id', F.col('id').plus(1));
    expect(await frame.filter('id > 103').collect()).toEqual([{ id: 104 }]);
  });

  test('of unions in SQL keep their order', async () => {
    expect(await run(times(70, (i) => `SELECT ${i}`).join(' UNION ALL '))).toEqual(times(70, (i) => [i]));
  });

  test('of nested calls are refused', () => {
    const nested = times(5000, () => 0).reduce((column) => F.abs(column), F.col('id'));
    expect(() => spark.range(1).select(nested)).toThrow('nested over 400 levels deep');
  });
});
