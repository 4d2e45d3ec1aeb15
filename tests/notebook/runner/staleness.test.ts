import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checksIn, reportOf, verdictOn } from '../../../src/notebook/report/report.ts';
import { useNotebook } from '../../support/notebook.ts';
import { propertyRuns } from '../../support/property-runs.ts';

const notebook = useNotebook({ executors: 1 });
/** Only ever runs new cells, once each and from the top. */
const reference = useNotebook({ executors: 1 });
const { runner, result } = notebook;

const staleness = (cells: { id: string }[]) => cells.map(({ id }) => result(id).stale);

/** Resolves when the kernel has looked at the latest edit. */
async function editsRead() {
  while (notebook.cells().some(({ id }) => runner.isBelowUnreadEdit(id))) await new Promise(setImmediate);
}

const verdict = () => verdictOn(checksIn(reportOf('', notebook.cells(), runner)));

test('a check follows a sort, and a report counts it only while a run from the top would pass it', async () => {
  const cells = await notebook.run(
    'const scores = [20, 10, 30]',
    'scores.sort((a, b) => b - a)',
    "check.equal('best', scores[0], 30)",
  );
  expect(verdict()).toBe('1 of 1 check passed');
  const reverser = notebook.insert('scores.reverse()', 2);
  expect(verdict()).toBe('0 of 1 check passed');
  notebook.remove(reverser);
  expect(verdict()).toBe('1 of 1 check passed');
  notebook.edit(cells[1].id, 'scores.sort((a, b) => a - b)');
  await runner.runStale();
  expect(checksIn(reportOf('', notebook.cells(), runner))).toMatchObject([{ outcome: 'failed' }]);
  expect(staleness(cells)).toEqual([false, false, false]);
});

test.each([
  ['a setter', 'const log = []; const o = { set x(v) { log.push(v) } }', 'o.x = 1', 'log.length'],
  ['a bound function', 'const log = []; const put = log.push.bind(log)', 'put(1)', 'log.length'],
  ['a WeakMap', 'const key = {}; const w = new WeakMap([[key, 0]])', 'w.set(key, w.get(key) + 1)', 'w.get(key)'],
  ['a promise', 'const p = Promise.resolve([])', '(await p).push(1)', '(await p).length'],
  ['a regular expression', 'const r = /a/g', "r.test('aa')", 'r.lastIndex'],
  ['a subclass of Map', 'class M extends Map {}; const m = new M()', 'm.set(m.size, 0)', 'm.size'],
  ['a property of an array', 'const a = [5]', 'Object.assign(a, { n: (a.n ?? 0) + 1 })', 'a.n ?? 0'],
  ['a property of a function', 'const f = () => 0', 'f.n = (f.n ?? 0) + 1', 'f.n ?? 0'],
  [
    'a collected instance',
    'class P { n = 0 }; const [p] = await sc.parallelize([0]).map(() => new P()).collect()',
    'p.n++',
    'p.n',
  ],
  ['a broadcast', 'const b = sc.broadcast([])', 'b.value.push(1)', 'b.value.length'],
  [
    'an accumulator',
    'const seen = sc.accumulator(0); const rdd = sc.parallelize([1]).map(() => seen.add(1))',
    'await rdd.count()',
    'seen.value',
  ],
  ['a part of what is too large to watch', 'const big = [{ n: 0 }]; big.length = 6e6', 'big.at(0).n++', 'big[0].n'],
])('a change to %s is made once, and goes with its cell', async (_, ...sources) => {
  const [, changer, reader] = notebook.setCells(...sources);
  await runner.run(reader);
  expect(result(reader).text).toBe('1');
  await runner.run(changer);
  await runner.runStale();
  expect(result(reader)).toMatchObject({ text: '1', stale: false });
  notebook.remove(changer);
  await runner.runStale();
  expect(result(reader)).toMatchObject({ text: '0', stale: false });
});

