import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { PyodideAPI } from 'pyodide';
import { LIBRARY_FOLDER, packFiles } from '../../src/engine/python/library.ts';
import { cachedFile, hashOf } from '../build-cache.ts';
import { restoredInterpreter, SNAPSHOT_NAME } from './snapshot.ts';

const SOURCE_FOLDER = fileURLToPath(new URL('../../src/python/', import.meta.url));

const CACHE_TAG = 'cpython-314';

/** The header is that of PEP 552 for bytecode that is used without a look at its source. */
const COMPILE = `
import importlib.util, marshal, sys
from pyodide.ffi import to_js
assert sys.implementation.cache_tag == "${CACHE_TAG}", "CACHE_TAG must be " + sys.implementation.cache_tag
header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
lambda text, path: to_js(header + marshal.dumps(compile(text, path, "exec")))
`;

/** The text of each file of `src/python`, by its path there. */
function readSources(): [path: string, text: string][] {
  return readdirSync(SOURCE_FOLDER, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.py'))
    .map((path) => path.replaceAll(sep, '/'))
    .sort()
    .map((path) => [path, readFileSync(join(SOURCE_FOLDER, path), 'utf8')]);
}

export function libraryName(): string {
  return `library-${hashOf([SNAPSHOT_NAME, COMPILE, ...readSources().flat()])}.bin`;
}

/** `src/python` with its bytecode, compressed. Pyodide compiles it, so that a build needs no installed Python. */
export async function library(): Promise<Buffer> {
  let python: PyodideAPI | undefined;
  const files = new Map<string, Uint8Array>();
  for (const [path, text] of readSources()) {
    const bytecode = await cachedFile(`${hashOf([SNAPSHOT_NAME, COMPILE, path, text])}.pyc`, async () => {
      python ??= await restoredInterpreter();
      return python.runPython(COMPILE)(text, `${LIBRARY_FOLDER}/${path}`);
    });
    const { dir, name } = posix.parse(path);
    files.set(path, Buffer.from(text));
    files.set(posix.join(dir, '__pycache__', `${name}.${CACHE_TAG}.pyc`), bytecode);
  }
  return gzipSync(packFiles(files));
}
