import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { captureClosure } from '../../../../src/engine/data/closures/closure.ts';
import { toErrorData } from '../../../../src/engine/core/common/errors.ts';
import { cellRunner } from '../../../support/cells.ts';
import { useSpark } from '../../../support/spark.ts';

const { spark, sc, F, Graph, session, printed, notices } = useSpark();
const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8];

async function notebook(setup: string) {
  const run = cellRunner({ spark, sc });
  await run(`const numbers = ${JSON.stringify(NUMBERS)}, rdd = sc.parallelize(numbers, 4)`);
  await run(setup);
  return run;
}

async function failureOf(setup: string, fn: string) {
  const run = await notebook(setup);
  return run(`await rdd.map(${fn}).collect()`).then(() => ({ message: 'It succeeded.', details: {} }), toErrorData);
}

describe('a function gives on executors what it gives in the notebook', () => {
  test.each([
    ['const inc = (x: number) => x + 1, unsendable = { spark }', 'inc'],
    ['const even = n => n === 0 || odd(n - 1); function odd(n) { return n !== 0 && even(n - 1) }', 'even'],
    ['', 'function fact(n) { return n < 2 ? 1 : n * fact(n - 1) }'],
    ['const adders = []; for (let i = 0; i < 3; i++) adders.push(x => x + i)', 'x => adders.map(add => add(x))'],
    ['const m = new Map([[1, new Set([2n])]]), d = new Date(5), t = Float32Array.of(1.5)', 'x => [m.get(x), d, t]'],
    ['const re = /[1-4]/g', 'x => String(x).replace(re, "low")'],
    ['const a = { n: 1 }, b = { a, again: a }; a.b = b', 'x => [b.a === a, b.again === a, a.b.a.n + x]'],
    ['let list = null; for (let i = 0; i < 20000; i++) list = { i, list }', 'x => list.list.i + x'],
    [
      'const k = 2, o = { n: 3, m(x) { return this.g * x }, get g() { return k * this.n }, *[Symbol.iterator]() { yield k } }',
      'x => [o.m(x), ...o]',
    ],
    ['const base = { hi() { return this.n } }, o = Object.create(base); o.n = 4', 'x => o.hi() + x'],
    [
      'const o = JSON.parse(\'{"__proto__": 1}\'), bare = Object.create(null)',
      'x => [Object.keys(o), "toString" in bare]',
    ],
    ['enum Size { Small, Big }', 'x => Size[x % 2]'],
    ['const { max } = Math, fs = { parse: parseFloat, Number }', 'x => max(fs.parse("3.5"), fs.Number(x))'],
    ['', 'String'],
    ['', 'Math.sqrt'],
    ['const Math = { k: 5 }, console = 1', 'x => Math.k + console'],
    ['const x = 100, y = 7', '(x, _i, _all, z = y) => { { const y = 1; x += y } return { x, y, z } }'],
    ['function f(x) { return x * f.factor }; f.factor = 3', 'f'],
    ['class A { static n = 1; static { A.m = 2 } static twice(x) { return x * A.n * A.m } }; A.n = 5', 'A.twice'],
    [
      'class A { v() { return 1 } }; class B extends A { v() { return super.v() + 1 } }; B.prototype.w = () => 9',
      'x => [new B().v(), new B().w(), new B() instanceof A]',
    ],
    [
      'class Shape { static of(x) { return x % 2 ? new Dot() : new Box() } }; class Dot extends Shape {}; class Box extends Shape {}',
      'x => [Shape.of(x).constructor === Dot, Shape.of(x) instanceof Shape, Box.name]',
    ],
    [
      'class Color { static RED = new Color(); static pick() { return Color.RED } }; const red = Color.RED',
      'x => red === Color.pick()',
    ],
    [
      'class M { #k; static #n = 2; constructor(k) { this.#k = k } #f(x) { return x * this.#k * M.#n } scaler() { return x => this.#f(x) } }',
      'new M(3).scaler()',
    ],
    [
      'const named = base => class extends base { name() { return "n" } }; const C = named(Map), c = new C([[1, 2]])',
      'x => [c.name(), c.get(x)]',
    ],
    ['function P(x) { this.x = x }; P.prototype.double = function () { return this.x * 2 }', 'x => new P(x).double()'],
    ['const big = Array.from({ length: 20000 }, (_, i) => ({ i }))', 'x => big[x * 1000].i'],
  ])('%s; %s', async (setup, fn) => {
    const run = await notebook(setup);
    await run(`const fn = ${fn}`);
    expect(await run('await rdd.map(fn).collect()')).toEqual(await run('numbers.map(x => fn(x))'));
  });

  test('any data can be captured (seed 2)', async () => {
    const constraints = { withBigInt: true, withDate: true, withMap: true, withSet: true, withTypedArray: true };
    const values = fc.sample(fc.anything({ ...constraints, withNullPrototype: true }), { seed: 2, numRuns: 300 });
    const run = cellRunner({ sc, samples: () => values });
    const copies = await run('const all = samples(); await sc.parallelize([...all.keys()]).map(i => all[i]).collect()');
    expect(copies).toStrictEqual(values);
  });

  test('variables are copied when the transformation is called', async () => {
    const run = await notebook('let k = 1; const o = { n: 0 }; const first = rdd.map(x => x * k + o.n)');
    expect(await run('k = 10; o.n = 5; await first.collect()')).toEqual(NUMBERS);
  });

  test('a function from outside the cells goes by its text', async () => {
    const methods = {
      twice(this: void, x: number) {
        return x * 2;
      },
    };
    expect(
      await sc
        .parallelize([1, 2])
        .map((x) => x + 1)
        .map(methods.twice)
        .collect(),
    ).toEqual([4, 6]);
  });
});

