import { createHash, randomUUID } from 'node:crypto';
import { readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { describeFailure } from './folder.ts';
import type { StoreLock } from './storage-host.ts';

const CLAIM = /^lock\.([0-9a-f]+)\.(\d+)\.[0-9a-f-]+$/;
const RENEWAL_MS = 2000;
/** For a holder on another machine, or one whose process id has been given to another program. */
const EXPIRY_MS = 60_000;
const LONGEST_PAUSE_MS = 500;

const machine = (): string => createHash('sha256').update(hostname()).digest('hex').slice(0, 12);

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** The process ids behind the other live claims in a folder. It removes the dead ones. */
async function rivalsIn(folder: string, own: string): Promise<string[]> {
  const rivals: string[] = [];
  for (const name of await readdir(folder)) {
    const [, host, pid] = CLAIM.exec(name) ?? [];
    if (!pid || name === own) continue;
    const renewed = (await stat(join(folder, name)).catch(() => undefined))?.mtimeMs ?? 0;
    const isLive = Date.now() - renewed < EXPIRY_MS && (host !== machine() || isRunning(Number(pid)));
    if (isLive) rivals.push(pid);
    else await rm(join(folder, name), { force: true });
  }
  return rivals;
}

function hold(paths: string[]): StoreLock {
  const renew = (): Promise<PromiseSettledResult<void>[]> =>
    Promise.allSettled(paths.map((path) => utimes(path, new Date(), new Date())));
  const timer = setInterval(() => void renew(), RENEWAL_MS).unref();
  return {
    async check() {
      if ((await renew()).filter(({ status }) => status === 'fulfilled').length > paths.length / 2) return;
      throw new KindlingError(
        'This process lost its lock on the storage nodes, perhaps while it was suspended. Try again.',
      );
    },
    async release() {
      clearInterval(timer);
      await Promise.allSettled(paths.map((path) => rm(path, { force: true })));
    },
  };
}

/**
 * Node has no lock that ends with its process. So a process leaves a claim on every node and then looks for others':
 * of two that do so at once, at least one sees the other and steps back. The claims are on the nodes themselves,
 * which are all that two processes are sure to share.
 */
export async function lockFolders(folders: string[], timeoutMs: number): Promise<StoreLock | undefined> {
  const deadline = Date.now() + timeoutMs;
  for (let attempt = 1; ; attempt++) {
    // A new name each time, so that a rival who is slow to remove an old claim cannot remove this one.
    const own = `lock.${machine()}.${process.pid}.${randomUUID()}`;
    const claims = await Promise.allSettled(
      folders.map((folder) => writeFile(join(folder, own), '').then(() => rivalsIn(folder, own))),
    );
    const claimed = folders.filter((_, i) => claims[i].status === 'fulfilled');
    const lock = hold(claimed.map((folder) => join(folder, own)));
    const [rival] = claims.flatMap((claim) => (claim.status === 'fulfilled' ? claim.value : []));
    const failures = claims.flatMap((claim) =>
      claim.status === 'rejected' && claim.reason.code !== 'ENOENT' ? [claim.reason] : [],
    );
    if (!rival && failures.length < Math.max(1, claimed.length)) return lock;
    await lock.release();
    if (!rival)
      throw new KindlingError(`The storage nodes cannot be changed, because ${describeFailure(failures[0])}.`);
    if (Date.now() > deadline) return undefined;
    await sleep(Math.random() * Math.min(LONGEST_PAUSE_MS, 20 * attempt));
  }
}
