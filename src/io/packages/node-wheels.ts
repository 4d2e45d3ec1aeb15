import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { LOCK_FILE } from '../../engine/python/folders.ts';
import { HOSTED_FOLDER, type Wheel, type WheelStore } from './wheel-store.ts';

export const PACKAGES_VARIABLE = 'KINDLING_PACKAGES';

/** Where the command line keeps wheels, for all of a user's notebooks. */
export function packagesFolder(): string {
  const { [PACKAGES_VARIABLE]: chosen, XDG_CACHE_HOME: caches } = process.env;
  return chosen || join(caches || join(homedir(), '.cache'), 'kindling', HOSTED_FOLDER);
}

async function readFrom(folder: string, { name }: Wheel): Promise<Blob | undefined> {
  try {
    return new Blob([await readFile(join(folder, name))]);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** `build` is the folder of the command line's build, which lies beside the app's. */
export function nodeWheels(build: URL, { folder = packagesFolder(), mayDownload = false } = {}): WheelStore {
  return {
    readLockFile: async () => JSON.parse(await readFile(new URL(LOCK_FILE, build), 'utf8')),
    readKept: (wheel) => readFrom(folder, wheel),
    readHosted: (wheel) => readFrom(fileURLToPath(new URL(`../app/${HOSTED_FOLDER}`, build)), wheel),
    async keep({ name }, content) {
      // Runs go on side by side, and none may read half a file.
      const draft = join(folder, `.${randomUUID()}`);
      try {
        await mkdir(folder, { recursive: true });
        await writeFile(draft, new Uint8Array(await content.arrayBuffer()));
        await rename(draft, join(folder, name));
      } catch (error) {
        const cause = `${name} cannot be kept in ${folder} (${(error as Error).message}).`;
        throw new KindlingError(`${cause} Set ${PACKAGES_VARIABLE} to a folder that can be written.`);
      }
    },
    async requireConsent({ host }, name) {
      if (mayDownload) return;
      throw new KindlingError(
        `It has not been downloaded. To get it from ${host}, run "kindling packages ${name}" once, or add --download-packages.`,
      );
    },
  };
}