describe('what cannot be sent is named', () => {
  test.each([
    ['', 'x => spark.range(x)', /uses "spark", which works only in the notebook/],
    ['', 'x => rdd.count()', /uses "rdd", which is an instance of RDD/],
    [
      'const o = { jobs: [Promise.resolve()] }, helper = () => o',
      'x => helper()',
      /"o\.jobs\[0\]" \(through "helper"\), which is a promise\. Await/,
    ],
    ['const f = Math.abs.bind(Math)', 'x => f(x)', /"f", which was made by bind/],
    ['const w = new Map([["k", new WeakMap()]])', 'x => w', /"w\.get\("k"\)", which is an instance of WeakMap/],
    ['const s = Symbol(), it = [1].values()', 'x => it', /"it", which is an iterator/],
    ['class A { #rows; constructor(r) { this.#rows = [r] } }; const a = new A(rdd)', 'x => a', /"a\.#rows\[0\]"/],
    ['class A { static source = rdd }', 'x => new A()', /"A\.source"/],
    ['const key = "k"; class A { [key]() {} }', 'x => new A()', /"A", which names a member by the variable "key"/],
    ['class A { m() {} }; class B extends A { f() { return () => super.m() } }', 'new B().f()', /uses "super"/],
    ['', 'x => x + later).collect(); let later = 1; rdd.map(x => x', /"later", which has no value yet/],
    ['', 'x => ({ f: () => x })', /\.f is a function/],
    ['', 'x => new (class Local {})()', /instance of Local.*outside the task/],
  ])('%s; %s', async (setup, fn, message) => {
    expect((await failureOf(setup, fn)).message).toMatch(message);
  });

  test("an error in a task points at the helper's cell and line", async () => {
    const failure = await failureOf('type T = number\nconst helper = (x: T) => {\n  return x.a.b\n}', 'x => helper(x)');
    expect(failure).toMatchObject({
      message: expect.stringContaining("reading 'b'"),
      details: { site: { cell: 'c2', line: 3 } },
    });
  });
});

