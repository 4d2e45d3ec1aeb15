import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseNotebook } from '../../src/notebook/format/parse.ts';
import { CellTypes } from '../../src/ui/editor/types/cell-types.ts';
import { apiDeclarations } from '../../tooling/api-types.ts';

const markdownIn = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.md'))
    .map((path) => `${folder}/${path}`);

let types;
beforeAll(async () => void (types = new CellTypes(await apiDeclarations())), 120_000);

function problemsIn(cells) {
  types.setCells(cells);
  return cells
    .filter(({ kind }) => kind === 'code')
    .flatMap(({ id, source }) =>
      types.problems(id).map(({ start, length, message }) => `${source.slice(start, start + length)}: ${message}`),
    );
}

const cellsOf = (sources) =>
  sources.map((source, i) => ({ id: `c${i}`, ...(typeof source === 'string' ? { kind: 'code', source } : source) }));

/** Asks at the `|` in the last cell. */
function ask(question, ...sources) {
  types.setCells(cellsOf(sources.with(-1, sources.at(-1).replace('|', ''))));
  return types[question](`c${sources.length - 1}`, sources.at(-1).indexOf('|'));
}

describe('types in cells', () => {
  test.each([
    [['const n = 1', "const n = 'one'", 'n.toUpperCase()']],
    [['let n = 1', 'n += 1', 'n.toFixed()']],
    [['interface P { x: number }\nclass Q { y = 1 }\nenum E { A }', 'const p: P = { x: new Q().y + E.A }']],
    [['const { a, b: [c, , ...d] } = { a: 1, b: [1, 2, 3] }\nfor (var i = 0; i < 2; i++);', 'a + c + d[0] + i']],
    [['{ a: 1, b: await spark.range(1).count() };']],
    [['const input = 5, name = 1, location = 2', 'input * name * location']],
    [['class Tally { constructor() { this.n = 0 } }\nconst seen = {}; seen.a = 1', 'new Tally().n + seen.a + seen[1]']],
    [['const rows = []; let best; function twice(x) { return 2 * x }', 'rows.push(1); best = twice(1)']],
    [[{ kind: 'sql', source: 'SELECT 1', name: 'one' }, 'await one.count()']],
    [['sc.parallelize([1]).map((n) => [n % 2, n]).groupByKey().mapValues((all) => all.length).sortByKey()']],
    [
      [
        "const pairs = [['a', 1]]",
        'sc.parallelize(pairs).reduceByKey((a, b) => a + b).map(([word, n]) => word.toUpperCase() + n * 2)',
      ],
    ],
    [
      [
        "sc.textFile('t').flatMap((line) => line.split(' ').map((word) => [word, 1])).reduceByKey((a, b) => Math.max(a, b))",
      ],
    ],
    [['const began = new Date()', '[new Date() - began, (1 > 0) * 2, Object.entries({}).sort((a, b) => b[1] - a[1])]']],
    [["const path = await spark.read.graph('g').path(1, 2)", 'path.map((id) => id + 1 + id.length)']],
    [
      [
        'const [row] = await spark.range(1).collect()',
        'Object.values(row).reduce((a, b) => a + b) / new Map().get(1).size',
      ],
    ],
    [
      [
        'await sc.parallelize([1]).aggregate({ n: 0, all: [] }, (t, x) => ({ n: t.n + 1, all: [...t.all, x] }), (a) => a)',
      ],
    ],
    [
      [
        'sc.parallelize([[1, [2, 3]]]).join(sc.parallelize([[1, 0.5]])).flatMap(([, [links, rank]]) => links.map((to) => [to, rank / links.length])).reduceByKey((a, b) => a + b)',
      ],
    ],
    [['try { structuredClone(performance.now()) } catch (error) { console.log(error.message) }']],
    [['await new Promise((resolve) => setTimeout(() => resolve(), 1))']],
  ])('%j has no mistake', (sources) => expect(problemsIn(cellsOf(sources))).toEqual([]));

  test.each([
    [["const n = 'one'", 'const n = 1', 'n.toUpperCase()'], /^toUpperCase: Property/],
    [['later', 'const later = 1'], /^later: Cannot find name/],
    [['const n = 1', 'n = 2'], /^n: Cannot assign to 'n' because it is a constant/],
    [['spark.range(1).count() * 2'], /left-hand side of an arithmetic/],
    [['let n = 1', "n = 'two'"], /not assignable to type 'number'/],
    [["spark.read.graph('g.csv').pageRank({ maxIters: 3 })"], /^maxIters: .*'maxIter'/],
    [[{ kind: 'sql', source: 'SELECT 1', name: 'one' }, 'one.cuont()'], /^cuont: .*Did you mean 'count'/],
    [['const rows = spark.range(3).collect()', 'rows.length'], /^length: .*Promise/],
    [['Plot.barX([], { tip: 7 })'], /^barX: No overload/],
    [[{ kind: 'python', source: 'least = 1' }, 'least + most'], /^most: Cannot find name/],
    [['const fine = 1; if (', 'fine.toFixed()'], /Expression expected/],
  ])('%j has one', (sources, problem) =>
    expect(problemsIn(cellsOf(sources))).toEqual([expect.stringMatching(problem)]),
  );

  test('names above are completed and explained, also in an unfinished statement', () => {
    const above = ['/** The flights. */\nconst routes = spark.read.graph("r.csv")', 'let hops = 2'];
    expect(ask('completions', ...above, 'display(routes.|').map(({ name }) => name)).toContain('pageRank');
    expect(ask('explainName', ...above, 'rou|tes')).toEqual({
      signature: 'const routes: Graph',
      documentation: 'The flights.',
      start: 0,
      length: 6,
    });
    expect(ask('explainName', ...above, 'ho|ps').signature).toBe('let hops: number');
    const { signatures, activeParameter } = ask('signatureHelp', ...above, 'routes.ego(1, |)');
    expect(signatures[0].label.slice(...signatures[0].parameters[activeParameter].label)).toMatch(/^options/);
  });

  test.each(['README.md', ...['docs', 'public', 'src'].flatMap(markdownIn)])(
    'the examples of %s have no mistake',
    (page) => expect(problemsIn(parseNotebook(readFileSync(page, 'utf8')))).toEqual([]),
  );

  const contract = '../shared/API.md';
  test.skipIf(!existsSync(contract))(`the examples of ${contract}, if it is there, have no mistake`, () => {
    const sketched = 'declare const table, rddOfObjects, edgesDf, verticesDf, id, hops, from, to, weight, seed, rmse';
    const frames = 'const df = spark.range(1), rdd = df.rdd';
    expect(problemsIn([...cellsOf([sketched, frames]), ...parseNotebook(readFileSync(contract, 'utf8'))])).toEqual([]);
  });
});
