import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { gunzipSync } from 'node:zlib';

// Node 20's V8 aborts the process if it deoptimises a function during an inlined call to WebAssembly that returns a
// reference, as every call to Python does.
if (process.versions.v8.startsWith('11.')) setFlagsFromString('--no-turbo-inline-js-wasm-calls');

/** A folder as Pyodide wants it named. */
export const nameFolder = (folder: URL): string => fileURLToPath(folder);

export async function readCompressed(file: URL): Promise<Uint8Array> {
  return gunzipSync(await readFile(file), { chunkSize: 2 ** 20 });
}