describe('changing captured data', () => {
  test.each([
    ['let total = 0', 'x => { total += x }', 'total'],
    ['let total = 0; const add = x => { total++ }', 'x => add(x)', 'total'],
    ['let a; const set = x => ({ a } = { a: x })', 'x => set(x)', 'a'],
    ['const seen = []', 'x => seen.push(x)', 'seen'],
    ['const seen = [], addTo = (list, x) => list.push(x)', 'x => { try { addTo(seen, x) } catch {} }', 'seen'],
    ['const o = { stats: { n: 0 } }', 'x => o.stats.n++', 'o.stats.n'],
    ['const o = { best: 0 }', 'x => { if (x > o.best) o.best = x; return o.best }', 'o.best'],
    ['const o = { a: 1 }', 'x => delete o.a', 'o.a'],
    ['const seen = new Set()', 'x => seen.has(x) || !seen.add(x)', 'seen'],
    ['const m = new Map()', 'x => { m.set(x, 1) }', 'm'],
    ['const m = new Map()', 'x => { if (!m.has(x)) m.set(x, 1) }', 'm'],
    ['const m = new Map()', 'x => { const n = m.get(x) ?? 0; m.set(x, n + 1); return n }', 'm'],
    ['const m = {}', 'x => m[x] = (m[x] || 0) + 1', 'm[1]'],
    ['const m = {}', 'x => (m[x] ??= []).push(x)', 'm[1]'],
    ['const m = new Map([[1, 1]])', 'x => { m.set(1, 2) }', 'm'],
    ['const s = new Set([1, 2])', 'x => s.delete(2)', 's'],
    ['const ids = new Map()', 'x => { if (!ids.has(x)) ids.set(x, ids.size); return ids.get(x) }', 'ids'],
    ['const ids = {}', 'x => ids[x] ??= Object.keys(ids).length', 'ids[1]'],
    ['const first = {}', 'x => first[x % 2] ??= x', 'first[0]'],
    ['const m = new Map(), f = ([k, v]) => { if (!m.has(k)) m.set(k, v); return m.get(k) }', 'x => f([0, x])', 'm'],
    ['const m = {}, f = row => { const { k, v } = row; return m[k] ??= v }', 'x => f({ k: 1, v: x })', 'm[1]'],
    ['const m = {}, f = row => m[row.k] ??= row', 'x => f({ k: 1, v: x })', 'm[1]'],
    ['const state = {}', 'x => x - (state.first ??= x)', 'state.first'],
    ['class A { #n = 0; next() { return ++this.#n } }; const a = new A()', 'x => a.next()', 'a.#n'],
    ['const histogram = new Int32Array(9)', 'x => histogram[x]++', 'histogram'],
    ['const d = new Date(0)', 'x => d.setTime(x)', 'd'],
    ['class A { static made = 0; constructor() { A.made++ } }', 'x => new A()', 'A.made'],
  ])('is an error: %s; %s', async (setup, fn, path) => {
    const { message } = await failureOf(setup, fn);
    expect(message).toContain(`"${path}"`);
    expect(message).toContain('accumulator');
  });

  test.each([
    'const memo = new Map(); function f(n) { if (memo.has(n)) return memo.get(n); const v = n < 2 ? n : f(n - 1) + f(n - 2); memo.set(n, v); return v }',
    'const memo = {}, f = n => memo[n] ??= n < 2 ? n : f(n - 1) + f(n - 2)',
    'const memo = Array(9).fill(-1); function f(n) { if (memo[n] < 0) memo[n] = n < 2 ? n : f(n - 1) + f(n - 2); return memo[n] }',
    'const memoize = g => { const c = new Map(); return n => { let v = c.get(n); if (v === undefined) { v = g(n); c.set(n, v) } return v } }; const f = memoize(n => n < 2 ? n : f(n - 1) + f(n - 2))',
    'const m = {}, g = (n, a, b) => { const key = `${n},${a},${b}`; return m[key] ??= n ? g(n - 1, b, a + b) : a }, f = n => g(n, 0, 1)',
    'const c = new Map(), f = (...all) => { const k = JSON.stringify(all); if (!c.has(k)) c.set(k, g(...all)); return c.get(k) }, g = n => n < 2 ? n : f(n - 1) + f(n - 2)',
    'const m = {}, g = (n, known) => known[n] ??= n < 2 ? n : [1, 2].map(d => g(n - d, known)).reduce((a, b) => a + b), known = m, f = n => g(n, known)',
    'class Fib { #known = [0, 1]; at(n) { return this.#known[n] ??= this.at(n - 1) + this.at(n - 2) } }; const fib = new Fib(), f = n => fib.at(n)',
    'const o = { get all() { return this.cached ??= [0, 1, 1, 2, 3, 5, 8, 13, 21] } }, f = n => o.all[n]',
  ])('works for a memo table: %s', async (setup) => {
    const run = await notebook(setup);
    expect(await run('await rdd.map(f).collect()')).toEqual([1, 1, 2, 3, 5, 8, 13, 21]);
  });

  test('is an error in foreach even if it looks like a memo table', async () => {
    const run = await notebook('const first = {}');
    await expect(run('await rdd.foreach(x => first[x] ??= x)')).rejects.toThrow(/changed "first\[1\]"/);
  });

  test('each task starts from the captured state, whatever its executor ran before', async () => {
    const run = await notebook(
      'const memo = new Map(), re = /./g; const get = k => { if (!memo.has(k)) memo.set(k, k); return memo.get(k) }',
    );
    const expected = NUMBERS.map((_, i) => [i % 2, i % 2]);
    expect(await run('await rdd.map(x => [get(x) && memo.size - 1, re.exec("abcdefgh").index]).collect()')).toEqual(
      expected,
    );
  });
});

