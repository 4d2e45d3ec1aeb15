import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Plugin } from 'vite';
import { cachedFile, hashOf } from './build-cache.ts';

const SUFFIX = '?wasm';
const COMMON_FOLDER = fileURLToPath(new URL('../src/engine/core/memory/assembly/', import.meta.url));

const COMPILER_FLAGS = [
  ['--optimizeLevel', '3', '--shrinkLevel', '0', '--noAssert'],
  // No relaxed SIMD: its results differ between processors.
  ['--enable', 'simd,threads'],
  ['--importMemory', '--sharedMemory', '--noExportMemory', '--initialMemory', '1', '--maximumMemory', '65536'],
  ['--runtime', 'stub', '--use', 'abort='],
].flat();

/**
 * Makes `import code from './assembly/kernels.ts?wasm'` give that AssemblyScript file, compiled, in base64. It may
 * import the other files of its folder, and those of `COMMON_FOLDER`. Inlining spares every host a way of fetching it.
 */
export function assemblyScript(): Plugin {
  return {
    name: 'assemblyscript',
    enforce: 'pre',
    async load(id) {
      if (!id.endsWith(SUFFIX)) return undefined;
      const entry = id.slice(0, -SUFFIX.length);
      const sources = [...(await filesIn(dirname(entry))), ...(await filesIn(COMMON_FOLDER))];
      for (const source of sources) this.addWatchFile(source);
      const binary = await compileOnce(entry, sources);
      return `export default '${binary.toString('base64')}';`;
    },
  };
}

async function filesIn(folder: string): Promise<string[]> {
  return (await readdir(folder)).sort().map((name) => join(folder, name));
}

async function compileOnce(entry: string, sources: string[]): Promise<Buffer> {
  const compilerManifest = createRequire(import.meta.url).resolve('assemblyscript/package.json');
  const texts = await Promise.all([compilerManifest, entry, ...sources].map((file) => readFile(file)));
  return cachedFile(`${hashOf([...COMPILER_FLAGS, ...texts])}.wasm`, () => compile(entry));
}

async function compile(entry: string): Promise<Uint8Array> {
  const asc = await import('assemblyscript/asc');
  const outputs = new Map<string, Uint8Array | string>();
  const diagnostics: unknown[] = [];
  const { error } = await asc.main([entry, '--outFile', 'binary', '--textFile', 'text', ...COMPILER_FLAGS], {
    stderr: { write: (chunk) => diagnostics.push(chunk) },
    readFile: (name, folder) => readSource(resolve(folder, name)),
    writeFile: (name, contents) => void outputs.set(name, contents),
  });
  if (error) throw new Error(`${entry} does not compile:\n${diagnostics.join('')}`);
  if (/^\s*\(data /m.test(outputs.get('text') as string)) {
    throw new Error(
      `${entry} has static data (a string, an array literal or a library's table), which would overwrite that of ` +
        'other modules in the shared memory. Have the caller pass the address of a slice instead.',
    );
  }
  return outputs.get('binary') as Uint8Array;
}

/** The formatter and the linter cannot parse a decorator on a function, so sources write `@inline` as a comment. */
async function readSource(path: string): Promise<string | null> {
  return existsSync(path) ? (await readFile(path, 'utf8')).replaceAll(/^\/\/ @inline$/gm, '@inline') : null;
}
