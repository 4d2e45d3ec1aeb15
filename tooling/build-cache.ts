import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CACHE_FOLDER = fileURLToPath(new URL('../node_modules/.cache/kindling/', import.meta.url));

export function hashOf(inputs: (string | Uint8Array)[]): string {
  const hash = createHash('sha256');
  for (const input of inputs) hash.update(`${input.length}:`).update(input);
  return hash.digest('hex').slice(0, 20);
}

/** What `make` gives, now or in an earlier build. The name must hold a hash of all that the result depends on. */
export async function cachedFile(name: string, make: () => Promise<Uint8Array>): Promise<Buffer> {
  const path = join(CACHE_FOLDER, name);
  if (!existsSync(path)) {
    // Builds run side by side, and none may read half a file.
    const draft = `${path}.${randomUUID()}`;
    await mkdir(CACHE_FOLDER, { recursive: true });
    await writeFile(draft, await make());
    await rename(draft, path);
  }
  return readFile(path);
}