test('what a stopped cell changed is made afresh', async () => {
  const [, changer] = notebook.setCells('const a = []', 'console.log(a.push(1)); await new Promise(() => {})');
  const ended = runner.run(changer);
  await expect.poll(() => result(changer).text).toBe('1');
  await Promise.all([runner.stop(), ended]);
  notebook.edit(changer, 'a.length');
  await runner.run(changer);
  expect(result(changer).text).toBe('0');
});

test('a report does not count a check of what a stopped cell left unfinished', async () => {
  const [, changer, dependent, other] = notebook.setCells(
    'const a = []',
    'console.log(a.push(1)); await new Promise(() => {}); a.push(2)',
    "check.equal('dependent', a.length, 1)",
    "check.equal('other', 1, 1)",
  );
  const ended = runner.run(changer);
  await expect.poll(() => result(changer).text).toBe('1');
  await Promise.all([runner.stop(), ended]);
  await runner.run(dependent, other);
  const outcomes = checksIn(reportOf('', notebook.cells(), runner)).map(({ outcome }) => outcome);
  expect(outcomes).toEqual(['out of date', 'passed']);
});

test('a run from the top runs each cell once, also when one replaces a file that another has read', async () => {
  notebook.addFile('once.csv', 'a\n1');
  const cells = await notebook.run(
    'const options = { top: 5 }',
    "await spark.read.csv('once.csv').limit(options.top).count()",
    "await spark.createDataFrame([{ a: 1 }, { a: 2 }]).write.csv('once.csv', { mode: 'overwrite' })",
    'options.top',
  );
  expect(cells.map(({ run }) => run! - cells[0].run!)).toEqual([0, 1, 2, 3]);
  expect(cells[1]).toMatchObject({ text: '1', stale: true });
});

const rows = (count: number) => `Array.from({ length: ${count} }, () => ({ a: 1 }))`;
const writer = (count: number) => `await spark.createDataFrame(${rows(count)}).write`;
const COLLECTION = "await spark.db.collection('kept')";

const STORES = [
  {
    kind: 'file',
    write: (count: number) => `${writer(count)}.csv('kept.csv', { mode: 'overwrite' })`,
    change: `${writer(3)}.csv('kept.csv', { mode: 'overwrite' })`,
    count: "await spark.read.csv('kept.csv').count()",
  },
  {
    kind: 'table',
    write: (count: number) => `${writer(count)}.saveAsTable('kept', { mode: 'overwrite' })`,
    change: `${writer(2)}.saveAsTable('kept', { mode: 'append' })`,
    count: "await spark.table('kept').count()",
  },
  {
    kind: 'collection',
    write: (count: number) => `${COLLECTION}.deleteMany({}); ${COLLECTION}.insertMany(${rows(count)})`,
    change: `${COLLECTION}.insertMany(${rows(2)})`,
    count: `${COLLECTION}.countDocuments()`,
  },
];

test.each(STORES)('a cell that reads a $kind follows the cells that write it', async ({ write, change, count }) => {
  const cells = await notebook.run(write(1), count, change, count);
  const [first, upper, changer, lower] = cells.map(({ id }) => id);
  const shown = () => [upper, lower].map((id) => (result(id).stale ? 'stale' : result(id).text));
  expect(shown()).toEqual(['1', '3']);
  expect(staleness(cells)).not.toContain(true);

  await runner.run(upper);
  expect(result(upper)).toMatchObject({ text: '3', stale: true });
  expect(result(first).run).toBe(cells[0].run);
  await runner.runStale();
  expect(result(upper)).toMatchObject({ text: '1', stale: false });

  await runner.runAll();
  await runner.run(changer);
  await runner.run(lower);
  await runner.runStale();
  expect(shown()).toEqual(['1', '3']);

  notebook.edit(first, write(4));
  expect(shown()[0]).toBe('stale');
  notebook.remove(changer);
  await runner.runStale();
  expect(shown()).toEqual(['4', '4']);
});

