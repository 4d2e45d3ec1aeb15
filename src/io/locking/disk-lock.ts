// Locks between processes, for saved tables and for documents. proper-lockfile renews a lock, takes over a stale one and
// removes its own when the process exits.
import { randomUUID } from 'node:crypto';
import { fstatSync, rmSync, statSync } from 'node:fs';
import { open, stat, type FileHandle } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { callbackify } from 'node:util';

/** A lock that has not been renewed for this long is taken over. */
export const STALE_LOCK_MS = 10_000;
const RENEWAL_MS = 2000;
const MAX_RETRY_DELAY_MS = 40;

export interface DiskLock {
  /** Renews the lock. False if another process has taken it over. */
  renew(): Promise<boolean>;
  release(): Promise<void>;
}

/**
 * Rejects with the code `ELOCKED` if the lock is held. The library gets a file system of its own, for two reasons. It
 * would make a folder, which a full disk refuses, and an empty file still lets a table be dropped there. And it knows
 * its lock only by the modification time, checked on a timer, so a holder that had lost it could commit, or remove its
 * successor's. The inode of the open file identifies the lock exactly, at any moment.
 */
async function lockFile(path: string): Promise<DiskLock> {
  const { lock } = await import('proper-lockfile');
  let file: FileHandle | undefined;
  let mtime: Date | undefined;
  const isOwn = (): boolean =>
    fstatSync(file!.fd, { bigint: true }).ino === statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  const touch = (): Promise<void> => file!.utimes(new Date(), new Date());
  const remove = (): void => (!file || isOwn() ? rmSync(path, { force: true, recursive: true }) : undefined);
  const fs = {
    mkdir: callbackify(async (_path: string) => void (file = await open(path, 'wx'))),
    // A holder is told the time that it last set, since `renew` and coarse file systems both change the real one.
    stat: callbackify(async (_path: string) => (file ? { mtime } : stat(path))),
    utimes: callbackify((_path: string, _accessed: Date, modified: Date) => touch().then(() => (mtime = modified))),
    rmdir: callbackify(async (_path: string) => remove()),
    rmdirSync: remove,
  };
  const options = { fs, lockfilePath: path, realpath: false, stale: STALE_LOCK_MS, update: RENEWAL_MS };
  // The library tells a process's locks apart by the first argument, and by default throws from a timer when one is lost.
  const unlock = await lock(randomUUID(), { ...options, onCompromised: () => {} }).catch(async (error: unknown) => {
    await file?.close();
    throw error;
  });
  return {
    renew: () =>
      touch()
        .then(isOwn)
        .catch(() => false),
    release: () => unlock().finally(() => file!.close()),
  };
}

async function tryLockFiles(paths: string[]): Promise<DiskLock | undefined> {
  const locks: DiskLock[] = [];
  const failures: unknown[] = [];
  const countHeld = async (): Promise<number> =>
    (await Promise.all(locks.map((lock) => lock.renew()))).filter(Boolean).length;
  const release = async (): Promise<void> => {
    await Promise.allSettled(locks.map((lock) => lock.release()));
  };
  // Two processes can both take over one stale lock. Taking the files one at a time, and counting them afterwards,
  // leaves at most one of the two with all of them.
  for (const path of paths) {
    try {
      locks.push(await lockFile(path));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === 'ELOCKED') return release().then(() => undefined);
      if (code !== 'ENOENT') failures.push(error);
    }
  }
  const hasFailed = failures.length >= Math.max(1, locks.length);
  if (!hasFailed && (await countHeld()) === locks.length)
    return { renew: async () => (await countHeld()) > locks.length / 2, release };
  await release();
  if (hasFailed) throw failures[0];
  return undefined;
}

/**
 * Takes the lock files at `paths` as one lock. It skips those whose folder is absent, and a minority that cannot be
 * written. Undefined if another process still holds one after the timeout.
 */
export async function lockFiles(paths: string[], timeoutMs: number): Promise<DiskLock | undefined> {
  const deadline = Date.now() + timeoutMs;
  for (let attempt = 1; ; attempt++) {
    const lock = await tryLockFiles(paths);
    if (lock || Date.now() > deadline) return lock;
    await sleep(Math.random() * Math.min(MAX_RETRY_DELAY_MS, 4 * attempt));
  }
}
