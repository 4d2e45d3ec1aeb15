import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { afterAll, expect, test } from 'vitest';
import { startCli } from '../support/cli.ts';

const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
mkdirSync(join(folder, 'work'));
afterAll(() => rmSync(folder, { recursive: true }));

const start = (args: string[], nodeArgs: string[] = []) => startCli(folder, args, nodeArgs);

function startCells(cells: string[], flags: string[] = [], nodeArgs: string[] = []) {
  writeFileSync(
    join(folder, 'work/book.md'),
    `# Title\n${cells.map((cell) => `\n\`\`\`ts\n${cell}\n\`\`\`\n`).join('')}`,
  );
  return start(['run', 'work/book.md', '--executors', '1', ...flags], nodeArgs);
}

test.each(['client', 'cluster', 'local'])('prints lines and aligned tables in %s mode', async (mode) => {
  const cells = [
    'console.log("100%", " as is "); console.warn("aside"); (await spark.configure()).mode',
    'await spark.createDataFrame([{ name: "東京", n: 5 }, { name: "a\\nb", n: 1234 }]).collect()',
  ];
  const { stdout, stderr, code } = await startCells(cells, ['--mode', mode]).result();
  expect(stdout).toBe(`100%  as is \n${mode}\nname     n\n----  ----\n東京     5\na\\nb  1234\n(2 rows)\n`);
  expect(stderr).toMatch(/^aside\n\[1\/2\] done.*\n\[2\/2\] done/);
  expect(code).toBe(0);
});

test('names the failing cell and line, and stops there unless told to keep going', async () => {
  const cells = ['1', 'const a = 1\nthrow new RangeError("too far")', '3'];
  const stopped = await startCells(cells).result();
  expect(stopped).toMatchObject({ stdout: '1\n', code: 1 });
  expect(stopped.stderr).toContain(
    'Cell 2 failed at line 2 (work/book.md:9)\n  9 | throw new RangeError("too far")\nRangeError: too far\n',
  );
  expect(await startCells(cells, ['--keep-going']).result()).toMatchObject({ stdout: '1\n3\n', code: 1 });
});

test.each([['run'], ['export', '--out', 'job'], ['blank', '--out', 'copy.md']])(
  '%s fails on a file with nothing to run',
  async (command, ...flags) => {
    writeFileSync(join(folder, 'scala.md'), '```scala\nprintln(1)\n```\n');
    const { stderr, code } = await start([command, 'scala.md', ...flags]).result();
    expect(stderr).toContain('"scala.md" has nothing to run. It has 1 fence tagged "scala", at line 1.');
    expect(code).toBe(1);
  },
);

test('a failed check stops nothing, and exits 1', async () => {
  const { stdout, code } = await startCells([
    'check.equal("sum", 1 + 1, 3)',
    'check.close("pi", Math.PI, 3.14, 0.01)',
  ]).result();
  expect(stdout).toBe('✗ sum: Expected 3, but got 2.\n✓ pi\n');
  expect(code).toBe(1);
});

test('waits for a job whose await was forgotten', async () => {
  const cell = 'void spark.createDataFrame([{ a: 1 }]).count().then((n) => console.log(n, "row"))';
  expect(await startCells([cell]).result()).toMatchObject({ stdout: '1 row\n', code: 0 });
});

test('a slow reader of a pipe gets every line', async () => {
  const running = startCells(['for (let i = 0; i < 20_000; i++) console.log(String(i).padStart(99))']);
  await once(running.child.stdout, 'readable');
  await setTimeout(500);
  expect((await running.result()).stdout).toHaveLength(20_000 * 100);
});

test('ends quietly when the reader of its output has gone', async () => {
  const { child, exited } = startCells(['while (true) { console.log("y"); await new Promise((r) => setTimeout(r)) }']);
  await once(child.stdout, 'data');
  child.stdout.destroy();
  expect(await text(child.stderr)).not.toContain('EPIPE');
  expect((await exited)[0]).toBe(141);
});

test('Ctrl-C stops an endless loop cleanly', async () => {
  const running = startCells(['console.log("in"); while (true) {}', 'console.log("never")'], ['--keep-going']);
  await once(running.child.stdout, 'readable');
  running.child.kill('SIGINT');
  expect(await running.result()).toMatchObject({
    stdout: 'in\n',
    stderr: expect.stringContaining('[1/2] stopped'),
    code: 130,
  });
});

test('a kernel that runs out of memory is replaced', async () => {
  const cells = ['const kept = 7', 'const all = []; while (true) all.push(new Array(1000).fill(0.5))', 'kept'];
  const { stdout, stderr, code } = await startCells(cells, ['--keep-going'], ['--max-old-space-size=100']).result();
  expect(stderr).toContain('The kernel was restarted because it ran out of memory');
  expect({ stdout, code }).toEqual({ stdout: '7\n', code: 1 });
});

test.each([
  [['rnu'], 2, 'Did you mean "run"?'],
  [['run'], 2, 'needs NOTEBOOK'],
  [['run', 'a.md', '--executor', '2'], 2, 'Did you mean "--executors"?'],
  [['run', 'a.md', '--executors', 'two'], 2, 'a whole number from 1 to 64, but it is "two"'],
  [['run', 'a.md', '--mode', 'locl'], 2, 'Did you mean "local"?'],
  [['serve', '--port'], 2, 'write --port N'],
  [['run', 'a.md'], 1, '"a.md" cannot be read: there is no such file'],
])('kindling %j explains the mistake', async (args, code, message) => {
  expect(await start(args).result()).toEqual({ stdout: '', stderr: expect.stringContaining(message), code });
});

test('has help and a version', async () => {
  expect((await start(['run', '--help']).result()).stdout).toContain('--keep-going');
  expect((await start(['--version']).result()).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});
