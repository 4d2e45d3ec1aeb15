import type { PyodideAPI } from 'pyodide';
import names from 'virtual:python-names';
import { boot } from './boot.ts';
import { PYODIDE_FOLDER, PYTHON_FOLDER } from './folders.ts';
import { LIBRARY_FOLDER, unpackFiles } from './library.ts';

/** In a build, this file is a script of its own in the folder `assets`. */
const FOLDER = new URL((import.meta.env.MODE === 'development' ? '/' : '../') + PYTHON_FOLDER, import.meta.url);

const STANDARD_LIBRARY = '/lib/python314.zip';

/** Restores the snapshot that the build made, and adds `src/python`. */
export async function startInterpreter(): Promise<PyodideAPI> {
  const { nameFolder, readCompressed } = await (import.meta.env.SSR
    ? import('./node-assets.ts')
    : import('./browser-assets.ts'));
  const pyodideFolder = new URL(PYODIDE_FOLDER, FOLDER);
  const load = (script: string) => import(/* @vite-ignore */ new URL(script, pyodideFolder).href);
  const snapshot = readCompressed(new URL(names.snapshot, FOLDER));
  const booting = Promise.all([load('pyodide.js'), load('pyodide.asm.js')]).then(([loader, runtime]) =>
    boot(loader, runtime, { indexURL: nameFolder(pyodideFolder), _loadSnapshot: snapshot }),
  );
  const [python, library, { buffer }] = await Promise.all([
    booting,
    readCompressed(new URL(names.library, FOLDER)),
    snapshot,
  ]);
  // Pyodide would hold these 30 MB for good, and giving them away frees them.
  structuredClone(buffer, { transfer: [buffer as ArrayBuffer] });
  // Pyodide goes on without it, and a snapshot does not need it until a cell imports something.
  if (!python.FS.analyzePath(STANDARD_LIBRARY).exists) throw new Error('its standard library did not load');

  for (const [path, content] of unpackFiles(library)) {
    python.FS.mkdirTree(`${LIBRARY_FOLDER}/${path}`.replace(/\/[^/]*$/, ''));
    python.FS.writeFile(`${LIBRARY_FOLDER}/${path}`, content);
  }
  python.runPython(`__import__("sys").path.insert(1, "${LIBRARY_FOLDER}")`);
  python.pyimport('_kindling.startup').finish();
  return python;
}
