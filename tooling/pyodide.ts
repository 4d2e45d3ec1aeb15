import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Plugin } from 'vite';

const FILES = ['pyodide.mjs', 'pyodide.asm.mjs', 'pyodide.asm.wasm', 'pyodide-lock.json', 'python_stdlib.zip'];

/** Puts Pyodide's files, as they are, in a folder beside the build's scripts. */
export function pyodideFiles(): Plugin {
  const { resolve } = createRequire(import.meta.url);
  return {
    name: 'pyodide-files',
    apply: 'build',
    generateBundle() {
      for (const name of FILES) {
        const source = readFileSync(resolve(`pyodide/${name}`));
        this.emitFile({ type: 'asset', fileName: `assets/pyodide/${name}`, source });
      }
    },
  };
}