describe('running the same code again', () => {
  async function skipsItsShuffle(fn: string) {
    const run = await notebook('');
    await run(`for (let i = 0; i < 2; i++) await rdd.map(${fn}).repartition(2).count()`);
    return (await spark.jobs()).at(-1).stages[0].status === 'skipped';
  }

  test.each(['x => Date.now()', 'x => +new Date', 'x => new Date().getDay()', 'x => crypto.randomUUID()'])(
    'reuses nothing that %s made',
    async (fn) => expect(await skipsItsShuffle(fn)).toBe(false),
  );

  test('reuses what a function made of given dates', async () => {
    expect(await skipsItsShuffle('x => new Date(x)')).toBe(true);
  });
});

test('functions of DataFrames and graphs take helpers, classes and shared variables too', async () => {
  const run = cellRunner({ spark, sc, F, Graph });
  await run(`class Box { constructor(n) { this.n = n } twice() { return 2 * this.n } }
    const extra = sc.broadcast(new Map([[1, 10]])), calls = sc.accumulator(0)
    const cost = n => new Box(n).twice() + (extra.value.get(n) ?? 0)`);
  const costs = "spark.range(3).select(F.udf(n => (calls.add(1), cost(n)))('id').as('cost'))";
  expect(await run(`[(await ${costs}.collect()).map(row => row.cost), calls.value]`)).toEqual([[0, 12, 4], 3]);
  expect(await run('await spark.range(3).filter(row => cost(row.id) > 5).collect()')).toEqual([{ id: 1 }]);
  const distances = await run(`calls.reset()
    const reached = await Graph.fromEdges(spark.createDataFrame([{ src: 1, dst: 2 }, { src: 2, dst: 3 }]))
      .mapVertices(v => ({ far: v.id === 1 ? 0 : Infinity }))
      .pregel({
        initialMessage: Infinity,
        vertexProgram: (v, far) => ({ far: Math.min(v.far, far) }),
        sendMessage: e => { const far = e.src.far + cost(e.src.id); if (far < e.dst.far) { calls.add(1); e.sendToDst(far) } },
        mergeMessages: Math.min,
      }).vertices.collect();
    [reached.map(v => v.far), calls.value]`);
  expect(distances).toEqual([[0, 12, 16], 2]);
});

describe('instances of classes', () => {
  const CLASSES = `let scale = 10
    class Shape { static unit = 'cm'; label() { return this.size + this.constructor.unit } }
    class Square extends Shape { #side; constructor(side) { super(); this.#side = side } get size() { return this.#side * scale } }
    class Stack extends Array { top() { return this.at(-1) } }
    class Late extends Error { name = 'Late'; hours() { return 2 } }
    const squares = rdd.map(x => new Square(x)).repartition(3).cache()`;
  const LABELS = NUMBERS.map((x) => `${x * 10}cm`);

  test('keep their methods in a stage that never mentions the class', async () => {
    const run = await notebook(CLASSES);
    expect(await run('(await squares.map(s => [s]).repartition(2).map(([s]) => s.label()).collect()).sort()')).toEqual(
      LABELS,
    );
  });

  test("come back as the notebook's own class", async () => {
    const run = await notebook(CLASSES);
    expect(
      await run('(await squares.collect()).filter(s => s.constructor === Square).map(s => s.label()).sort()'),
    ).toEqual(LABELS);
  });

  test('are recognised by a later function, even one that captured other values', async () => {
    const run = await notebook(CLASSES);
    expect(await run('new Set(await squares.map(s => s.constructor === Square).collect())')).toEqual(new Set([true]));
    const checks =
      's => [s instanceof Square, s instanceof Shape, s instanceof Stack, new Shape() instanceof Square].join()';
    expect(await run(`scale = 2; new Set(await squares.map(${checks}).collect())`)).toEqual(
      new Set(['true,true,false,false']),
    );
  });

  test('may start in the notebook, and may extend built-in classes', async () => {
    const run = await notebook(CLASSES);
    const source = `const [s, e] = await sc.parallelize([Stack.of(1, 2), new Late('very')]).map(x => x).collect();
      [s instanceof Stack, s.top(), Array.isArray(s), e instanceof Late, e.hours(), String(e)]`;
    expect(await run(source)).toEqual([true, 2, true, true, 2, 'Late: very']);
  });
});

