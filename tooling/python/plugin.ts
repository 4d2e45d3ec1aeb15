import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import type { Plugin } from 'vite';
import { PYODIDE_FOLDER, PYTHON_FOLDER } from '../../src/engine/python/folders.ts';
import { virtualModule } from '../virtual-module.ts';
import { library, libraryName } from './library.ts';
import { INSTALLED_PYODIDE, snapshot, SNAPSHOT_NAME } from './snapshot.ts';

const PYODIDE_FILES = ['pyodide.mjs', 'pyodide.asm.mjs', 'pyodide.asm.wasm', 'pyodide-lock.json', 'python_stdlib.zip'];

const CONTENT_TYPES: Record<string, string> = { '.js': 'text/javascript', '.wasm': 'application/wasm' };

/** By their paths in `PYTHON_FOLDER`. Each path changes with the content, so that updates keep what is unchanged. */
function listFiles(): Map<string, () => Promise<Buffer>> {
  const files = new Map([
    [SNAPSHOT_NAME, snapshot],
    [libraryName(), library],
  ]);
  // Many hosts do not serve `.mjs` as JavaScript.
  for (const name of PYODIDE_FILES)
    files.set(PYODIDE_FOLDER + name.replace('.mjs', '.js'), () => readFile(join(INSTALLED_PYODIDE, name)));
  return files;
}

/** Adds to a build all that an interpreter starts from: Pyodide's files as they are, a snapshot and `src/python`. */
export function pythonFiles(): Plugin {
  return {
    name: 'python-files',
    async generateBundle() {
      for (const [path, read] of listFiles())
        this.emitFile({ type: 'asset', fileName: PYTHON_FOLDER + path, source: await read() });
    },
    configureServer(server) {
      server.middlewares.use(`/${PYTHON_FOLDER}`, ({ url = '' }, response, next) => {
        const path = url.slice(1).replace(/\?.*/, '');
        // The library's name is that of the server's start, and its sources may have been edited since.
        const read = path.startsWith('library-') ? library : listFiles().get(path);
        if (!read) return next();
        response.setHeader('Content-Type', CONTENT_TYPES[extname(path)] ?? 'application/octet-stream');
        read().then((content) => response.end(content), next);
      });
    },
  };
}

/** Makes `virtual:python-names` give the names of the files that the build makes. Workers' builds need it too. */
export function pythonNames(): Plugin {
  return virtualModule('python-names', () => ({ snapshot: SNAPSHOT_NAME, library: libraryName() }));
}
