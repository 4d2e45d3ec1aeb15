import { execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { serveApp } from '../../../src/cli/commands/serve.ts';
import { LOCK_FILE } from '../../../src/engine/python/folders.ts';
import { WORKERS_FOLDER } from '../../support/spark.ts';
import { fileOf, serveWheels } from '../../support/wheels.ts';

// A copy of the build, whose lock file lists the test's own wheels. Its path is one that a URL must escape.
const site = await serveWheels();
const root = mkdtempSync(join(tmpdir(), 'kindling (100%) #é '));
const kept = join(root, 'kept');
cpSync(WORKERS_FOLDER, join(root, 'node'), { recursive: true });
writeFileSync(join(root, 'package.json'), '{ "type": "module" }');
writeFileSync(join(root, 'node', LOCK_FILE), JSON.stringify(site.lock));
afterAll(() => {
  site.close();
  rmSync(root, { recursive: true });
});

function kindling(...args: string[]) {
  const options = { cwd: root, env: { ...process.env, KINDLING_PACKAGES: kept } };
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(process.execPath, ['node/cli.js', ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}

test('a run uses the wheels beside the app, and downloads others only when told to', async () => {
  expect(await kindling('packages', 'abacus,beads', '--to', 'app/python-packages')).toMatchObject({ code: 0 });
  const hosted = readdirSync(join(root, 'app/python-packages'));
  expect(hosted.sort()).toEqual(['abacus', 'libanswer', 'small-beads'].map(fileOf));

  writeFileSync(join(root, 'job.py'), 'import abacus\nprint(abacus.ANSWER)\nimport remote\nprint(remote.NAME)\n');
  const refused = await kindling('run', 'job.py', '--executors', '1');
  expect(refused).toMatchObject({ code: 1, stdout: '42\n', stderr: expect.stringContaining('--download-packages') });
  const allowed = await kindling('run', 'job.py', '--executors', '1', '--download-packages');
  expect(allowed).toMatchObject({ code: 0, stdout: '42\nremote\n' });
  expect(site.requests.sort()).toEqual([...hosted, fileOf('remote')].sort());
});

test('a name that is no package is refused', async () => {
  const { code, stderr } = await kindling('packages', 'constructor');
  expect([code, stderr]).toEqual([1, expect.stringContaining('"constructor" is not among the packages')]);
});

test('the local server offers the kept wheels, and nothing else of their folder', async () => {
  for (const folder of [kept, join(root, 'page')]) mkdirSync(folder, { recursive: true });
  for (const path of ['page/index.html', 'kept/a-1.whl', 'kept/notes.txt', 'above.whl'])
    writeFileSync(join(root, path), path);
  vi.stubEnv('KINDLING_PACKAGES', kept);
  const server = await serveApp(join(root, 'page'), 0).finally(() => vi.unstubAllEnvs());
  onTestFinished(() => server.close().closeAllConnections());
  const get = async (name: string) =>
    (await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}/python-packages/${name}`)).text();
  expect(await get('a-1.whl')).toBe('kept/a-1.whl');
  for (const name of ['notes.txt', 'notes.txt?.whl', '..%2Fabove.whl', '..%5Cabove.whl'])
    expect(await get(name)).toBe('Not found.\n');
});
