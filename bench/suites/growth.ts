import { measuredInChromium } from '../harness/chromium.ts';
import type { Suite, Timing } from '../harness/suite.ts';

/** The larger size, and an expression that does the work at size `n`. */
type Work = [size: number, source: string];

const HELPERS = `
const times = (n, make) => Array.from({ length: n }, (_, i) => make(i))
const events = (n) => 'SELECT id, id % 3 AS k, id * 7919 % ' + n + ' AS x, id % 50 AS few, sqrt(id) AS v FROM range(' + n + ')'
const query = (n, text) => spark.sql('WITH t AS (' + events(n) + ') ' + text).collect()
const wide = (n) => spark.range(100).selectExpr(...times(n, (i) => 'id + ' + i + ' AS c' + i))
const repeat = (n, step) => times(n, (i) => i).reduce(step, spark.range(100))
async function joinLoop(n, isCounted, isUnpersisted) {
  const steps = spark.range(1000).selectExpr('id', 'id % 7 AS step')
  let state = spark.range(1000).selectExpr('id', 'id AS total')
  for (let round = 0; round < n; round++) {
    const before = state
    state = state.join(steps, 'id').selectExpr('id', 'total + step AS total').cache()
    if (isCounted) await state.count()
    if (isUnpersisted) before.unpersist()
  }
  await state.count()
  await spark.cluster.dropKeptResults({ cached: true })
}`;

const sql = (text: string, size = 300_000): Work => [size, `query(n, ${JSON.stringify(text)})`];
const where = (condition: string): Work => sql(`SELECT count(*) FROM t a WHERE ${condition}`);
const joining = (type: string, on: string): Work => sql(`SELECT count(*) FROM t a ${type} JOIN t b ON ${on}`);
const running = (call: string): Work => sql(`SELECT max(r) FROM (SELECT ${call} OVER (ORDER BY id) AS r FROM t)`);
const sliding = (call: string): Work => [
  300_000,
  `query(n, 'SELECT max(r) FROM (SELECT ${call} OVER (ORDER BY id ROWS ' + n / 10 + ' PRECEDING) AS r FROM t)')`,
];

const WORK: Record<string, Record<string, Work>> = {
  subqueries: {
    EXISTS: where('EXISTS (SELECT 1 FROM t b WHERE b.x > a.x)'),
    'NOT EXISTS, with a key': where('NOT EXISTS (SELECT 1 FROM t b WHERE b.k = a.k AND b.x > a.x AND b.id < a.id)'),
    IN: where('a.k IN (SELECT b.k FROM t b WHERE b.x > a.x)'),
    'NOT IN': where('a.k NOT IN (SELECT b.k FROM t b WHERE b.x > a.x)'),
    'A scalar sum': where('a.v < (SELECT sum(b.v) FROM t b WHERE b.k = a.k AND b.x < a.x)'),
  },
  joins: {
    'A value between bounds': joining('', 'b.x BETWEEN a.x - 2 AND a.x + 2'),
    'Bounds around a value': joining('LEFT', 'a.x BETWEEN b.x - 2 AND b.x + 2'),
    'Overlaps, with a key': joining('FULL', 'a.k = b.k AND a.x < b.x + 5 AND b.x < a.x + 5'),
    'An anti join': joining('ANTI', 'b.x > a.x'),
  },
  windows: {
    'Running median': running('median(x)'),
    'Running mode': running('mode(x)'),
    'Running collect_set of 50 values': running('collect_set(few)'),
    'Size of a running collect_set': sql(
      'SELECT max(r) FROM (SELECT size(collect_set(x) OVER (ORDER BY id)) AS r FROM t)',
    ),
    ...Object.fromEntries(
      ['sum(v)', 'max(x)', 'stddev(v)', 'percentile(v, 0.9)', 'mode(few)'].map((call) => [
        `Sliding ${call}`,
        sliding(call),
      ]),
    ),
  },
  columns: {
    'Values of a pivot': [
      500,
      `spark.range(n * 2000).selectExpr('id % 2000 AS k', 'id DIV 2000 AS p').groupBy('k').pivot('p').count().take(1)`,
    ],
    'Columns of describe': [1000, 'wide(n).describe().collect()'],
    'Columns in a sum': [1000, `wide(n).select(times(n, (i) => F.col('c' + i)).reduce((a, b) => a.plus(b))).collect()`],
  },
  steps: {
    Filters: [5000, `repeat(n, (df, i) => df.filter(F.col('id').notEqual(i + 50))).count()`],
    withColumn: [5000, `repeat(n, (df) => df.withColumn('id', F.col('id').plus(1))).collect()`],
    Unions: [2000, 'repeat(n, (df, i) => df.union(spark.range(i, i + 1))).count()'],
    'Branches of CASE': [
      5000,
      `query(100, 'SELECT CASE ' + times(n, (i) => 'WHEN x = ' + i + ' THEN ' + i).join(' ') + ' END AS c FROM t')`,
    ],
    'Terms of OR': [5000, `query(100, 'SELECT id FROM t WHERE ' + times(n, (i) => 'x = ' + i).join(' OR '))`],
    'Cached joins': [300, 'joinLoop(n, false)'],
    'Cached joins, each counted': [200, 'joinLoop(n, true)'],
    'Cached joins, each counted and then unpersisted': [200, 'joinLoop(n, true, true)'],
  },
  partitions: Object.fromEntries(
    [2000, 4096].map((size) => [
      `Two repartitions into ${size}`,
      [size, `spark.range(n * 100).repartition(n).repartition(n, 'id').agg(F.sum('id')).collect()`],
    ]),
  ),
};

function cellFor(work: Record<string, Work>): string {
  const measurements = Object.values(work).map(
    ([size, source]) => `
      for (const n of [${Math.round(size / 10)}, ${size}])
        timings.push(await timed(async () => void (await ${source}), { runs: 3, before: () => spark.cluster.dropKeptResults() }))`,
  );
  return `${HELPERS}\nconst timings = []${measurements.join('')}\nreport(timings)`;
}

/** Ten times the input should cost under 15 times the time. */
export const cases: Suite = Object.fromEntries(
  Object.entries(WORK).map(([name, work]) => [
    name,
    async () => {
      const { result } = await measuredInChromium<Timing[]>(cellFor(work));
      return Object.entries(work).map(([label, [size]], i) => {
        const [tenth, whole] = [result[2 * i].median, result[2 * i + 1].median];
        return { work: label, size, 'a tenth, ms': tenth, 'whole, ms': whole, ratio: whole / tenth };
      });
    },
  ]),
);
