import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Simulation } from '../../support/simulation.ts';
import { useSpark } from '../../support/spark.ts';

const { spark, F } = useSpark();

const RUNS = { seed: 4, numRuns: 12 };

const codePoints = (text) =>
  Array.from(text, (character) => character.codePointAt(0).toString(16).padStart(6, '0')).join('');

/** A few values of one type, and a plain way to order them. Partitions end up with different encodings of them. */
const keyKinds = fc.oneof(
  fc.record({
    type: fc.constant('BIGINT'),
    rank: fc.constant((n) => n),
    pool: fc.array(
      fc.oneof(
        fc.integer({ min: -3, max: 3 }),
        fc.integer(),
        fc.maxSafeInteger(),
        fc.bigInt({ min: 2n ** 53n, max: 2n ** 63n - 1n }),
      ),
      { minLength: 1 },
    ),
  }),
  fc.record({
    type: fc.constant('DOUBLE'),
    rank: fc.constant((x) => x),
    pool: fc.array(
      fc.double({ noNaN: true }).map((x) => x + 0),
      { minLength: 1 },
    ),
  }),
  fc.record({
    type: fc.constant('STRING'),
    rank: fc.constant(codePoints),
    pool: fc.array(fc.string({ unit: 'binary', maxLength: 3 }), { minLength: 1 }),
  }),
);

/** Runs of rows draw on different parts of the pool. */
function tableOf({ type, pool }, count, seed) {
  const draws = fc.sample(fc.noBias(fc.nat(1000)), { seed, numRuns: count });
  const keyAt = (i) => (draws[i] % 9 === 0 ? null : pool[draws[i] % Math.ceil((pool.length * (i + 1)) / count)]);
  const rows = draws.map((draw, id) => ({ id, k: keyAt(id), v: draw % 3 }));
  return { rows, df: spark.createDataFrame(rows, `id BIGINT, k ${type}, v BIGINT`) };
}

const idsOf = (rows) => rows.map(({ id }) => id);

test('sort and top-k give a stable sort', async () => {
  const property = fc.asyncProperty(
    keyKinds,
    fc.boolean(),
    fc.integer({ min: 1, max: 300 }),
    async (kind, descending, k) => {
      const { rows, df } = tableOf(kind, 14_000, k);
      const ranks = rows.map((row) => (row.k === null ? null : kind.rank(row.k)));
      const compare = (a, b) => (a === null || b === null ? (b === null) - (a === null) : a < b ? -1 : Number(a > b));
      const expected = idsOf(
        rows.toSorted((a, b) => a.v - b.v || (descending ? -1 : 1) * compare(ranks[a.id], ranks[b.id])),
      );
      const sorted = df.orderBy('v', descending ? F.desc('k') : 'k').select('id');
      expect(idsOf(await sorted.collect()).join()).toBe(expected.join());
      expect(idsOf(await sorted.take(k))).toEqual(expected.slice(0, k));
    },
  );
  await fc.assert(property, { ...RUNS, numRuns: 6 });
});

test('groups and joins agree with plain loops', async () => {
  const property = fc.asyncProperty(keyKinds, fc.nat(), async (kind, seed) => {
    const [left, right] = [tableOf(kind, 60, seed), tableOf(kind, 17, seed + 1)];
    const groups = await left.df.groupBy('k').agg(F.collect_list('id').as('ids')).collect();
    const keys = [...new Set(left.rows.map(({ k }) => k))];
    expect(new Map(groups.map(({ k, ids }) => [k, ids]))).toEqual(
      new Map(keys.map((key) => [key, idsOf(left.rows.filter(({ k }) => k === key))])),
    );

    const matchesOf = ({ k }, side) => side.rows.filter((row) => k !== null && row.k === k);
    const leftJoin = left.rows.flatMap((row) =>
      (matchesOf(row, right).length > 0 ? matchesOf(row, right) : [{ id: null }]).map(
        (match) => `${row.id} ${match.id}`,
      ),
    );
    const rightOnly = right.rows.filter((row) => matchesOf(row, left).length === 0).map(({ id }) => `null ${id}`);
    const pairsOf = async (how) =>
      (await left.df.join(right.df, 'k', how).collect()).map((row) => `${row.id} ${row.id_2}`);
    expect(await pairsOf('left')).toEqual(leftJoin);
    expect(new Set(await pairsOf('full'))).toEqual(new Set([...leftJoin, ...rightOnly]));
  });
  await fc.assert(property, RUNS);
});

test.each([1, 2, 3])('rows, their order and their sums survive the loss of executors (seed %i)', async (seed) => {
  const query = ({ spark, F, Window }) =>
    spark
      .range(3000)
      .selectExpr('id % 40 k', 'sin(id) x')
      .join(spark.range(50).selectExpr('id k', "concat('g', id % 7) g"), 'k', 'full')
      .withColumn('running', F.sum('x').over(Window.partitionBy('g').orderBy('k')))
      .groupBy('k')
      .agg(F.sum('running'), F.stddev('x'))
      .collect();
  const undisturbed = await new Simulation({ seed: 0 }).run(query);
  const simulation = new Simulation({ seed });
  simulation.killsLeft = 2;
  simulation.killChance = 0.3;
  expect(await simulation.run(query)).toEqual(undisturbed);
  expect(simulation.kills).toBeGreaterThan(0);
  expect(undisturbed).toHaveLength(50);
});