test('a cell that stored data is not run unasked to make its objects afresh', async () => {
  const collection = "await spark.db.collection('visits')";
  const cells = await notebook.run(`const seen = []; ${collection}.insertOne({})`, 'seen.push(1)');
  await runner.run(cells[1].id);
  expect(staleness(cells)).toEqual([true, true]);
  expect((await notebook.append(`${collection}.countDocuments()`)).text).toBe('1');
  await runner.runStale();
  expect(result(cells[1].id)).toMatchObject({ text: '1', stale: false });
});

test('a control whose cell changes an object leaves no cell stale', async () => {
  const cells = await notebook.run('const a = [0]', 'a.join()', 'a.push(input.slider({ min: 1, max: 9 }))', 'a.join()');
  const { key } = cells[2].outputs.find((output) => output.kind === 'input')!;
  await Promise.all([4, 5].map((value) => runner.choose(cells[2].id, key, value)));
  await runner.choose(cells[2].id, key, 6);
  expect([result(cells[1].id).text, result(cells[3].id).text]).toEqual(['0', '0,6']);
  expect(staleness(cells)).not.toContain(true);
});

test('cells that only read run no other cell and leave none stale', async () => {
  const reader =
    'await later(), [...each()], new Point().x + await df.filter(column).limit(options.top).count() + twice(rows.length) + format.format(numbers[0])';
  const cells = await notebook.run(
    `const df = spark.createDataFrame([{ a: 1 }]), column = F.col('a').gt(0), rows = await df.collect()
    const options = { top: 1 }, twice = (x) => 2 * x, format = new Intl.NumberFormat(), numbers = Array(1e6).fill(0)
    async function later() { return df.count() }
    function* each() { yield 1 }
    class Point { x = 0; async move() {} }`,
    reader,
    reader,
  );
  await runner.run(cells[1].id);
  notebook.edit(cells[1].id, `${reader} + 1`);
  await editsRead();
  await runner.runStale();
  for (const source of [
    'twice(await df.filter(column).count(), await later(), new Point())',
    'Plot.dot(rows, { x: (row) => row.a })',
  ]) {
    notebook.edit(cells[1].id, source);
    await editsRead();
    expect(staleness(cells)).toEqual([false, true, false]);
  }
  expect([result(cells[0].id).run, result(cells[2].id).run]).toEqual([cells[0].run, cells[2].run]);
});

/** Cells that make state, then cells that change or show it. A case draws on one or two families, so that they meet. */
const FAMILIES = [
  [
    ['const a = [2, 1, 3]; const alias = a', 'const box = { a }; const grow = () => a.push(a.length)'],
    ['a.sort()', 'alias.reverse()', 'box.a.fill(7, 2)', 'grow()', 'a.join()', 'box', 'box.a = [5]', 'const a = [9]'],
  ],
  [
    ['const m = new Map([[1, { n: 0 }]]); const s = new Set()', 'const inner = m.get(1)'],
    [
      'inner.n++',
      'm.set(m.size + 1, s); 0',
      's.add(s.size).size',
      'JSON.stringify(inner)',
      'm.get(1).n',
      'm.get(2)?.size',
    ],
  ],
  [
    ['const t = new Uint8Array(5); const d = new Date(0)', 'const part = t.subarray(1)'],
    [
      'part[0]++',
      't.join()',
      'd.setTime(+d + t[1] + 1)',
      '+d',
      'await 0; t[1] += 2',
      't[1] += 5; throw new Error("x")',
    ],
  ],
  [
    [
      'class C { static made = 0; #n = 0; up() { return ++this.#n + C.made } get n() { return this.#n } }',
      'const c = new C()',
    ],
    ['c.up()', 'c.n', 'C.made++', 'new C().up()', 'const c = new C()'],
  ],
  [
    ['const make = () => { let k = 0; return [() => ++k, () => k] }', 'const [up, peek] = make()'],
    ['up()', 'peek()', 'const up = make()[0]', 'if (peek() > 0) up()'],
  ],
  [
    ['const log = []; function* count() { for (let i = 0; ; i++) yield log.push(i) }', 'const it = count()'],
    ['it.next().value', 'log.length', 'log.pop()', 'const it = [1, 2, 3].values()'],
  ],
  [
    ['let n = 0; let list = []', 'const bump = () => ++n; const size = () => list.length + n'],
    ['bump()', 'n += 10', 'n', 'list = [n]; 0', 'list.push(n)', 'size()', 'if (n > 0) list.push(0)'],
  ],
  [
    ['globalThis.g = [0]', 'const tick = () => (globalThis.h = (globalThis.h ?? 0) + 1)'],
    ['g.push(1)', 'g.length', 'tick()', 'typeof h', 'globalThis.h', 'globalThis.g = []; 0', 'delete globalThis.h'],
  ],
];

