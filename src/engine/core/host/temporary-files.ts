// Temporary files and folders on disk. Each is removed when its process exits. Its name says which process that is, so
// that a later one can remove what a killed one left.
import { createHash, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { lstat, mkdir, readdir, rm, utimes } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';

const TEMPORARY_NAME = /^\.?kindling-([0-9a-f]{12})-(\d{1,10})-[0-9a-f]{16}\.tmp$/;
/** In a temporary folder, an empty file that names another process that uses the folder. */
const SHARER_NAME = /^\.process-(\d{1,10})$/;

/** A process on another machine cannot be looked up, so owners touch their files, and one untouched for long is dead. */
const TOUCH_INTERVAL_MS = 10 * 60_000;
const ABANDONED_AFTER_MS = 24 * 60 * 60_000;

/** Differs wherever process ids mean something else: on another machine, in another container, or after a reboot. */
function identifyMachine(): string {
  const hash = createHash('sha256').update(hostname());
  const [boot, namespace] = ['/proc/sys/kernel/random/boot_id', '/proc/self/ns/pid'];
  if (existsSync(boot) && existsSync(namespace)) hash.update(readFileSync(boot)).update(readlinkSync(namespace));
  return hash.digest('hex').slice(0, 12);
}

const MACHINE = identifyMachine();
const owned = new Set<string>();
const ownedFolders = new Set<string>();
const sweeps = new Map<string, Promise<void>>();
let toucher: NodeJS.Timeout | undefined;

function newName(): string {
  return `kindling-${MACHINE}-${process.pid}-${randomBytes(8).toString('hex')}.tmp`;
}

function own(path: string): void {
  owned.add(path);
  if (toucher) return;
  const touch = (file: string): void => void utimes(file, new Date(), new Date()).catch(() => {});
  toucher = setInterval(() => owned.forEach(touch), TOUCH_INTERVAL_MS).unref();
  process.once('exit', removeOwnTemporaryFiles);
}

/** Runs on exit. Call it before the process ends by a signal, which has no exit event. */
export function removeOwnTemporaryFiles(): void {
  for (const path of owned) {
    try {
      rmSync(path, { recursive: true, force: true });
    } catch {
      // A later run removes it.
    }
  }
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

async function removeIfAbandoned(folder: string, name: string): Promise<void> {
  const [, machine, pid] = TEMPORARY_NAME.exec(name)!;
  const path = join(folder, name);
  const stats = await lstat(path);
  if (machine === MACHINE) {
    const sharers = (stats.isDirectory() ? await readdir(path) : []).flatMap(
      (file) => SHARER_NAME.exec(file)?.[1] ?? [],
    );
    if ([pid, ...sharers].map(Number).some(isRunning)) return;
  } else if (Date.now() - stats.mtimeMs < ABANDONED_AFTER_MS) return;
  await rm(path, { recursive: true, force: true });
}

/** Removes what killed processes left directly in `folder`. It looks once in a process's life, and never fails. */
export function removeAbandonedFiles(folder: string): Promise<void> {
  const sweep = async (): Promise<void> => {
    const names = (await readdir(folder).catch(() => [])).filter((name) => TEMPORARY_NAME.test(name));
    await Promise.allSettled(names.map((name) => removeIfAbandoned(folder, name)));
  };
  if (!sweeps.has(folder)) sweeps.set(folder, sweep());
  return sweeps.get(folder)!;
}

/** Whatever is at `path` is removed when `use` ends, or the process does. */
export async function withTemporaryPath<T>(path: string, use: (path: string) => Promise<T>): Promise<T> {
  own(path);
  try {
    return await use(path);
  } finally {
    await rm(path, { recursive: true, force: true });
    owned.delete(path);
  }
}

/** Gives `use` an unused, hidden name in `folder`. */
export async function withTemporaryFile<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  await removeAbandonedFiles(folder);
  return withTemporaryPath(join(folder, `.${newName()}`), use);
}

/** A private folder in the system's temporary folder, which lasts until the process ends. */
export async function createTemporaryFolder(): Promise<string> {
  const path = join(tmpdir(), newName());
  own(path);
  await mkdir(path, { mode: 0o700 });
  ownedFolders.add(path);
  return path;
}

/** A child outlives a killed parent. This keeps later runs from removing the parent's folders while the child runs. */
export function shareTemporaryFolders(pid: number): void {
  for (const folder of ownedFolders) if (existsSync(folder)) writeFileSync(join(folder, `.process-${pid}`), '');
}
