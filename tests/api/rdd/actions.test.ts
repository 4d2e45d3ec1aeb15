import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { useSpark } from '../../support/spark.ts';

const { sc, spark, folder } = useSpark();
const numbers = sc.parallelize([2, 4, 4, 4, 5, 5, 7, 9], 3);
const words = sc.parallelize(['pear', 'fig', 'apple', 'kiwi', 'fig']);

test('statistics are those of the population', async () => {
  expect(await numbers.stats()).toEqual({ count: 8, mean: 5, stdev: expect.closeTo(2, 12), min: 2, max: 9 });
  expect(await Promise.all([numbers.sum(), numbers.mean(), numbers.min(), numbers.max()])).toEqual([40, 5, 2, 9]);
  expect(await numbers.map((n) => n + 1e9).variance()).toBeCloseTo(4, 5);
});

test('reduce keeps the order, and the zero of fold is used once for each partition and once more', async () => {
  expect(await sc.parallelize('abcde', 8).reduce((a, b) => a + b)).toBe('abcde');
  expect(await numbers.fold(100, (a, b) => a + b)).toBe(440);
  const zero = [];
  const add = (all, n) => (all.push(n), all);
  expect(await numbers.aggregate(zero, add, (a, b) => (a.push(...b), a))).toEqual([2, 4, 4, 4, 5, 5, 7, 9]);
  expect(zero).toEqual([]);
});

test('top and takeOrdered', async () => {
  expect(await numbers.top(3)).toEqual([9, 7, 5]);
  expect(await words.takeOrdered(4, (word) => [-word.length, word])).toEqual(['apple', 'kiwi', 'pear', 'fig']);
  expect(await words.max((word) => word.length)).toBe('apple');
  expect(
    await sc
      .range(20_000)
      .map((n) => (n * 7919) % 20_000)
      .top(3),
  ).toEqual([19_999, 19_998, 19_997]);
  expect(await numbers.top(0)).toEqual([]);
});

test('counts come as Maps', async () => {
  expect(await words.countByValue()).toEqual(new Map(Object.entries({ pear: 1, fig: 2, apple: 1, kiwi: 1 })));
  expect(await words.keyBy((word) => word.length).countByKey()).toEqual(
    new Map([
      [3, 2],
      [4, 2],
      [5, 1],
    ]),
  );
  expect(await words.keyBy((word) => [word.length]).lookup([4])).toEqual(['pear', 'kiwi']);
});

describe('take', () => {
  test('reads one partition if that is enough, and only as far as it must', async () => {
    const endless = sc.range(0, 100, 1, 20).flatMap(function* (n) {
      if (n > 0) throw new Error('Read too far.');
      for (let i = 0; ; i++) yield i;
    });
    expect(await endless.take(3)).toEqual([0, 1, 2]);
    expect((await spark.jobs()).at(-1).stages.flatMap((stage) => stage.tasks)).toHaveLength(1);
  });

  test('goes on through empty partitions', async () => {
    const late = sc.range(0, 100, 1, 50).filter((n) => n >= 95);
    expect([await late.first(), await late.take(9), await late.take(0)]).toEqual([95, [95, 96, 97, 98, 99], []]);
  });
});

test('an empty RDD gives the obvious answer or says that it is empty', async () => {
  const empty = sc.parallelize([]);
  const answers = [empty.count(), empty.sum(), empty.mean(), empty.isEmpty(), empty.sortBy((x) => x).collect()];
  expect(await Promise.all(answers)).toEqual([0, 0, NaN, true, []]);
  for (const action of [() => empty.first(), () => empty.max(), () => empty.reduce(Math.max)]) {
    await expect(action()).rejects.toThrow('the RDD is empty');
  }
});

test('saveAsTextFile writes lines that read back, and replaces a file only when asked', async () => {
  const records = sc.parallelize(['naïve', ['a', 1], { n: 2n ** 60n }]);
  await records.saveAsTextFile('out.txt');
  expect(readFileSync(join(folder, 'out.txt'), 'utf8')).toBe('naïve\n["a",1]\n{"n":"1152921504606846976"}\n');
  await expect(words.saveAsTextFile('out.txt')).rejects.toThrow('already exists');
  await words.saveAsTextFile('out.txt', { mode: 'overwrite' });
  expect(await sc.textFile('out.txt', 9).coalesce(1).collect()).toEqual(await words.collect());
});

test('saveAsTextFile compresses a file whose name ends in .gz', async () => {
  await sc.parallelize(['a', 'b']).saveAsTextFile('out.txt.gz');
  expect(gunzipSync(readFileSync(join(folder, 'out.txt.gz'))).toString()).toBe('a\nb\n');
});

test.each([
  ['errors', (n: number) => new Error(`line ${n}`)],
  ['buffers', (n: number) => Uint8Array.of(n).buffer],
  ['data views', (n: number) => new DataView(Uint8Array.of(n).buffer)],
])('%s are one key only if their contents are equal', async (_, make) => {
  expect(await sc.parallelize([1, 2, 1].map(make)).distinct().count()).toBe(2);
});

describe('mistakes', () => {
  test.each([
    [() => words.reduceByKey((a) => a).count(), /needs \[key, value\] pairs.*\nIn reduceByKey, on the record "pear"/],
    [() => numbers.flatMap((n) => n).count(), /must return an array.*it returned 2/],
    [() => words.sum(), /sum needs numbers.*\n.*"pear"/],
    [() => words.sortBy((word) => word.size).count(), /undefined has no order/],
    [() => words.map((word) => word.size.length).count(), /undefined.*\nIn map, on the record "pear"/],
    [
      () =>
        words
          .map((word) => word.a.b)
          .mapPartitions((all) => all)
          .count(),
      /In map, on the record "pear"$/,
    ],
    [async () => words.filter(async () => false), /cannot take an async function/],
    [async () => words.sortBy((word) => word, { ascendng: false }), /Did you mean "ascending"/],
    [async () => words.join(['a']), /must be an RDD/],
    [async () => words.repartition(0), /whole number from 1 to 4096/],
    [() => sc.textFile('absent.txt').count(), /no file "absent.txt"/],
  ])('%s', async (attempt, message) => {
    await expect(attempt()).rejects.toThrow(message);
  });
});
