import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startCell, startCli } from '../support/cli.ts';
import { COMPARISONS, notebookOf, printedIn, readDump, RELEASES, unpackFolder } from '../support/releases.ts';

async function outputOf(started: ReturnType<typeof startCli>) {
  const { stdout, stderr, code } = await started.result();
  expect(code, stderr).toBe(0);
  return stdout;
}

describe.each(RELEASES)('what release %s stored on disk', (release) => {
  const { answers, files } = readDump(release, 'disk');

  function unpack(dataDir: string, lostNodes: string[] = []) {
    const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    unpackFolder(
      Object.fromEntries(Object.entries<string>(files).filter(([path]) => path.startsWith(`${dataDir}/`))),
      folder,
    );
    for (const node of lostNodes) rmSync(join(folder, dataDir, 'nodes', node), { recursive: true });
    return folder;
  }

  async function read(lostNodes: string[]) {
    const folder = unpack('nine-nodes', lostNodes);
    writeFileSync(join(folder, 'read.md'), notebookOf(release, 'read'));
    return printedIn(await outputOf(startCli(folder, ['run', 'read.md', '--data-dir', 'nine-nodes'])));
  }

  test('tables, models and collections open whole, and take changes', async () => {
    const printed = await read([]);
    for (const name of COMPARISONS) expect(printed[name].found, name).toEqual(printed[name].expected);
    expect(printed.answers).toEqual(answers);
  });

  test('tables and models are read from other replicas and from parity when two nodes are lost', async () => {
    const printed = await read(['node-2', 'node-7']);
    expect(printed.redundancy.found.damaged).toEqual(expect.arrayContaining(['encoded', 'svd']));
    expect(printed.tables.found).toEqual(printed.tables.expected);
    expect(printed.answers).toEqual(answers);
  });

  test('a table of two blocks in RS-3-2 is read without two of its five nodes', async () => {
    const source = `const [{ policy }] = await spark.storage.tables();
const rows = await spark.table('large').collect();
console.log(policy, rows.length, rows.every(({ x }, i) => x === (i % 3) + 0.5));`;
    const started = startCell(unpack('five-nodes', ['a', 'c']), source, '--data-dir', 'five-nodes');
    expect(await outputOf(started)).toBe('RS-3-2 1100000 true\n');
  });

  test('what was written under a sample is found under the same fraction', async () => {
    const source = `const found = [await spark.table('result').collect(), await spark.db.collection('result').findOne()];
console.log(JSON.stringify(found));`;
    const started = startCell(unpack('sampled'), source, '--data-dir', 'sampled', '--sample', '10%');
    expect(await outputOf(started)).toContain('[[{"n":1}],{"_id":1}]');
  });
});
