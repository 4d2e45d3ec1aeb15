import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Plugin } from 'vite';

const MODULE = 'virtual:api-types';
const PLOT = 'node_modules/@observablehq/plot';

/** Makes `virtual:api-types` give the declarations of src/api and of Plot, by path, for the cells' editors. */
export function apiTypes(): Plugin {
  return {
    name: 'api-types',
    resolveId: (id) => (id === MODULE ? `\0${MODULE}` : undefined),
    async load(id) {
      if (id !== `\0${MODULE}`) return undefined;
      return `export default ${JSON.stringify(await apiDeclarations())};`;
    },
  };
}

export async function apiDeclarations(): Promise<Record<string, string>> {
  const folder = await mkdtemp(join(tmpdir(), 'kindling-types-'));
  try {
    const command = ['node_modules/typescript/bin/tsc', '--project', 'tooling/tsconfig.api.json', '--outDir', folder];
    await promisify(execFile)(process.execPath, command);
    const files = [...(await declarationsIn(folder, 'src')), ...(await declarationsIn(`${PLOT}/src`, PLOT))];
    return Object.fromEntries(files);
  } finally {
    await rm(folder, { recursive: true });
  }
}

async function declarationsIn(folder: string, prefix: string): Promise<[string, string][]> {
  const paths = (await readdir(folder, { recursive: true })).filter((path) => path.endsWith('.d.ts')).sort();
  return Promise.all(
    paths.map(async (path) => [`${prefix}/${path.replaceAll('\\', '/')}`, await readFile(join(folder, path), 'utf8')]),
  );
}
