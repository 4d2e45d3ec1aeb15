import fc from 'fast-check';

// Random chains of operators over pairs of a key and a number, each beside the same step on a plain array.

const text = (value) => JSON.stringify(value);
export const sorted = (records) => records.map(text).sort();

function groups(pairs) {
  const byKey = new Map();
  for (const [key, value] of pairs) byKey.set(text(key), [key, [...(byKey.get(text(key))?.[1] ?? []), value]]);
  return [...byKey.values()];
}

const sum = (values) => values.reduce((a, b) => a + b, 0);
const sums = (pairs) => groups(pairs).map(([key, values]) => [key, sum(values)]);
const unique = (records) => [...new Map(records.map((record) => [text(record), record])).values()];
const includes = (records, wanted) => records.some((record) => text(record) === text(wanted));
const keysOf = (pairs) => pairs.map(([key]) => key);
const valuesOf = (pairs, wanted) => pairs.filter(([key]) => text(key) === text(wanted)).map(([, value]) => value);

function plainJoin(left, right, keepsLeft, keepsRight) {
  return [
    ...left.flatMap(([key, a]) => valuesOf(right, key).map((b) => [key, [a, b]])),
    ...left.filter(([key]) => keepsLeft && !includes(keysOf(right), key)).map(([key, a]) => [key, [a, null]]),
    ...right.filter(([key]) => keepsRight && !includes(keysOf(left), key)).map(([key, b]) => [key, [null, b]]),
  ];
}

const mixSides = ([a, b]) => (a ?? 11) * 2 - (b ?? 13);
const join = (method, keepsLeft, keepsRight) => ({
  rdd: (rdd, { other, n }) => rdd[method](other, n).mapValues(mixSides),
  plain: (pairs, other) => plainJoin(pairs, other, keepsLeft, keepsRight).map(([key, sides]) => [key, mixSides(sides)]),
});

const rekey = ([key, value]) => [value % 2 ? [value % 3, 'x'] : key, value + 1];
const isKept = ([, value]) => value % 3 !== 0;
const repeat = ([key, value]) => Array.from({ length: Math.abs(value) % 3 }, (_, i) => [key, value + i]);
const byValueThenKey = ([key, value]) => [value, JSON.stringify(key)];
const compareByValueThenKey = (a, b) => a[1] - b[1] || (text(a[0]) < text(b[0]) ? -1 : Number(text(a[0]) > text(b[0])));

