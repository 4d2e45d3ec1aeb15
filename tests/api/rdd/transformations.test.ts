import { describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { sc, spark, addFile } = useSpark();
const upTo = (length) => Array.from({ length }, (_, i) => i);
const lastStages = async () => (await spark.jobs()).at(-1).stages;

describe('stages', () => {
  test('narrow steps share a stage, a shuffle starts one, and a kept shuffle is skipped', async () => {
    const counts = sc
      .textFile(addFile('words.txt', '\ufeffa b a\r\nb a\n\nc'))
      .flatMap((line) => line.split(' '))
      .filter(Boolean)
      .map((word) => [word, 1])
      .reduceByKey((a, b) => a + b);
    expect(await counts.collectAsMap()).toEqual(new Map(Object.entries({ a: 3, b: 2, c: 1 })));
    expect((await lastStages()).slice(-2).map(({ name }) => name)).toEqual([
      'textFile → flatMap → filter → map → reduceByKey',
      'reduceByKey → collectAsMap',
    ]);
    await counts.count();
    expect((await lastStages()).slice(-2).map(({ status }) => status)).toEqual(['skipped', 'succeeded']);
  });

  test('reduceByKey combines before the shuffle, and groupByKey does not', async () => {
    const pairs = sc.range(40_000).map((n) => [n % 3, n]);
    const shuffled = async (rdd) => {
      await rdd.count();
      return (await lastStages())[0].tasks.reduce((total, task) => total + task.bytesWritten, 0);
    };
    expect(await shuffled(pairs.reduceByKey(Math.max))).toBeLessThan((await shuffled(pairs.groupByKey())) / 100);
  });

  test('RDDs partitioned alike are joined with no further shuffle', async () => {
    const pairs = sc.range(10).map((n) => [n, n]);
    const joined = pairs.partitionBy(3).join(pairs.partitionBy(3).mapValues((n) => -n - 1));
    expect(await joined.lookup(4)).toEqual([[4, -5]]);
    expect((await lastStages()).map(({ taskCount }) => taskCount)).toEqual([4, 1]);
  });

  test('a cached RDD is computed once, also for RDDs derived before cache() was called', async () => {
    const doubled = sc.range(100).map((n) => n * 2);
    const derived = doubled.filter((n) => n > 10);
    doubled.cache();
    await doubled.count();
    await derived.count();
    expect((await lastStages())[0].status).toBe('skipped');
    doubled.unpersist();
    await derived.count();
    expect((await lastStages()).map(({ name }) => name)).toEqual(['range → map → filter → count']);
  });

  test('a thousand steps, and a thousand unions, built in a loop', async () => {
    let [mapped, united] = [sc.parallelize([0], 1), sc.emptyRDD()];
    for (const i of upTo(1000)) [mapped, united] = [mapped.map((n) => n + 1), united.union(sc.parallelize([i], 1))];
    expect(await mapped.collect()).toEqual([1000]);
    expect(await united.coalesce(2).sum()).toBe(499_500);
  });

  test('toDebugString shows the lineage, indented at shuffles', () => {
    const pairs = sc.parallelize([1]).map((n) => [n, n]);
    const lineage = pairs.reduceByKey(Math.max).cache().join(pairs).values().toDebugString();
    expect(lineage.split('\n')).toEqual([
      'values',
      'join',
      '+- reduceByKey [cached]',
      '   +- map',
      '      parallelize',
      '+- map',
      '   parallelize',
    ]);
  });
});

describe('placement, as in Spark', () => {
  test('parallelize cuts at i * length / partitions', async () => {
    expect(await sc.parallelize(upTo(10), 3).glom().collect()).toEqual([
      [0, 1, 2],
      [3, 4, 5],
      [6, 7, 8, 9],
    ]);
    const indexed = sc.parallelize('abc', 3).mapPartitionsWithIndex((index, letters) => [index + [...letters].join()]);
    expect(await indexed.collect()).toEqual(['0a', '1b', '2c']);
  });

  test('partitionBy uses the hash codes of the JVM', async () => {
    const keys = sc.parallelize([-1, 4, 'a', 'hello']).keyBy((key) => key);
    // "a".hashCode() is 97 and "hello".hashCode() is 99162322.
    expect(await keys.partitionBy(5).keys().glom().collect()).toEqual([[], [], ['a', 'hello'], [], [-1, 4]]);
  });

  test('repartition and sortBy give even partitions', async () => {
    for (const rdd of [sc.range(0, 9000, 1, 2).repartition(9), sc.range(9000).sortBy((n) => -n, true, 9)]) {
      const sizes = await rdd
        .glom()
        .map((all) => all.length)
        .collect();
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThan(50);
    }
  });

  test('zip and zipWithUniqueId', async () => {
    const letters = sc.parallelize('abcde', 3);
    expect(await letters.zipWithUniqueId().values().collect()).toEqual([0, 1, 4, 2, 5]);
    expect((await letters.zip(sc.range(0, 5, 1, 3)).collect()).join(' ')).toBe('a,0 b,1 c,2 d,3 e,4');
    await expect(letters.zip(sc.range(0, 6, 1, 3)).count()).rejects.toThrow('partitions of equal length');
  });
});

describe('keys', () => {
  test('compare by value, and no word is special', async () => {
    const keys = [[1, 2], [1, 2], '1,2', '__proto__', 'constructor', '__proto__', { a: 1, b: 2 }, { b: 2, a: 1 }];
    const more = [
      NaN,
      NaN,
      0,
      -0,
      1,
      '1',
      1n,
      new Date(5),
      new Date(5),
      2n ** 53n,
      2n ** 53n + 1n,
      ['a,b'],
      ['a', 'b'],
    ];
    const counts = await sc
      .parallelize([...keys, ...more], 1)
      .map((key) => [key, 1])
      .reduceByKey((a, b) => a + b)
      .values()
      .collect();
    expect(counts).toEqual([2, 1, 2, 1, 2, 2, 2, 2, 1, 2, 1, 1, 1, 1]);
  });

  test('sort as numbers, by code point and element by element', async () => {
    const sort = (values) =>
      sc
        .parallelize(values)
        .sortBy((value) => value)
        .collect();
    expect(await sort([10, NaN, 9, null, -Infinity, 2n ** 60n])).toEqual([null, -Infinity, 9, 10, 2n ** 60n, NaN]);
    expect(await sort(['😀', 'b', '\uffff', 'B', ''])).toEqual(['', 'B', 'b', '\uffff', '😀']);
    const sharingPrefix = ['prefix', 'prefix a', 'prefix b', 'prefix \uffff', 'prefix 😀'];
    expect(await sort(sharingPrefix.toReversed())).toEqual(sharingPrefix);
    expect(await sort([[10, 'a'], [9, 'b'], [9], [9, 'a']])).toEqual([[9], [9, 'a'], [9, 'b'], [10, 'a']]);
  });

  test('a sort is stable across several runs and partitions', async () => {
    const sorted = sc.range(0, 600_000, 1, 2).sortBy((n) => n % 7, { ascending: false, numPartitions: 3 });
    expect(await sorted.collect()).toEqual(upTo(600_000).sort((a, b) => (b % 7) - (a % 7)));
  });

  test('a partition too large to group at once is grouped in passes', async () => {
    const pairs = sc.range(0, 1_600_000, 1, 2).map((n) => [n % 400_000, n]);
    const wrong = pairs
      .groupByKey(1)
      .filter(([key, values]) => values.join() !== [0, 1, 2, 3].map((i) => key + i * 400_000).join());
    expect([await pairs.reduceByKey(Math.min, 1).count(), await wrong.count()]).toEqual([400_000, 0]);
  });
});

describe('sampling', () => {
  const numbers = sc.range(20_000);

  test('samples have about their fraction, repeat by seed, and nest', async () => {
    const [small, large] = await Promise.all(
      [0.1, 0.3].map((fraction) => numbers.sample(fraction, { seed: 1 }).collect()),
    );
    expect(Math.abs(small.length - 2000)).toBeLessThan(150);
    const inLarge = new Set(large);
    expect(small.filter((n) => !inLarge.has(n))).toEqual([]);
    expect(await numbers.sample(false, 0.1, 1).collect()).toEqual(small);
    expect(await numbers.sample(0.1, { seed: 2 }).collect()).not.toEqual(small);
  });

  test('with replacement, counts are Poisson', async () => {
    const drawn = numbers.sample(true, 2, 1);
    expect((await drawn.count()) / 20_000).toBeCloseTo(2, 1);
    expect((await drawn.distinct().count()) / 20_000).toBeCloseTo(1 - Math.exp(-2), 1);
  });

  test('takeSample gives exactly as many as asked, or all', async () => {
    expect(new Set(await numbers.takeSample(500, { seed: 1 })).size).toBe(500);
    expect((await sc.range(5).takeSample(false, 9)).sort((a, b) => a - b)).toEqual(upTo(5));
    expect(new Set(await sc.range(2).takeSample(true, 40, 1))).toEqual(new Set([0, 1]));
    expect(await sc.emptyRDD().takeSample(true, 3)).toEqual([]);
  });
});

describe('DataFrames', () => {
  test('a type holds across partitions, and missing fields are null', async () => {
    const frame = sc.parallelize([{ a: 1 }, { a: 2.5, b: 'x' }, { b: 'y', constructor: 3 }], 3).toDF();
    const rows = [
      { a: 1, b: null, constructor: null },
      { a: 2.5, b: 'x', constructor: null },
      { a: null, b: 'y', constructor: 3 },
    ];
    expect(await frame.collect()).toEqual(rows);
    expect(await frame.rdd.collect()).toEqual(rows);
  });

  test('pairs take the names given', async () => {
    expect(
      await sc
        .parallelize([['a', 1]])
        .toDF('word', 'n')
        .collect(),
    ).toEqual([{ word: 'a', n: 1 }]);
    await expect(
      sc
        .parallelize([['a', 1]])
        .toDF(['word'])
        .count(),
    ).rejects.toThrow('given 1 names');
  });
});
