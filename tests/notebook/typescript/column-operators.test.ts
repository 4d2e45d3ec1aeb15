import { describe, expect, test } from 'vitest';
import * as F from '../../../src/api/dataframe/functions/basics.ts';
import { toErrorData } from '../../../src/engine/core/common/errors.ts';
import { originOf } from '../../../src/engine/data/closures/origin.ts';
import { cellRunner } from '../../support/cells.ts';

const SETUP = `let a = F.col('x').gt(3), b = F.col('x').lt(10), named = F.col('x'), none, one = 1
  const options = { where: a, column: named }`;

async function run(source: string): Promise<unknown> {
  const runCell = cellRunner({ F });
  await runCell(SETUP);
  return runCell(source);
}

describe('an operator that would take a column for a value is refused, with its line', () => {
  test.each([
    ["F.col('x').gt(3) && F.col('x').lt(10)", '&&', 'a.and(b)'],
    ['a && b', '&&', 'a.and(b)'],
    ['true && a && b', '&&', 'a.and(b)'],
    ['String(named && b)', '&&', 'a.and(b)'],
    ['[a, b].reduce((all, next) => all && next)', '&&', 'a.and(b)'],
    ['a || b', '||', 'a.or(b)'],
    ["F.col('active') || b", '||', 'a.or(b)'],
    ['options.where || b', '||', 'a ?? b'],
    ['named || b', '||', 'a.or(b)'],
    ['(one && named) || b', '||', 'a.or(b)'],
    ['named || F.lit(0)', '||', 'F.coalesce'],
    ["F.col('x') ?? 0", '??', 'F.coalesce'],
    ['a && a.or(b)', '&&', 'a.and(b)'],
    ['!a', '!', 'a.not()'],
    ['!named', '!', 'a.not()'],
    ['!a || a.and(b)', '!', 'a.not()'],
    ['named ? named : F.lit(0)', '?:', 'F.when'],
    ['if (named) one++', 'if', 'a != null'],
    ['if (none || (one && named)) one++', 'if', 'a != null'],
    ['a &&= a.or(b)', '&&=', 'a = a.and(b)'],
    ['named ||= b', '||=', 'a = a.or(b)'],
    ['named === b', '===', 'equalTo'],
    ['named != b', '!=', 'notEqual'],
    ['switch (named) { case one: }', 'switch', 'F.when'],
    ["!F.col('active')", '!', 'a.not()'],
    ['new (class { not(c) { return!c } })().not(a)', '!', 'a.not()'],
    ['(await a) ? 1 : 0', '?:', 'F.when'],
    ['a ? options.a : 0', '?:', 'F.when'],
    ['if (a) one++', 'if', 'df.filter(a)'],
    ['if (one && a) one++', 'if', 'df.filter(a)'],
    ['if (one, none ?? a) one++', 'if', 'df.filter(a)'],
    ['while (a) break', 'while', 'count()'],
    ['do one++; while (a)', 'while', 'count()'],
    ['for (; a; ) break', 'for', 'count()'],
    ['a &&= b', '&&=', 'a = a.and(b)'],
    ['options.where &&= b', '&&=', 'a = a.and(b)'],
    ['for (const next of [a, a]) none ||= next', '||=', 'a = a.or(b)'],
    ["options['where'] ||= b", '||=', 'a ??= b'],
    ["F.col('x') === 1", '===', 'equalTo'],
    ["'x' !== named", '!==', 'notEqual'],
    ['named === one', '===', 'equalTo'],
    ['named === Number(one === none)', '===', 'equalTo'],
    ['((c = named === one) => c)()', '===', 'equalTo'],
    ['new Date() !== named', '!==', 'notEqual'],
    ['named == 1', '==', 'equalTo'],
    ["F.col('x') == F.col('y')", '==', 'equalTo'],
    ["F.col('x') === null", '===', 'isNull'],
    ['switch (named) { case 1: }', 'switch', 'F.when'],
    ['switch (true) { case a: }', 'switch', 'F.when'],
  ])('%s', async (source, operator, advice) => {
    const error = toErrorData(await run(`one === /* \n */ none;\n${source}`).catch((thrown: unknown) => thrown));
    expect(error.message).toContain(`"${operator}" does not work on a column.`);
    expect(error.message).toContain(advice);
    expect(error.details.site).toEqual({ cell: 'c2', line: 3 });
  });
});

// Each is compared with what JavaScript gives for the same text, uncompiled.
test.each([
  "options.column ?? F.col('id')",
  '[a === undefined, a !== null, a == null, a === none, none != a, Object.is(a, options.where)]',
  'one && a',
  'none || a',
  '[a, b].reduce((all, next) => all?.and(next) ?? next, null)',
  '[a, b].reduce((all, next) => (all == null ? next : all.and(next)), null)',
  '[a, none, one > 1 && b].filter(Boolean)',
  '[(none ??= b), (options.column ??= b)]',
  '["1" == one, one != options, options == options, none == options.missing]',
  '[0 && one++, 1 || one++, one, (options[one++] ||= 5), (options[--one] &&= 6), one]',
  '(() => { return(one)/* === */===// !==\n(one) })()',
  '[one !== none === a instanceof Object, one === one !== none, (one, none) === none, NaN === NaN]',
  '[...(function* () { if (yield 1) yield 2; yield (yield 3) === none })()]',
  '[(none ||= () => 1).name, (options.f ||= class {}).name]',
  '((x = () => "=>") /* => */ =>\n({ x }))().x()',
  'new (class { #n = one || 2; m = this.#n === one; f() { return [(this.#n ||= 3), this.m] } })().f()',
])('%s means what it does in JavaScript', async (source) => {
  // oxlint-disable-next-line no-implied-eval
  const expected: unknown = new Function('F', `${SETUP}; return ${source}`)(F);
  expect(String(await run(source))).toBe(String(expected));
});

test('a function is shipped as it was written, and errors do not quote the guards', async () => {
  const source = '(x, y) => (x && !y ? x === y : (y ||= 1))';
  const origin = originOf((await run(source)) as object)!;
  expect('template' in origin && origin.template().source).toBe(source);
  await expect(run('(none || one)()')).rejects.toThrow(/^[^$]+ is not a function$/);
  await expect(run('(none === one).mop()')).rejects.toThrow(/^\(\.\.\.\)\.mop is not a function$/);
});