test('each example in the manual gives the result that it states', async () => {
  const page = readFileSync(new URL('../../../../docs/closures.md', import.meta.url), 'utf8');
  const examples = [...page.matchAll(/```ts\n([^`]*); \/\/ (.*)\n```/g)];
  expect(examples).toHaveLength(page.split('```ts').length - 1);
  const run = cellRunner({ sc });
  for (const [, source, result] of examples) expect(await run(source)).toEqual(await run(result));
});

describe('fingerprints', () => {
  async function fingerprints(setup: string, ...seeds: number[]) {
    const fn = (await cellRunner()(setup)) as () => unknown;
    return seeds.map((seed) => captureClosure(fn, seed).$fingerprint);
  }

  test('depend on the source, the captures and the line, and on nothing else', async () => {
    const sources = [
      'const k = 1; x => x + k',
      'const k = 2; x => x + k',
      'const k = 1; x => k + x',
      'const k = 1;\nx => x + k',
    ];
    const all = await Promise.all(
      [...sources, 'const k = 1, other = 2; x => x + k'].map((source, seed) => fingerprints(source, seed)),
    );
    expect(new Set(all.flat()).size).toBe(sources.length);
    expect(all.at(-1)).toEqual(all[0]);
  });

  test.each([
    ['x => Math.floor(x)', 1],
    ['x => Math.random()', 2],
    ['const { random } = Math, helper = () => random(); x => helper()', 2],
  ])('take in the seed only for randomness: %s', async (source, distinct) => {
    expect(new Set(await fingerprints(source, 1, 2, 2)).size).toBe(distinct);
  });
});

test('Math.random repeats when a partition is computed again, and differs between partitions and calls', async () => {
  const run = await notebook(
    'class P { r = Math.random() }; const draw = () => rdd.map(() => new P().r), a = draw(), b = draw()',
  );
  const first = (await run('await a.collect()')) as number[];
  await spark.cluster.dropKeptResults();
  expect(await run('await a.map(x => x).collect()')).toEqual(first);
  expect(new Set([...first, ...((await run('await b.collect()')) as number[])]).size).toBe(16);
  expect(first.every((x) => x >= 0 && x < 1)).toBe(true);
});

describe('console.log in a task', () => {
  async function printedBy(source: string) {
    const run = await notebook('');
    printed.length = 0;
    await run(source).catch(() => session.print('failed'));
    return printed;
  }

  test('prints in partition order, on every run', async () => {
    const lines = NUMBERS.map(String);
    expect(await printedBy('for (const _ of [1, 2]) await rdd.foreach(console.log)')).toEqual([...lines, ...lines]);
  });

  test('prints what came before an error', async () => {
    const source = 'await sc.parallelize([1], 1).foreach(x => { console.error("at", { x }); x.a.b })';
    expect(await printedBy(source)).toEqual(['at { x: 1 }', 'failed']);
  });

  test('is bounded', async () => {
    const lines = await printedBy('await sc.parallelize([...Array(3000).keys()], 4).foreach(x => console.log(x))');
    expect(lines).toEqual(Array.from({ length: 1000 }, (_, i) => String(i)));
    expect(notices).toContain('Tasks printed 2,000 more lines, not shown.');
  });
});
