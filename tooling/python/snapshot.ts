import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { PyodideAPI, PyodideConfig } from 'pyodide';
import { boot } from '../../src/engine/python/boot.ts';
import { cachedFile, hashOf } from '../build-cache.ts';

export const INSTALLED_PYODIDE = dirname(createRequire(import.meta.url).resolve('pyodide/package.json'));

/** Pyodide's standard library has no bytecode, so whatever is not imported here is compiled at each start. */
const WARM_UP = `
import array, calendar, copy, csv, dataclasses, datetime, decimal, difflib, fractions, hashlib, importlib.abc
import importlib.util, json, numbers, pickle, pkgutil, pprint, shlex, statistics, string, symtable, unicodedata, uuid
import zoneinfo, _strptime, encodings.cp437, encodings.latin_1, encodings.utf_8_sig
import getpass, gzip, html, importlib.metadata
import gc
gc.collect()
`;

/** Two snapshots of the same inputs differ in their bytes but are interchangeable, so the name hashes the inputs. */
export const SNAPSHOT_NAME = `snapshot-${hashOf([
  readFileSync(join(INSTALLED_PYODIDE, 'package.json')),
  readFileSync(new URL('../../src/engine/python/boot.ts', import.meta.url)),
  WARM_UP,
])}.bin`;

async function bootInstalled(options: PyodideConfig): Promise<PyodideAPI> {
  const load = (script: string) => import(pathToFileURL(join(INSTALLED_PYODIDE, script)).href);
  return boot(await load('pyodide.mjs'), await load('pyodide.asm.mjs'), { ...options, indexURL: INSTALLED_PYODIDE });
}

/** The memory of an interpreter that has started, compressed. Restoring it is several times quicker than starting. */
export function snapshot(): Promise<Buffer> {
  return cachedFile(SNAPSHOT_NAME, async () => {
    const python = await bootInstalled({ _makeSnapshot: true });
    python.runPython(`exec(${JSON.stringify(WARM_UP)}, {})`);
    return gzipSync(python.makeMemorySnapshot());
  });
}

export async function restoredInterpreter(): Promise<PyodideAPI> {
  return bootInstalled({ _loadSnapshot: gunzipSync(await snapshot()) });
}