const index = fc.nat(60);
const STEP = fc.record({
  kind: fc.constantFrom('edit', 'insert', 'move', 'remove', 'run', 'run', 'run', 'runStale'),
  cell: index,
  other: index,
});

/** An error's advice mentions the cells below, which are no input of the cell. */
const shown = (text: string) => text.replace(/(is not defined).*/s, '$1');

test('a cell that is not stale shows what a run from the top does', { timeout: 300_000 }, async () => {
  const family = fc.constantFrom(...FAMILIES);
  const cases = fc.tuple(
    fc.uniqueArray(family, { minLength: 1, maxLength: 2 }),
    fc.array(index, { minLength: 4, maxLength: 7, size: 'max' }),
    fc.boolean(),
    fc.array(STEP, { minLength: 8, maxLength: 12 }),
  );
  let compared = 0;
  const property = fc.asyncProperty(cases, async ([families, picks, startsRun, steps]) => {
    const uses = families.flatMap(([, some]) => some);
    const use = (pick: number) => uses[pick % uses.length];
    notebook.setCells(...families.flatMap(([makers]) => makers), ...picks.map(use));
    if (startsRun) await runner.runAll({ keepGoing: true });
    let expected: string[] | undefined;
    for (const { kind, cell, other } of steps) {
      const { length } = notebook.cells();
      if (length === 0) return;
      const { id } = notebook.cells()[length - 1 - (cell % length)];
      if (kind === 'edit') notebook.edit(id, use(other));
      if (kind === 'insert') notebook.insert(use(other), length - (cell % length));
      if (kind === 'move') notebook.move(id, other % length);
      if (kind === 'remove') notebook.remove(id);
      if (kind === 'run') await runner.run(id);
      if (kind === 'runStale') await runner.runStale({ keepGoing: true });
      if (!kind.startsWith('run')) expected = undefined;
      await editsRead();

      const sources = notebook.cells().map(({ source }) => source);
      expected ??= (await reference.run(...sources)).map(({ text }) => text);
      const states = notebook.cells().map((each) => result(each.id));
      for (const [i, { status, stale, text }] of states.entries()) {
        if (status === 'idle' || stale) continue;
        compared++;
        expect(shown(text), `cell ${i} of\n${sources.join('\n')}\n`).toBe(shown(expected[i]));
      }
      const hasFailure = states.some(({ status }) => status === 'failed');
      // Marking everything stale would satisfy the above, so what was asked for must also end up current.
      const asked = states.filter((state) => kind === 'runStale' || (kind === 'run' && state.id === id));
      const leftStale = hasFailure ? [] : asked.filter(({ stale }) => stale);
      expect(leftStale, sources.join('\n')).toEqual([]);
    }
  });
  await fc.assert(property, { ...propertyRuns(8), unbiased: true, endOnFailure: true });
  expect(compared).toBeGreaterThan(50);
});
