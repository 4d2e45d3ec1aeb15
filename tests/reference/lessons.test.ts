import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readLessons } from '../../tooling/lessons.ts';
import { startCli } from '../support/cli.ts';
import { cellsIn, startNotebook } from '../support/notebook.ts';
import { watchUserData } from '../support/stored-names.ts';

const lessons = readLessons().flat();
const JOB = 'lessons/python/11-the-job.md';
const published = (address: string) => readFileSync(`public/${address}`, 'utf8');
const EXERCISES = 3;
const LASTING_STATE = `console.log(JSON.stringify([
  await spark.configure(), await spark.storage.tables(), await spark.db.listCollections().toArray(),
]))`;

/**
 * Gives a function that runs a lesson from the top, expects no error, no stale cell and nothing left changed, and gives
 * its outputs. The runs share a kernel, so that Python starts once.
 */
async function startCourse() {
  const notebook = startNotebook({ executors: 3 });
  onTestFinished(() => notebook.stop());
  const touched = await watchUserData(notebook);
  return async (markdown: string) => {
    const cells = cellsIn(markdown);
    const results = await notebook.run(LASTING_STATE, ...cells, LASTING_STATE);
    expect(results.filter(({ status, error }) => status !== 'done' || error).map(({ text }) => text)).toEqual([]);
    expect(cells.filter((_, i) => results[i + 1].stale)).toEqual([]);
    expect(results.at(-1).run! - results[0].run!).toBe(results.length - 1);
    expect(results.at(-1).text).toBe(results[0].text);
    expect(touched()).toEqual([]);
    return results.flatMap(({ outputs }) => outputs);
  };
}

test.each(lessons)(
  '$language, $title: every check fails with a hint, and passes with the solutions',
  async ({ solutionsText, studentText }) => {
    const run = await startCourse();
    const checksOf = async (markdown: string) => (await run(markdown)).filter(({ kind }) => kind === 'check');
    const failure = { passed: false, message: expect.stringContaining('Hint: ') };
    expect(studentText).not.toMatch(/SOLUTION|STARTER|\(solutions\)/);
    expect(await checksOf(studentText)).toMatchObject(Array(EXERCISES).fill(failure));
    const checks = await checksOf(solutionsText);
    expect(checks.map(({ passed, message }) => message ?? passed)).toEqual(Array(EXERCISES).fill(true));
  },
  240_000,
);

test("the job of lesson 11 in Python runs, with the settings that win the lesson's search", async () => {
  const run = await startCourse();
  const lesson = published('lessons/solutions/python/11-sample-tune-and-move-to-spark.md');
  const search = lesson.slice(0, lesson.indexOf('## What will the full run cost?'));
  const comparison =
    'check.equal("Winner", study.best.params, dict(film_damping=FILM_DAMPING, person_damping=PERSON_DAMPING))';
  const outputs = await run([search, published(JOB), '```python', comparison, '```'].join('\n'));
  expect(outputs.filter(({ kind }) => kind === 'check')).toMatchObject([{ passed: true }]);
});

test('every lesson in Python is offered, and the course links only to notebooks that exist', () => {
  const addresses = lessons.map(({ address }) => address);
  const inPython = readdirSync('public/lessons/solutions/python').map((name) => `lessons/python/${name}`);
  expect(addresses).toEqual(expect.arrayContaining(inPython));
  const others = [JOB, 'lessons/python/welcome.md'];
  const texts = [
    ...lessons.map(({ studentText }) => studentText),
    ...others.map(published),
    readFileSync('src/ui/workspace/welcome.md', 'utf8'),
  ];
  expect([...addresses, ...others]).toEqual(expect.arrayContaining(texts.join().match(/(?<=\(#open=)[^)]+/g)!));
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
