import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

/** A folder as Pyodide wants it named. */
export const nameFolder = (folder: URL): string => fileURLToPath(folder);

export async function readCompressed(file: URL): Promise<Uint8Array> {
  return gunzipSync(await readFile(file), { chunkSize: 2 ** 20 });
}
