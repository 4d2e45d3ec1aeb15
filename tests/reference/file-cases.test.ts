// Small files made after public bug reports of other tools. Each has a notebook whose checks give the right result.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startCli } from '../support/cli.ts';
import { sharedFile } from '../support/shared-data.ts';

test.each([
  'adjacency-matrix',
  'decimal-last-digit',
  'decimal38-as-text',
  'edge-columns-guessed',
  'float-ids',
  'gml-entities',
  'graph-tool-hex-floats',
  'header-of-numbers',
  'networkx-edgelist-weights',
  'parquet-time',
  'parts-null-column',
  'tsv-stray-quote',
  'two-digit-years',
  'uint64-ids',
  'xml-declared-encoding',
])('%s', async (name) => {
  const folder = mkdtempSync(join(tmpdir(), 'kindling-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(sharedFile(`cases/${name}`), folder, { recursive: true });
  const { stdout, stderr, code } = await startCli(folder, ['run', 'case.md', '--executors', '1']).result();
  expect(code, stdout + stderr).toBe(0);
});
