import { setTimeout } from 'node:timers/promises';
import { inspect } from 'node:util';
import { describe, expect, test } from 'vitest';
import { rddPlan } from '../../src/api/rdd/plans.ts';
import { flattenPlan } from '../../src/engine/core/plan/traversal.ts';
import { countPartitions } from '../../src/engine/rdd/actions.ts';
import { cellRunner } from '../support/cells.ts';
import { useSpark } from '../support/spark.ts';

const { spark, sc, manager } = useSpark();

async function notebook(setup: string) {
  const run = cellRunner({ spark, sc });
  await run(`const rdd = sc.parallelize([...Array(12).keys()], 12); ${setup}`);
  return run;
}

test('both show their values', async () => {
  const run = await notebook('');
  expect(inspect(await run('[sc.accumulator(2), sc.broadcast({ a: 1 })]'))).toBe(
    '[ Accumulator(2), Broadcast({ a: 1 }) ]',
  );
});

describe('a broadcast', () => {
  const TABLE = 'const table = new Map(Array.from({ length: 20000 }, (_, i) => [i, `v${i}`])), b = sc.broadcast(table)';
  const uploads = async () =>
    (await spark.cluster.memory()).datasets.filter(({ name, bytes }) => name === 'Upload' && bytes > 100_000);

  test('is copied when it is made, and uploaded once for all functions until it is unpersisted', async () => {
    const run = await notebook(`${TABLE}; table.set(0, 'changed')`);
    expect(await run('(await rdd.map(x => b.value.get(x)).collect())[0]')).toBe('v0');
    expect(await run('(await rdd.map(x => b.value.size).collect())[0]')).toBe(20000);
    expect(await uploads()).toHaveLength(1);
    await run('b.unpersist(); await rdd.count()');
    expect(await uploads()).toHaveLength(0);
    expect(await run('(await rdd.map(x => b.value.get(x + 1)).collect())[0]')).toBe('v1');
  });

  test('is one object for all the tasks of an executor', async () => {
    const run = await notebook('const b = sc.broadcast({})');
    const isNew =
      'x => { const seen = globalThis.seenBroadcasts ??= new Set(); return seen.size < seen.add(b.value).size }';
    const decodings = await run(
      `[...await rdd.map(${isNew}).collect(), ...await rdd.map(x => (${isNew})(x)).collect()].filter(Boolean).length`,
    );
    expect([1, 2]).toContain(decodings);
  });

  test('is read-only, and a failed task does not spoil it', async () => {
    const run = await notebook('const b = sc.broadcast({ list: [1] })');
    await expect(run('await rdd.foreach(x => b.value.list.push(x))')).rejects.toThrow(
      /"value\.list" of a broadcast, which is read-only/,
    );
    await expect(run('await rdd.foreach(x => { b.value.list.push(x); throw new Error("no") })')).rejects.toThrow('no');
    expect(await run('new Set(await rdd.map(x => b.value.list.length).collect())')).toEqual(new Set([1]));
  });

  test('cannot be used once destroyed, nor hold what cannot be sent', async () => {
    const run = await notebook('const b = sc.broadcast(1); b.destroy()');
    await expect(run('b.value')).rejects.toThrow('destroyed');
    await expect(run('rdd.map(x => b.value)')).rejects.toThrow('"b", which is a broadcast that was destroyed');
    await expect(run('sc.broadcast({ rows: rdd.collect() })')).rejects.toThrow('"value.rows", which is a promise');
  });
});

