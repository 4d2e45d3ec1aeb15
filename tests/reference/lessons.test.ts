import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parseNotebook } from '../../src/notebook/format/parse.ts';
import { readLessons } from '../../tooling/lessons.ts';
import { startCli } from '../support/cli.ts';
import { startNotebook } from '../support/notebook.ts';
import { watchUserData } from '../support/stored-names.ts';

const lessons = readLessons();
const EXERCISES = 3;
const LASTING_STATE = `console.log(JSON.stringify([
  await spark.configure(), await spark.storage.tables(), await spark.db.listCollections().toArray(),
]))`;

/** Runs a lesson from the top, expects no error, no stale cell and nothing left changed, and gives its checks. */
async function checksOf(markdown: string) {
  const notebook = startNotebook({ executors: 3 });
  onTestFinished(() => notebook.stop());
  const touched = await watchUserData(notebook);
  const cells = parseNotebook(markdown)
    .filter(({ kind }) => kind !== 'markdown')
    .map(({ kind, source, name }) => (kind === 'sql' ? { sql: source, name } : source));
  const results = await notebook.run(LASTING_STATE, ...cells, LASTING_STATE);
  expect(results.filter(({ status, error }) => status !== 'done' || error).map(({ text }) => text)).toEqual([]);
  expect(cells.filter((_, i) => results[i + 1].stale)).toEqual([]);
  expect(results.at(-1).run! - results[0].run!).toBe(results.length - 1);
  expect(results.at(-1).text).toBe(results[0].text);
  expect(touched()).toEqual([]);
  return results.flatMap(({ outputs }) => outputs.filter(({ kind }) => kind === 'check'));
}

describe.each(lessons)('$title', ({ solutionsText, studentText }) => {
  test('passes every check with its solutions', async () => {
    const checks = await checksOf(solutionsText);
    expect(checks.map(({ passed, message }) => message ?? passed)).toEqual(Array(EXERCISES).fill(true));
  });

  test('fails every check without them, each with a hint', async () => {
    const checks = await checksOf(studentText);
    const failure = { passed: false, message: expect.stringContaining('Hint: ') };
    expect(checks).toMatchObject(Array(EXERCISES).fill(failure));
    expect(studentText).not.toMatch(/SOLUTION|STARTER|\(solutions\)/);
  });

  test('links only to lessons that exist', () => {
    const linked = studentText.match(/(?<=\(#open=)[^)]+/g) ?? [];
    expect(lessons.map(({ address }) => address)).toEqual(expect.arrayContaining(linked));
  });
});

test("a lecturer makes the students' copy, whose report shows what failed", async () => {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const kindling = (...args: string[]) => startCli(folder, args).result();
  const write = (name: string, ...lines: string[]) =>
    writeFileSync(join(folder, name), ['```ts', ...lines, '```'].join('\n'));
  const check = "await check.equal('the answer', () => answer, 42)";
  write('week.md', '// BEGIN SOLUTION', 'const answer = 6 * 7', '// END SOLUTION', check);
  write('open.md', '// BEGIN SOLUTION', 'const answer = 6 * 7', check);

  expect((await kindling('run', 'week.md')).code).toBe(0);
  expect((await kindling('blank', 'week.md', '--out', 'site/week.md')).code).toBe(0);
  expect((await kindling('run', 'site/week.md', '--html', 'hand-in.html')).code).toBe(1);
  expect(readFileSync(join(folder, 'site/week.md'), 'utf8')).not.toContain('6 * 7');
  expect(readFileSync(join(folder, 'hand-in.html'), 'utf8')).toMatch(/^0 of 1 check passed$/m);

  const refusal = (code: number, text: string) => ({ code, stderr: expect.stringContaining(text) });
  expect(await kindling('blank', 'week.md', '--out', './week.md')).toMatchObject(
    refusal(2, 'would replace the notebook'),
  );
  expect(await kindling('blank', 'open.md', '--out', 'x.md')).toMatchObject(refusal(1, 'open.md, line 2'));
  expect(await kindling('blank', 'site/week.md', '--out', 'x.md')).toMatchObject(refusal(1, 'no marked solution'));
  expect(existsSync(join(folder, 'x.md'))).toBe(false);
});
