import { describe, expect, test } from 'vitest';
import { cellRunner } from '../../support/cells.ts';
import { useSpark } from '../../support/spark.ts';

const { sc, spark } = useSpark();

test('a secondary sort keeps each station together, in order of time', async () => {
  const readings = sc.parallelize([
    [[1, 30], 'c'],
    [[2, 9], 'x'],
    [[1, 4], 'a'],
    [[2, 10], 'y'],
    [[1, 20], 'b'],
  ]);
  const byStation = ([station]) => station;
  const partitions = (rdd) =>
    rdd
      .values()
      .glom()
      .map((all) => all.join(''))
      .collect();
  expect(await partitions(readings.partitionBy(3, byStation))).toEqual(['', 'cab', 'xy']);
  expect(await partitions(readings.repartitionAndSortWithinPartitions(3, byStation))).toEqual(['', 'abc', 'xy']);
  expect(await partitions(readings.repartitionAndSortWithinPartitions(1, undefined, false))).toEqual(['yxcba']);
});

test('pairs that a function has placed are shuffled again by a step by key', async () => {
  const placed = sc
    .range(4)
    .map((n) => [n, n])
    .partitionBy(2, () => 0);
  expect(await placed.join(placed.partitionBy(2)).count()).toBe(4);
  expect(await placed.lookup(1)).toEqual([1]);
});

describe('a loop', () => {
  test('that finds a transitive closure does not double its partitions without end', async () => {
    const path = sc.range(0, 6, 1, 32).map((n) => [n, n + 1]);
    const reversed = path.map(([from, to]) => [to, from]);
    const rounds = [path];
    for (let round = 0; round < 12; round++) {
      const known = rounds[round];
      rounds.push(known.union(known.join(reversed).map(([, [to, from]]) => [from, to])).distinct());
    }
    expect(await rounds[3].count()).toBe(6 + 5 + 4 + 3);
    expect(await rounds[12].getNumPartitions()).toBe(64);
  });

  test('may use a partitioned RDD twice in each round', async () => {
    let doubled = sc
      .range(3)
      .map((n) => [n, 1])
      .partitionBy(1);
    for (let round = 0; round < 40; round++) doubled = doubled.join(doubled).mapValues(([a, b]) => a + b);
    expect(await doubled.values().collect()).toEqual([2 ** 40, 2 ** 40, 2 ** 40]);
  });

  test('may build a lineage with no shuffle that is deeper than the stack', async () => {
    const one = sc.parallelize([1], 1);
    let [gathered, filtered] = [one, one];
    for (let round = 0; round < 700; round++) gathered = gathered.union(one).coalesce(1);
    for (let round = 0; round < 12_000; round++) filtered = filtered.sample(1);
    expect([await gathered.count(), await filtered.count()]).toEqual([701, 1]);
  });

  test('of jobs keeps the shuffles of its last rounds only, and what every round uses', async () => {
    await spark.cluster.dropKeptResults();
    const run = cellRunner({ sc, spark });
    const used = await run(`const base = sc.range(4).repartition(2)
      const used = []
      for (let round = 0; round < 16; round++) {
        await base.map(() => new Uint8Array(4 << 20).fill(round)).repartition(2).count()
        used.push((await spark.cluster.memory()).usedBytes)
      }
      used`);
    expect(used[15] - used[8]).toBeLessThan(2 ** 20);
    expect((await spark.jobs()).at(-1).stages.map(({ status }) => status)).toEqual([
      'skipped',
      'succeeded',
      'succeeded',
    ]);
  });
});

describe('a habit from arrays is an error, not a wrong answer', () => {
  const numbers = sc.parallelize([3, 1, 2]);
  const descending = (a, b) => b - a;

  test('a comparator', async () => {
    expect(() => numbers.sortBy(descending)).toThrow(/one record's key/);
    await expect(numbers.takeOrdered(2, descending)).rejects.toThrow(/one record's key/);
  });

  test('an index', async () => {
    expect(() => numbers.map((n, i) => n * i)).toThrow(/zipWithIndex/);
    const scaled = (n, factor) => n * (factor ?? 2);
    expect(await numbers.map(scaled).map(parseInt).collect()).toEqual([6, 2, 4]);
  });

  test("an iterator's length", async () => {
    await expect(numbers.mapPartitions((all) => [all.length]).collect()).rejects.toThrow('[...records].length');
  });
});

describe('records too large for the JavaScript heap', () => {
  // Each is one and the same array, so the test itself needs no room.
  const large = sc.range(0, 1, 1, 1).flatMap(() => Array(2000).fill(new Uint8Array(2 ** 20)));

  test('are refused by glom and top', async () => {
    await expect(large.glom().count()).rejects.toThrow(/glom cannot make one array of over 1/);
    await expect(large.top(5000, () => 0)).rejects.toThrow(/top would hold over 1/);
  });

  test('are combined a few at a time', async () => {
    const held = large.map((bytes) => [0, bytes]).aggregateByKey(0, (count) => count + 1, Math.max);
    expect(await held.values().first()).toBeLessThan(200);
  });
});
