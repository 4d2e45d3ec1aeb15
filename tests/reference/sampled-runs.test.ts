// kindling run under --sample: runs that start again, and the records of what they store.
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import { startCli } from '../support/cli.ts';

let folder: string;

function addData(to: string): void {
  mkdirSync(to, { recursive: true });
  const ring = Array.from({ length: 1000 }, (_, i) => `${i % 3},v${i},v${(i + 1) % 1000}`);
  writeFileSync(join(to, 'ring.csv'), ['km,a,b', ...ring].join('\n'));
  writeFileSync(join(to, 'few.csv'), ['km,a,b', ...ring.slice(0, 50)].join('\n'));
}

beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  addData(folder);
  return () => rmSync(folder, { recursive: true });
});

function run(cells: string[], flags: string[] = [], where = folder) {
  writeFileSync(join(where, 'book.md'), cells.map((cell) => `\`\`\`ts\n${cell}\n\`\`\`\n`).join('\n'));
  return startCli(where, ['run', 'book.md', '--executors', '1', '--sample', '0.1', ...flags]).result();
}

const copy = (from: string) =>
  `spark.read.csv('ring.csv'); await spark.read.csv('${from}').write.csv('copy.csv', { mode: 'overwrite' })`;
const COUNT_COPY = `spark.read.csv('ring.csv'); await spark.read.csv('./copy.csv').count()`;

test('only the last pass is printed, counted and stored', async () => {
  const { stdout, stderr, code } = await run([
    `const ring = spark.read.csv('ring.csv'), rows = await ring.count()
     await ring.write.saveAsTable('ring', { mode: 'append' })
     await spark.db.collection('runs').insertOne({ rows })
     console.log('rows', rows)
     check.equal('fewer rows', rows < 1000, true)`,
    `const g = Graph.fromEdges(ring.selectExpr('a AS src', 'b AS dst'))`,
    `console.log('found', await g.numEdges(), await spark.table('ring').count(), await spark.db.collection('runs').countDocuments())`,
  ]);
  const printed = stdout.split('\n').filter((line) => /^(rows|found)/.test(line));
  expect(printed.join(' ')).toMatch(/^rows (\d+) found \1 \1 1$/);
  expect(stderr.match(/^\[\d.3\] \w+/gm)).toEqual(['[1/3] done', '[2/3] done', '[3/3] done']);
  expect(stderr).toContain('3 cells ran, 1 of 1 check passed.');
  expect(code).toBe(0);
});

test('a cell that the last pass does not reach has no result in the report', async () => {
  const { stdout, stderr, code } = await run(
    [
      `const rows = await spark.read.csv('few.csv').count(); if (rows === 50) throw new Error('All of them')`,
      `console.log('first' + ' pass')`,
      `await spark.read.csv(['ring', 'csv'].join('.')).count()`,
    ],
    ['--html', 'report.html'],
  );
  expect(stdout + readFileSync(join(folder, 'report.html'), 'utf8')).not.toContain('first pass');
  expect(stderr).toContain('1 cell ran, 1 failed, 2 did not run.');
  expect(code).toBe(1);
});

test('writing and reading a file asks nothing of the MongoDB server', async () => {
  let connections = 0;
  const server = createServer((socket) => (connections++, socket.destroy())).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const flags = ['--mongo-url', `mongodb://127.0.0.1:${(server.address() as AddressInfo).port}`];
  await run([copy('few.csv')], flags);
  expect(await run([COUNT_COPY], flags)).toMatchObject({ stdout: '50\n', code: 0 });
  expect(connections).toBe(0);
});

test('a data folder is not made to read, nor needed to write a file', async () => {
  expect(await run([copy('ring.csv')], ['--data-dir', 'few.csv/data'])).toMatchObject({ code: 0 });
  expect((await run([COUNT_COPY])).stdout).toContain('From a 10% sample');
  expect(existsSync(join(folder, 'kindling-data'))).toBe(false);
});

test('a record does not hold for a file that has taken the place of its own', async () => {
  await run([copy('few.csv'), `await spark.read.csv('ring.csv').write.csv('other.csv')`]);
  renameSync(join(folder, 'other.sample-10pct.csv'), join(folder, 'copy.sample-10pct.csv'));
  expect((await run([COUNT_COPY])).stdout).toContain('From a 10% sample');
});

test('notebooks in two folders keep their records apart in one data folder', async () => {
  const [other, flags] = [join(folder, 'other'), ['--data-dir', join(folder, 'shared')]];
  addData(other);
  await Promise.all([run([copy('ring.csv')], flags), run([copy('few.csv')], flags, other)]);
  const [first, second] = await Promise.all([run([COUNT_COPY], flags), run([COUNT_COPY], flags, other)]);
  expect(first.stdout).toContain('From a 10% sample of ring.csv');
  expect(second.stdout).toBe('50\n');
});
