import { describe, expect, test } from 'vitest';
import { CancelledError, toErrorData } from '../../../src/engine/core/common/errors.ts';
import { analyzeCell } from '../../../src/notebook/typescript/compile.ts';
import { cellRunner } from '../../support/cells.ts';

async function lastOf(cells: string[]) {
  const run = cellRunner();
  let result;
  for (const cell of cells) result = await run(cell);
  return result;
}

describe('names', () => {
  test.each([
    ['const a = b, { c, d: [e = f], ...g } = h', 'a c e g', 'b f h', ''],
    ['if (a) { var b = 1; let c = 2; function d() {} }', 'b', 'a', ''],
    ['function f(a, b = c) { var c; return arguments[0] + a + d }', 'f', 'c d', ''],
    ['class A extends B { m() { return A + c } }; enum E { X }', 'A E', 'B c', ''],
    ['a++; [b] = c; for (d of e); f.g = 1; () => (h ??= 1)', '', 'a b c d e f h', 'a b d h'],
    ['type T = U; interface I {}; const a: V = b as W', 'a', 'b', ''],
    ['try {} catch (e) { e }; (function g() { g })', '', '', ''],
  ])('%s', (source, ...expected) => {
    const { defines, reads, assigns } = analyzeCell({ id: 'c', source });
    expect([defines, reads, assigns].map((names) => names.toSorted().join(' '))).toEqual(expected);
  });
});

describe('evaluation', () => {
  test.each<[string, string[], unknown]>([
    ['the last expression is awaited', ['const a = await Promise.resolve(2)\nPromise.resolve(a * 2) // four'], 4],
    ['a declaration shows nothing', ['1; const a = 1'], undefined],
    ['an empty cell', [''], undefined],
    ['a string alone', ['"text"'], 'text'],
    ['an object alone', ['const b = 2', '// note\n{ a: 1, b };'], { a: 1, b: 2 }],
    ['a block first', ['{ const a = 1 }\n2'], 2],
    ['bindings are live', ['let x = 1; const get = () => x', 'x++; x += 2', '[get(), x]'], [4, 4]],
    ['changes by earlier functions show', ['var n = 0; function bump() { n++ }', 'bump(); bump(); n'], 2],
    ['a name defined again', ['const a = 1, f = () => a', 'const a = 2', '[a, f()]'], [2, 1]],
    [
      'destructuring assignment',
      ['let a, b, c', '({ a, b = 2 } = { a: 1 }); [c] = [3]', '({ a, b, c })'],
      { a: 1, b: 2, c: 3 },
    ],
    ['enums and classes', ['enum E { A, B }\nclass P { constructor(public e: E) {} }', 'new P(E.B).e'], 1],
    [
      'a call has no this',
      ['function f() { return this }', 'const a = 1\nf()\n;[f(), f``, f?.()]'],
      [undefined, undefined, undefined],
    ],
    [
      'no semicolons',
      ['const f = () => {}\n[1].length\nlet n = 0\nif (f) while (n < 2) n++\nelse n = 9\ndo n++\nwhile (n < 4)\nn'],
      4,
    ],
    ['labels', ['let n = 0; a: for (;;) for (;;) { if (++n < 3) continue a; break a }\nn'], 3],
    [
      'hoisting',
      [
        'const a = f(); function f() { return g(); function g() { return 1 } }\nswitch (a) { case 1: function h() {} }\na',
      ],
      1,
    ],
    [
      'function names',
      ['const f = () => {}, o = { g: function () {}, h() {} }, C = class {}; [f, o.g, o.h, C].map(x => x.name)'],
      ['f', 'g', 'h', 'C'],
    ],
    ['new on an expression', ['new function () { this.a = 1 }().a'], 1],
    [
      'an arrow that returns an object with methods',
      ['const f = n => ({ m() { return n && f(0) } }); f(1).m().m()'],
      0,
    ],
    [
      'a private field of a frozen object',
      ['class A { #n = 0; next() { return ++this.#n } }; Object.freeze(new A()).next()'],
      1,
    ],
    ['typeof an unknown name', ['typeof nothing'], 'undefined'],
    ['a namespace in a string', ['`\nnamespace A {}`.length'], 15],
    [
      'private members',
      [
        'class A { #x = 1; #y; static #n = 5; #m() { return this.#x++ } get #g() { return A.#n }\n' +
          'a() { return [this.#m(), this?.#x, this.#y, this.#g, #x in this, #x in {}] } }',
        'class B extends A { #x = () => 7; b() { return this.#x() } }; const b = new B(); [b.a(), b.b(), Reflect.ownKeys({ ...b })]',
      ],
      [[1, 2, undefined, 5, true, false], 7, []],
    ],
  ])('%s', async (_name, cells, expected) => {
    expect(await lastOf(cells)).toEqual(expected);
  });

  test('what a cell defined before it threw is kept', async () => {
    const run = cellRunner();
    await expect(run('const a = 1; throw new Error("no"); const b = 2')).rejects.toThrow('no');
    expect(await run('a')).toBe(1);
    await expect(run('b')).rejects.toThrow("'b' before initialization");
  });
});

