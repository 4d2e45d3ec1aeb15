import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

// These install from the registry and build several times, which is why they are not among the unit tests.

const CHECKOUT = fileURLToPath(new URL('../../', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'kindling-install-'));
const repository = join(scratch, 'repository');
afterAll(() => rmSync(scratch, { recursive: true }));

/** As in a user's shell: without what `npm run` and vitest have added. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_package|npm_config_local_prefix|VITEST|NODE_ENV)/.test(name),
    ),
  ),
  PATH: process.env
    .PATH!.split(':')
    .filter((folder) => !folder.includes('node_modules'))
    .join(':'),
};

function run(cwd: string, command: string, ...args: string[]) {
  return execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

function newFolder(name: string) {
  mkdirSync(join(scratch, name));
  return join(scratch, name);
}

beforeAll(() => {
  const files = run(CHECKOUT, 'git', 'ls-files', '-z').split('\0');
  for (const file of files.filter((name) => name && existsSync(join(CHECKOUT, name)))) {
    cpSync(join(CHECKOUT, file), join(repository, file));
  }
  run(repository, 'git', 'init');
  run(repository, 'git', 'add', '.');
  run(repository, 'git', '-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '-m', 'Snapshot');
});

/** Starts a command that prints the app's URL, and gives what it serves. */
async function served(cwd: string, command: string, ...args: string[]) {
  const child = spawn(command, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
  const exited = once(child, 'exit');
  try {
    for await (const line of createInterface(child.stdout)) {
      const url = /http:\/\/127\.0\.0\.1:\d+\//.exec(line)?.[0];
      if (!url) continue;
      const [page, licenses] = [await fetch(url), await fetch(`${url}licenses.txt`)];
      const isolation = page.headers.get('cross-origin-embedder-policy');
      return { page: await page.text(), isolation, licenses: await licenses.text() };
    }
    throw new Error(`${command} ended without printing a URL.`);
  } finally {
    if (child.exitCode === null) process.kill(-child.pid!, 'SIGINT');
    await exited;
  }
}

const THE_APP = {
  page: expect.stringContaining('<title>Kindling'),
  isolation: 'require-corp',
  licenses: expect.stringMatching(/== acorn .*== monaco-editor .*== pyodide .*-- CPython --.*== react /s),
};

const ROUTES = readFileSync(join(CHECKOUT, 'public/samples/flights/routes.csv'), 'utf8').trimEnd().split('\n').slice(1);
const WORKING = { printed: `${ROUTES.length}\n[1, 2]\n`, app: THE_APP };

/** Runs a notebook that counts a sample's rows and has Python, and serves the app. */
async function tryOut(kindling: string, folder: string) {
  const python = '```python\nsc.range(2).map(lambda n: n + 1).collect()\n```\n';
  writeFileSync(
    join(folder, 'book.md'),
    "```ts\nawait spark.read.csv('samples/flights/routes.csv').count()\n```\n" + python,
  );
  return {
    printed: run(folder, kindling, 'run', 'book.md'),
    app: await served(folder, kindling, 'serve', '--port', '0'),
  };
}

describe('outside the checkout', { timeout: 600_000 }, () => {
  test('npm start alone serves the app from a fresh clone', async () => {
    run(scratch, 'git', 'clone', repository, 'started');
    expect(await served(join(scratch, 'started'), 'npm', 'start', '--', '--port', '0')).toEqual(THE_APP);
  });

  test('the packed archive installs, runs and serves', async () => {
    run(scratch, 'git', 'clone', repository, 'packed');
    const archive = run(join(scratch, 'packed'), 'npm', 'pack', '--silent').trim();
    const prefix = newFolder('from-archive');
    run(prefix, 'npm', 'install', '--global', '--prefix', prefix, join(scratch, 'packed', archive));
    rmSync(join(scratch, 'packed'), { recursive: true });
    expect(await tryOut(join(prefix, 'bin/kindling'), prefix)).toEqual(WORKING);
  });

  test('a git URL installs, runs and serves', async () => {
    const project = newFolder('from-git');
    writeFileSync(join(project, 'package.json'), '{}');
    run(project, 'npm', 'install', `git+${pathToFileURL(repository).href}`);
    expect(await tryOut(join(project, 'node_modules/.bin/kindling'), project)).toEqual(WORKING);
  });

  test('a git URL installs globally too', async () => {
    const prefix = newFolder('from-git-globally');
    run(prefix, 'npm', 'install', '--global', '--prefix', prefix, `git+${pathToFileURL(repository).href}`);
    expect(await tryOut(join(prefix, 'bin/kindling'), prefix)).toEqual(WORKING);
  });

  test('the path of a fresh clone installs, runs and serves', async () => {
    run(scratch, 'git', 'clone', repository, 'linked');
    const prefix = newFolder('from-path');
    run(prefix, 'npm', 'install', '--global', '--prefix', prefix, join(scratch, 'linked'));
    expect(await tryOut(join(prefix, 'bin/kindling'), prefix)).toEqual(WORKING);
  });
});
