import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { build } from 'vite';
import { beforeAll, expect, test } from 'vitest';
import { assemblyScript } from '../../tooling/assemblyscript.ts';

/** A call of `defineOperator` or `defineTask`, or of a wrapper such as `defineRdd`, at the top level of a module. */
const DEFINITION = /^(?:export )?const .*=\s+define[A-Z]\w*[<(]/m;

let loaded: string[];

beforeAll(async () => {
  const input = ['browser', 'node'].flatMap((host) =>
    ['driver', 'executor'].map((role) => `src/workers/${host}/${role}.ts`),
  );
  const listModules = {
    name: 'list-modules',
    buildEnd() {
      loaded = [...this.getModuleIds()].map((id) => relative('.', id));
    },
  };
  await build({
    configFile: false,
    logLevel: 'error',
    plugins: [assemblyScript(), listModules],
    build: { ssr: true, write: false, rolldownOptions: { input, external: /^virtual:/ } },
  });
});

test('drivers and executors load every module that defines an operator or a task', () => {
  const defining = readdirSync('src', { recursive: true })
    .map((path) => join('src', path))
    .filter((path) => path.endsWith('.ts') && DEFINITION.test(readFileSync(path, 'utf8')));

  expect(defining).toContain(join('src/algorithms/graph/page-rank.ts'));
  expect(defining.filter((path) => !loaded.includes(path))).toEqual([]);
});

test('they load none of the API', () => {
  expect(loaded.filter((path) => path.startsWith(join('src/api')))).toEqual([]);
});