describe('errors', () => {
  test.each([
    [['const a = 1', '\na = 2'], /constant/, { cell: 'c2', line: 2 }],
    [['interface I {\n}\nconst f = (a: I) => {\n  return a.b.c\n}', 'f({})'], /reading 'c'/, { cell: 'c1', line: 4 }],
    [['const o = {}', '\n\no.nope()'], /^o\.nope is not a function/, { cell: 'c2', line: 3 }],
    [['const o = {}', 'o()'], /^o is not a function/, { cell: 'c2', line: 1 }],
    [['undeclared = 1'], /undeclared is not defined/, { cell: 'c1', line: 1 }],
  ])('%j', async (cells, message, site) => {
    const error = toErrorData(await lastOf(cells).catch((thrown) => thrown));
    expect(error).toMatchObject({ message: expect.stringMatching(message), details: { site } });
  });

  test.each([
    ['const a = 1\nconst b = ;', /Unexpected token/, 2, 11],
    ['let a\nlet a', /already been declared/, 2, 5],
    ['\n  import x from "y"', /cannot import/, 2, 3],
    ['export const a = 1', /no "export"/, 1, 1],
    ['1\n  namespace A { export const b = 1 }', /namespace/, 2, 3],
  ])('%j is refused', (source, message, line, column) => {
    const details = { site: { cell: 'c', line }, column };
    expect(() => analyzeCell({ id: 'c', source })).toThrow(
      expect.objectContaining({ name: 'SyntaxError', message: expect.stringMatching(message), details }),
    );
  });
});

describe('stopping', () => {
  test.each([
    'while (true) n++',
    'for (;;) { try { for (;;) n++ } catch {} }',
    'try { do n++; while (true) } catch {}',
    'for (;;) { try { await null; n++ } finally { continue } }',
    'function* all() { for (;;) yield n++ }; [...all()]',
    'const fib = k => (n++, k < 2 ? k : fib(k - 1) + fib(k - 2)); fib(99)',
    'function f(k) { n++; return k && g(k - 1) + g(k - 1) } function g(k) { return f(k) } f(12)',
    'class A { f(k) { n++; return k && this.#g(k - 1) + this.#g(k - 1) } #g(k) { return this.f(k) } } new A().f(12)',
    'const o = { get x() { return ++n < 999 && this.x } }; o.x',
    'class A { constructor() { if (++n < 999) new this.constructor() } } new (class extends A {})()',
    'class A { next = ++n < 999 && new A() } new A()',
    'const o = { *walk() { if (++n < 999) yield* this.walk() } }; [...o.walk()]',
    'const o = { f: async () => ++n < 999 && o.f() }; await o.f()',
    'const o = [() => ++n < 999 && Promise.resolve().then(o[0])]; await o[0]()',
    'Array.from({ length: 999 }, () => n++)',
    '"a".repeat(999).replace(/a/g, function () { n++ })',
  ])('%s', async (source) => {
    let polls = 0;
    const run = cellRunner({}, () => () => {
      if (++polls > 100) throw new CancelledError();
    });
    await run('let n = 0');
    await expect(run(source)).rejects.toThrow(CancelledError);
    expect(await run('n')).toBeGreaterThan(20);
  });

  test.each(['for (;;) try { await sleep() } catch {}', 'await sleep()'])(
    '%s ends although the next run has begun',
    async (body) => {
      let current = { stopped: false };
      const run = cellRunner({}, () => {
        const mine = current;
        return () => {
          if (mine.stopped) throw new CancelledError();
        };
      });
      await run(`const sleep = () => new Promise((resolve) => setTimeout(resolve)); async function spin() { ${body} }`);
      const spinning = run('await spin()');
      current.stopped = true;
      current = { stopped: false };
      await expect(spinning).rejects.toThrow(CancelledError);
    },
  );
});

test('an error that a promise brings from outside the cell points at the await', async () => {
  const fetchLate = () => new Promise((_, reject) => setTimeout(() => reject(new Error('late'))));
  const thrown = await cellRunner({ fetchLate })('const reply = fetchLate()\nawait reply\n3').catch(toErrorData);
  expect(thrown).toMatchObject({ message: 'late', details: { site: { cell: 'c1', line: 2 } } });
});
