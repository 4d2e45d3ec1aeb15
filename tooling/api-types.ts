import { execFile } from 'node:child_process';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Plugin } from 'vite';
import { functionDeclarations } from './function-table.ts';
import { virtualModule } from './virtual-module.ts';

const PLOT = 'node_modules/@observablehq/plot';

/** Makes `virtual:api-types` give the declarations of src/api and of Plot, by path, for the cells' editors. */
export function apiTypes(): Plugin {
  return virtualModule('api-types', apiDeclarations);
}

let declarations: Promise<Record<string, string>> | undefined;

export function apiDeclarations(): Promise<Record<string, string>> {
  return (declarations ??= emitDeclarations());
}

async function emitDeclarations(): Promise<Record<string, string>> {
  const folder = await mkdtemp(join(tmpdir(), 'kindling-types-'));
  try {
    const command = ['node_modules/typescript/bin/tsc', '--project', 'tooling/tsconfig.api.json', '--outDir', folder];
    await promisify(execFile)(process.execPath, command).catch((error: Error & { stdout?: string }) => {
      // The compiler prints its errors on standard output, which the error's own message leaves out.
      throw new Error(`The declarations of src/api could not be made:\n${error.stdout || error.message}`);
    });
    const files = [...(await declarationsIn(folder, 'src')), ...(await declarationsIn(`${PLOT}/src`, PLOT))];
    return {
      ...Object.fromEntries(files),
      'src/api/dataframe/functions/from-table.d.ts': await functionDeclarations(),
    };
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
