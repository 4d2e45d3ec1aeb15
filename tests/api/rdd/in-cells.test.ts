import { expect, onTestFinished, test } from 'vitest';
import { startNotebook, useNotebook } from '../../support/notebook.ts';

const notebook = useNotebook();

test('a helper from an earlier cell is sent, and an object that cannot be is named only when it is used', async () => {
  const [, fine, refused] = await notebook.run(
    'const inc = (x: number) => x + 1\nconst connection = new WeakMap()',
    'sc.parallelize([1, 2, 3]).map(inc).collect()',
    'sc.parallelize([1]).map(x => connection.has(x)).collect()',
  );
  expect(fine.text).toBe('[ 2, 3, 4 ]');
  expect(refused.error.message).toContain('connection');
});

test('adding to a variable of the cell in a task is an error that points to accumulators', async () => {
  const [{ error }] = await notebook.run('let total = 0\nawait sc.range(3).foreach(x => { total += x })');
  expect(error.message).toMatch(/total.*accumulator/s);
  expect(error.details.site.line).toBe(2);
});

test('an error in a task points at the cell and line that threw, and shows the record', async () => {
  const [helper, { error }] = await notebook.run(
    "function parse(line) {\n  if (line === 'b,?') throw new RangeError('not a number')\n  return line\n}",
    "await sc.parallelize(['a,1', 'b,?']).map(parse).count()",
  );
  expect(error).toMatchObject({ name: 'RangeError', details: { site: { cell: helper.id, line: 2 } } });
  expect(error.message).toBe('not a number\nIn map, on the record "b,?"');
});

test('a thrown object is shown', async () => {
  const [{ error }] = await notebook.run('await sc.range(1).map(() => { throw { code: 7 } }).count()');
  expect(error.message).toBe('{ code: 7 }\nIn map, on the record 0');
});

test('instances keep their methods through a cache, a shuffle and collect, and serve as keys', async () => {
  const [, result] = await notebook.run(
    'class Point { #x; constructor(x) { this.#x = x }; get x() { return this.#x }; plus(p) { return new Point(this.x + p.x) } }',
    `const sums = await sc.range(6).map(n => [new Point(n % 2), new Point(n)]).cache().reduceByKey((a, b) => a.plus(b))
       .sortBy(([key]) => key.x).collect()
     sums.map(([key, sum]) => [key.x, sum.x, sum instanceof Point].join()).join(' ')`,
  );
  expect(result.text).toContain('0,6,true 1,9,true');
});

test('an accumulator counts each partition once, through take, recomputation and the loss of an executor', async () => {
  const [result] = await notebook.run(`
    const seen = sc.accumulator(0), visited = sc.accumulator(0)
    const sums = sc.range(100).map(n => { seen.add(1); return [n % 3, n] })
    await sums.take(2)
    const afterTake = seen.value
    await sums.reduceByKey(Math.max).count()
    await spark.cluster.kill((await spark.cluster.executors()).find(e => e.alive).id)
    await sums.reduceByKey(Math.max).count()
    for (let i = 0; i < 2; i++) await sums.foreach(() => visited.add(1))
    console.log(afterTake, seen.value, visited.value)`);
  expect(result.text).toBe('2 100 200');
});

test('an oversized collect is refused with its size, and the notebook goes on', async () => {
  const [refused, next] = await notebook.run(
    `await sc.range(300).map(n => new Uint8Array(1 << 20)).collect()`,
    'await sc.range(3).count()',
  );
  expect(refused.error.message).toMatch(/300 rows, about 1\.\d GiB.*take\(n\)/);
  expect(next.text).toBe('3');
});

test.each(['first()', 'max()', 'reduce(Math.max)'])(
  '%s on no records names its line, awaited or not',
  async (action) => {
    const [{ error }] = await notebook.run(`const none = sc.emptyRDD()\nconst result = none.${action}\nresult`);
    expect(error).toMatchObject({ message: expect.stringContaining('empty'), details: { site: { line: 2 } } });
  },
);

test('cells and tasks have the built-ins that browsers have', async () => {
  const [result] = await notebook.run(`
    const odd = new Set([1, 3]).union(new Set([5]))
    const picked = sc.range(0, 6, 1, 1).mapPartitions(numbers => numbers.filter(n => odd.has(n)).drop(1))
    console.log(await picked.map(n => Object.groupBy([n], () => 'all').all[0]).collect(), Map.groupBy([1], String).size)`);
  expect(result.text).toBe('[ 3, 5 ] 1');
});

const EVERY_KIND_OF_JOB = `
  const noisy = sc.range(3000).map(n => [n % 17, Math.random() / (n + 1)])
  const seen = sc.accumulator(0)
  const sums = await noisy.map(pair => (seen.add(pair[1]), pair)).sample(0.5).repartition(3).reduceByKey((a, b) => a + b).collect()
  const ranks = await spark.read.graph('samples/flights/routes.csv').pageRank().vertices.collect()
  const ratings = spark.read.ratings('samples/movielens/ratings.csv')
  const model = await ALS.fit(ratings, { rank: 4, maxIter: 2, seed: 1 })
  console.log(JSON.stringify([sums, seen.value, await noisy.values().stats(), ranks, await model.recommend(1, 5)]))`;

test('results are identical, to the bit, in every mode with 1, 2 and 5 executors, and on one thread', async () => {
  const alone = startNotebook({ oneThread: true });
  onTestFinished(() => alone.stop());
  const [expected] = await alone.run(EVERY_KIND_OF_JOB);
  expect(expected.status).toBe('done');
  for (const mode of ['cluster', 'local', 'client']) {
    for (const executors of [1, 2, 5]) {
      const scheduler = executors === 2 ? 'round-robin' : 'priority';
      await notebook.runner.manager.configure({ mode, executors, scheduler });
      const [result] = await notebook.run(EVERY_KIND_OF_JOB);
      expect(result.text, `${mode} mode with ${executors}`).toBe(expected.text);
      await notebook.append('await spark.cluster.dropKeptResults()');
    }
  }
});
