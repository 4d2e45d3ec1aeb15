// Seeded random queries over all the types, in Kindling and in Apache Spark. SQL_SEEDS=3,4 runs other seeds.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { sparkPython } from '../support/real-spark.ts';
import { useSpark } from '../support/spark.ts';
import { kindlingAnswers, sparkRequests, verdict, type Answer } from './random-sql/comparison.ts';
import { randomWorkload, SHAPES, type Workload } from './random-sql/queries.ts';
import { TYPES } from './random-sql/values.ts';

const { SPARK_HOME, SQL_SEEDS = '1,2' } = process.env;
const [SCALAR_QUERIES, RELATIONAL_QUERIES] = [600, 80];

const api = useSpark();

/** For each workload, the answers to its queries. */
async function sparkAnswers(workloads: Workload[]): Promise<Answer[][]> {
  const running = promisify(execFile)(sparkPython(SPARK_HOME!), [join(import.meta.dirname, 'random-sql/answer.py')], {
    cwd: api.folder,
    maxBuffer: Infinity,
    // Nothing runs long enough to repay the optimising compiler.
    env: { ...process.env, SPARK_LOCAL_IP: '127.0.0.1', SPARK_SUBMIT_OPTS: '-XX:TieredStopAtLevel=1' },
  });
  running.child.stdin!.end(workloads.flatMap(sparkRequests).join(''));
  const lines = (await running).stdout.split('\n');
  return workloads.map(({ views, queries }) => {
    lines.splice(0, Object.keys(views).length);
    return lines.splice(0, queries.length).map((line) => JSON.parse(line));
  });
}

async function ownAnswers(workloads: Workload[]): Promise<Answer[][]> {
  const answers: Answer[][] = [];
  for (const workload of workloads) answers.push(await kindlingAnswers(api, workload));
  return answers;
}

test.skipIf(!SPARK_HOME)(
  `random queries agree with Spark in types, values and failures (seeds ${SQL_SEEDS}; skipped unless SPARK_HOME is set)`,
  { timeout: 1_800_000 },
  async () => {
    const seeds = SQL_SEEDS.split(',').map(Number);
    const workloads = seeds.map((seed) => randomWorkload(seed, SCALAR_QUERIES, RELATIONAL_QUERIES));

    const [theirs, own] = await Promise.all([sparkAnswers(workloads), ownAnswers(workloads)]);

    const outcomes = workloads.flatMap(({ queries }, i) =>
      queries.map((query, j) => {
        const [ours, spark] = [own[i][j], theirs[i][j]];
        return { seed: seeds[i], query, ours, spark, verdict: verdict(query, ours, spark) };
      }),
    );
    expect(outcomes.filter((outcome) => outcome.verdict === 'differs')).toEqual([]);

    const agreeing = outcomes.filter((outcome) => outcome.verdict === 'agrees');
    const withValues = agreeing.filter(({ spark }) => spark.rows?.some((row) => row.at(-1) !== null));
    expect(agreeing.length / outcomes.length).toBeGreaterThan(0.95);
    expect(withValues.length / outcomes.length).toBeGreaterThan(0.75);
    expect(agreeing.filter(({ spark }) => spark.error).length / outcomes.length).toBeGreaterThan(0.02);
    expect(new Set(withValues.map(({ query }) => query.shape))).toEqual(new Set(Object.keys(SHAPES)));
    const types = withValues.flatMap(({ spark }) => spark.types!.map((type) => type.replace(/<.*/, '')));
    expect(types).toEqual(expect.arrayContaining([...TYPES.map(({ name }) => name), 'array', 'map', 'struct']));
  },
);

test('another type, digit, order or failure is a difference, and so is an internal error', () => {
  const query = { shape: 'sort', sql: '', width: 1, zone: 'UTC', isOrdered: true };
  const spark = { types: ['double'], rows: [['1.0000000000000002E7'], [null]] };

  expect(verdict(query, spark, spark)).toBe('agrees');
  expect(verdict(query, { ...spark, types: ['float'] }, spark)).toBe('differs');
  expect(verdict(query, { ...spark, rows: [['1.0E7'], [null]] }, spark)).toBe('differs');
  expect(verdict(query, { ...spark, rows: spark.rows.toReversed() }, spark)).toBe('differs');
  expect(verdict(query, { error: 'KindlingError: no' }, spark)).toBe('differs');
  expect(verdict(query, spark, { error: '[DIVIDE_BY_ZERO]' })).toBe('differs');
  expect(verdict(query, { error: 'TypeError: no' }, { error: '[DIVIDE_BY_ZERO]' })).toBe('differs');
});