/** `keepsOrder` steps leave a known order known; `setsOrder` steps make it known. */
const STEPS = {
  map: { keepsOrder: true, rdd: (rdd) => rdd.map(rekey), plain: (pairs) => pairs.map(rekey) },
  filter: { keepsOrder: true, rdd: (rdd) => rdd.filter(isKept), plain: (pairs) => pairs.filter(isKept) },
  flatMap: { keepsOrder: true, rdd: (rdd) => rdd.flatMap(repeat), plain: (pairs) => pairs.flatMap(repeat) },
  mapPartitions: {
    keepsOrder: true,
    rdd: (rdd) =>
      rdd.mapPartitions(function* (records) {
        for (const [key, value] of records) yield [key, 5 - value];
      }),
    plain: (pairs) => pairs.map(([key, value]) => [key, 5 - value]),
  },
  flatMapValues: {
    keepsOrder: true,
    rdd: (rdd) => rdd.flatMapValues((value) => new Set([value, value % 2])),
    plain: (pairs) => pairs.flatMap(([key, value]) => [...new Set([value, value % 2])].map((made) => [key, made])),
  },
  glom: { keepsOrder: true, rdd: (rdd) => rdd.glom().flatMap((all) => all), plain: (pairs) => pairs },
  cache: { keepsOrder: true, rdd: (rdd) => rdd.cache(), plain: (pairs) => pairs },
  coalesce: { keepsOrder: true, rdd: (rdd, { n = 2 }) => rdd.coalesce(n), plain: (pairs) => pairs },
  union: { keepsOrder: true, rdd: (rdd, { other }) => rdd.union(other), plain: (pairs, other) => [...pairs, ...other] },
  selfUnion: { keepsOrder: true, rdd: (rdd) => rdd.union(rdd), plain: (pairs) => [...pairs, ...pairs] },
  splitAndRejoin: {
    rdd: (rdd) => rdd.randomSplit([1, 2, 1], { seed: 5 }).reduce((a, b) => a.union(b)),
    plain: (pairs) => pairs,
  },
  sortAndNumber: {
    setsOrder: true,
    rdd: (rdd, { n }) =>
      rdd
        .sortBy(byValueThenKey, { numPartitions: n })
        .zipWithIndex()
        .map(([[key, value], position]) => [key, value + position]),
    plain: (pairs) => pairs.toSorted(compareByValueThenKey).map(([key, value], position) => [key, value + position]),
  },
  sortDescending: {
    setsOrder: true,
    rdd: (rdd, { n }) => rdd.sortBy(byValueThenKey, false, n),
    plain: (pairs) => pairs.toSorted(compareByValueThenKey).reverse(),
  },
  repartition: { rdd: (rdd, { n = 3 }) => rdd.repartition(n), plain: (pairs) => pairs },
  partitionBy: { rdd: (rdd, { n = 3 }) => rdd.partitionBy(n), plain: (pairs) => pairs },
  distinct: { rdd: (rdd, { n }) => rdd.distinct(n), plain: unique },
  reduceByKey: { rdd: (rdd, { n }) => rdd.reduceByKey((a, b) => a + b, n), plain: sums },
  groupByKey: {
    rdd: (rdd, { n }) => rdd.groupByKey(n).mapValues((values) => values.reduce((a, b) => a + b)),
    plain: sums,
  },
  aggregateByKey: {
    rdd: (rdd, { n }) =>
      rdd
        .aggregateByKey(
          new Set(),
          (seen, value) => seen.add(value),
          (a, b) => new Set([...a, ...b]),
          n,
        )
        .mapValues((seen) => seen.size),
    plain: (pairs) => groups(pairs).map(([key, values]) => [key, new Set(values).size]),
  },
  combineByKey: {
    rdd: (rdd, { n }) =>
      rdd
        .combineByKey(
          (v) => [v, 1],
          ([total, count], v) => [total + v, count + 1],
          (a, b) => [a[0] + b[0], a[1] + b[1]],
          n,
        )
        .mapValues(([total, count]) => total - count),
    plain: (pairs) => groups(pairs).map(([key, values]) => [key, sum(values) - values.length]),
  },
  cogroup: {
    rdd: (rdd, { other, n }) => rdd.cogroup(other, n).mapValues(([left, right]) => left.length * 10 + right.length),
    plain: (pairs, other) =>
      unique(keysOf([...pairs, ...other])).map((key) => [
        key,
        valuesOf(pairs, key).length * 10 + valuesOf(other, key).length,
      ]),
  },
  join: join('join', false, false),
  leftOuterJoin: join('leftOuterJoin', true, false),
  rightOuterJoin: join('rightOuterJoin', false, true),
  fullOuterJoin: join('fullOuterJoin', true, true),
  intersection: {
    rdd: (rdd, { other, n }) => rdd.intersection(other, n),
    plain: (pairs, other) => unique(pairs).filter((pair) => includes(other, pair)),
  },
  subtract: {
    rdd: (rdd, { other, n }) => rdd.subtract(other, n),
    plain: (pairs, other) => pairs.filter((pair) => !includes(other, pair)),
  },
  subtractByKey: {
    rdd: (rdd, { other, n }) => rdd.subtractByKey(other, n),
    plain: (pairs, other) => pairs.filter(([key]) => !includes(keysOf(other), key)),
  },
  cartesian: {
    rdd: (rdd, { other }) =>
      rdd
        .coalesce(3)
        .cartesian(other.filter(isKept))
        .map(([a, b]) => [a[0], a[1] - b[1]]),
    plain: (pairs, other) => pairs.flatMap((a) => other.filter(isKept).map((b) => [a[0], a[1] - b[1]])),
  },
};

const key = fc.constantFrom(0, 1, -7, 2.5, '1', 'a', '__proto__', 'constructor', null, [1, 'x'], [0, 'x'], { id: 1 });
const input = (maxLength) =>
  fc.record({
    pairs: fc.array(fc.tuple(key, fc.integer({ min: 0, max: 4 })), { maxLength, size: 'max' }),
    partitions: fc.integer({ min: 1, max: 5 }),
  });

export const chains = fc.record({
  start: input(20),
  steps: fc.array(
    fc.record({
      name: fc.constantFrom(...Object.keys(STEPS)),
      other: input(6),
      n: fc.option(fc.integer({ min: 1, max: 4 }), { nil: undefined, freq: 2 }),
    }),
    { minLength: 1, maxLength: 5 },
  ),
});

/** The chain as an RDD, and what it must hold. */
export function build(sc, { start, steps }) {
  let [rdd, expected, isOrdered] = [sc.parallelize(start.pairs, start.partitions), start.pairs, true];
  for (const { name, other, n } of steps) {
    const step = STEPS[name];
    rdd = step.rdd(rdd, { other: sc.parallelize(other.pairs, other.partitions), n });
    expected = step.plain(expected, other.pairs);
    isOrdered = Boolean(step.setsOrder || (isOrdered && step.keepsOrder));
  }
  return { rdd, expected, comparable: isOrdered ? (records) => records.map(text) : sorted };
}
