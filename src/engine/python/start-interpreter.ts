import type { PyodideAPI } from 'pyodide';
import { SOURCES } from './sources.ts';

/** Where `src/python` lies in the interpreter's file system. */
const LIBRARY = '/lib/kindling';

/** In a build, this file is a script of its own among the assets. */
const PYODIDE_FOLDER = import.meta.env.MODE === 'development' ? '/node_modules/pyodide/' : './pyodide/';

export async function startInterpreter(): Promise<PyodideAPI> {
  const script = `${PYODIDE_FOLDER}pyodide.mjs`;
  const { loadPyodide }: typeof import('pyodide') = await import(/* @vite-ignore */ script);
  // Every interpreter must hash text alike, since hashes decide partitions and the order of sets.
  const python = await loadPyodide({ env: { PYTHONHASHSEED: '0', PYTHONPATH: LIBRARY } });
  for (const [path, text] of SOURCES) {
    python.FS.mkdirTree(`${LIBRARY}/${path}`.replace(/\/[^/]*$/, ''));
    python.FS.writeFile(`${LIBRARY}/${path}`, text);
  }
  python.runPython('__import__("importlib").invalidate_caches()');
  return python;
}
