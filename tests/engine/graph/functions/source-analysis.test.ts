import { expect, test } from 'vitest';
import { findReads, type Reads } from '../../../../src/engine/graph/functions/source-analysis.ts';

function paths(reads: Reads, prefix = 'e'): string[] {
  return reads === 'all' ? [prefix] : [...reads].flatMap(([name, inner]) => paths(inner, `${prefix}.${name}`));
}

test.each([
  ['e => e.send(e.src.a + e["dst"]?.b)', 'e.dst.b e.send e.src.a'],
  ['({ src: { a }, dst }) => a + dst.b', 'e.dst.b e.src.a'],
  ['function (edge) { const { src } = edge, d = edge.dst; return src.a + d.b }', 'e.dst.b e.src.a'],
  ['send(e) { function f() { return s.a } const s = e.src; return f() }', 'e.src.a'],
  ['e => ({ e: other.e, text: "e.src" /* e.dst */ })', ''],
  ['(e, m = e.src.a) => m', 'e.src.a'],
  ['e => e.src[key] + e.dst.b', 'e.dst.b e.src'],
  ['e => ({ ...e.src })', 'e.src'],
  ['({ src: { a, ...rest } }) => a', 'e.src'],
  ['e => { let v = e.src; if (flag) v = e.dst; return v.a }', 'e.dst e.src'],
  ['e => { { const v = e.src } { const v = e.dst; return v.a } }', 'e.dst e.src'],
  ['e => helper(e)', 'e'],
  ['e => ({ e })', 'e'],
  ['(...all) => all[0].src.a', 'e'],
  ['function () { return arguments[0].src.a }', 'e'],
  ['e => eval("e.src.a")', 'e'],
  ['Math.min', 'e'],
  ['function () { [native code] }', 'e'],
])('%s reads %s', async (source, expected) => {
  expect(
    paths(await findReads(source))
      .sort()
      .join(' '),
  ).toBe(expected);
});