describe('an accumulator', () => {
  test('counts a partition once, however often it is computed', async () => {
    const run = await notebook('const sum = sc.accumulator(100), counted = rdd.map(x => { sum.add(x); return x })');
    expect(await run('sum.value')).toBe(100);
    expect(await run('await counted.count(); sum.value')).toBe(166);
    await spark.cluster.dropKeptResults();
    expect(await run('await counted.collect(); sum.add(1); sum.value')).toBe(167);
  });

  test('counts once what is rebuilt after an executor dies', async () => {
    const run = await notebook(`const sum = sc.accumulator(0)
      const cached = rdd.map(x => { sum.add(x); return x }).cache(); await cached.count()`);
    for (const { id, alive } of await spark.cluster.executors()) if (alive) await spark.cluster.kill(id);
    expect((await spark.cluster.memory()).datasets.filter(({ cached }) => cached)).toEqual([]);
    expect(await run('[await cached.sum(), sum.value]')).toEqual([66, 66]);
  });

  test('counts a partition in full once an action has read past what take did', async () => {
    const run = await notebook(`const n = sc.accumulator(0)
      const counted = sc.parallelize([1, 2, 3, 4], 1).map(x => { n.add(1); return x })`);
    expect(await run('await counted.take(1); await counted.count(); await counted.take(2); n.value')).toBe(4);
  });

  test('counts again for each new transformation, and can be reset', async () => {
    const run = await notebook('const n = sc.accumulator(), count = () => rdd.foreach(() => n.add(1))');
    expect(await run('await count(); await count(); n.value')).toBe(24);
    expect(await run('n.reset(); await count(); n.value')).toBe(12);
  });

  test('counts the same RDD again after a reset, but not a cached one, even if that had to be rebuilt', async () => {
    const run = await notebook('const n = sc.accumulator(), counted = rdd.map(x => (n.add(1), x))');
    expect(await run('await counted.count(); n.reset(); await counted.count(); n.value')).toBe(12);
    expect(await run('n.reset(); await counted.cache().count(); n.value')).toBe(12);
    expect(await run('n.reset(); await counted.count(); n.value')).toBe(0);
    await spark.cluster.dropKeptResults({ cached: true });
    expect(await run('await counted.count(); n.value')).toBe(0);
    expect(await run('await counted.unpersist().count(); n.value')).toBe(12);
  });

  test('loses nothing to the jobs that the page runs meanwhile', async () => {
    const run = await notebook('const n = sc.accumulator()');
    let total: unknown;
    const counting = run(`await rdd.foreach(() => { n.add(1); for (const end = Date.now() + 20; Date.now() < end;); })
      n.value`).then((value) => (total = value));
    const plan = flattenPlan(countPartitions([rddPlan(sc.range(1))], { method: 'getNumPartitions' }));
    while (total === undefined) await setTimeout(5, manager.run({ plan, origin: {} }));
    expect(await counting).toBe(12);
  });

  const ALL = Array.from({ length: 12 }, (_, i) => i);
  test.each([
    ['0n', 'BigInt(x)', 66n],
    ['-Infinity, Math.max', 'x', 11],
    ['[], (a, b) => a.concat(b)', '[x]', ALL],
    ['[], { add: (all, x) => all.push(x), merge: (a, b) => [...a, ...b] }', 'x', ALL],
    ['new Set(), { add: (set, x) => set.add(x), merge: (a, b) => new Set([...a, ...b]) }', 'x % 2', new Set([0, 1])],
  ])('merges in partition order: sc.accumulator(%s)', async (options, item, expected) => {
    const run = await notebook(`const a = sc.accumulator(${options}); await rdd.foreach(x => a.add(${item}))`);
    expect(await run('a.value, a.value')).toEqual(expected);
  });

  test.each([
    ['const a = sc.accumulator(0); await rdd.foreach(x => a.value)', /cannot read an accumulator/],
    ['const a = sc.accumulator(0); await rdd.foreach(x => a.add("1"))', /adds up numbers.*string/],
    ['sc.accumulator([])', /a zero and a function/],
    ['sc.accumulator([], { add() {}, marge() {} })', /Did you mean "merge"/],
    ['const a = sc.accumulator([], (all, x) => [...all, x]); await rdd.foreach(x => a.add(x)); a.value', /add, merge/],
  ])('refuses %s', async (source, message) => {
    await expect(notebook(source)).rejects.toThrow(message);
  });
});
