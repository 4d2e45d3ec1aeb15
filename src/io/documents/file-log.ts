import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, open, readdir, readFile, rename, rm, stat } from 'node:fs/promises';
import { constants } from 'node:os';
import { join } from 'node:path';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { withTemporaryPath } from '../../engine/core/host/temporary-files.ts';
import { lockFiles, type DiskLock } from '../locking/disk-lock.ts';
import { recordsAfter, type DocumentLog } from './host.ts';

/** A record's file is this line, a SHA-256 of the record, and the record. */
const FORMAT = Buffer.from('kindling-documents 1\n');
const HEADER_BYTES = FORMAT.length + 32;
const NAME_FILE = 'name.json';
const DRAFT_FILE = 'draft';
const LOCK_TIMEOUT_MS = 40_000;
const MAX_UNLOCKED_READS = 5;

function sha256(data: Uint8Array | string): Buffer {
  return createHash('sha256').update(data).digest();
}

function recordPath(folder: string, number: number): string {
  return join(folder, `${number}.record`);
}

async function recordNumbers(folder: string): Promise<number[]> {
  const names = (await readdir(folder)).filter((name) => /^\d+\.record$/.test(name));
  return names.map((name) => parseInt(name)).sort((a, b) => a - b);
}

function damaged(path: string, how: string): KindlingError {
  return new KindlingError(`${path} ${how}. Restore its folder from a backup, or delete that folder to start afresh.`);
}

async function readRecord(path: string): Promise<Uint8Array> {
  const file = await readFile(path);
  if (/^kindling-documents (?!1\n)\d+\n/.test(file.toString('latin1', 0, HEADER_BYTES))) {
    throw new KindlingError(`${path} was written by a later release of Kindling. Update Kindling to read it.`);
  }
  const record = file.subarray(HEADER_BYTES);
  if (!sha256(record).equals(file.subarray(FORMAT.length, HEADER_BYTES))) throw damaged(path, 'is damaged');
  return Uint8Array.from(record);
}

/** Writes atomically, and syncs, so that the file is on the disk before any older one is removed. */
async function writeDurably(folder: string, path: string, content: Uint8Array | string): Promise<void> {
  await withTemporaryPath(join(folder, DRAFT_FILE), async (draft) => {
    const file = await open(draft, 'w');
    await file
      .writeFile(content)
      .then(() => file.sync())
      .finally(() => file.close());
    await rename(draft, path);
  });
  // Windows cannot open a folder.
  if (process.platform === 'win32') return;
  const listing = await open(folder, 'r');
  await listing.sync().finally(() => listing.close());
}

async function withLock<T>(folder: string, work: (lock: DiskLock) => Promise<T>): Promise<T> {
  const lock = await lockFiles([`${folder}.lock`], LOCK_TIMEOUT_MS);
  if (!lock)
    throw new KindlingError(`Another process is still using ${folder}. Let it finish or end it, and try again.`);
  try {
    // Only the lock's holder writes a draft, so one that is here now was left by a killed process.
    await rm(join(folder, DRAFT_FILE), { force: true });
    return await work(lock);
  } finally {
    await lock.release();
  }
}

function isFull(error: NodeJS.ErrnoException): boolean {
  // Node gives a full quota no code of its own.
  return error.code === 'ENOSPC' || error.errno === -constants.errno.EDQUOT;
}

function isForbidden(error: NodeJS.ErrnoException): boolean {
  return ['EACCES', 'EPERM', 'EROFS'].includes(error.code ?? '');
}

/**
 * Reads under the lock, or without it where none can be made. Records never change, so the only risk then is that
 * another user's commit removes one meanwhile, and the read starts again.
 */
async function reading<T>(folder: string, read: () => Promise<T>): Promise<T> {
  try {
    return await withLock(folder, read);
  } catch (error) {
    if (!isForbidden(error as Error) && !isFull(error as Error)) throw error;
  }
  for (let attempt = 1; ; attempt++) {
    try {
      return await read();
    } catch (error) {
      if (attempt === MAX_UNLOCKED_READS) throw error;
    }
  }
}

function explainingErrors(root: string, log: DocumentLog): DocumentLog {
  const explain =
    (verb: string) =>
    (error: NodeJS.ErrnoException): never => {
      if (isFull(error)) {
        throw new KindlingError(
          `spark.db cannot write in ${root}, because the disk or your quota on it is full. What was stored before is safe. ` +
            'Drop a collection, free some space or choose another --data-dir, and try again.',
        );
      }
      if (!isForbidden(error)) throw error;
      throw new KindlingError(
        `spark.db is not allowed to ${verb} in ${root}. Change that folder's permissions, or choose another --data-dir.`,
      );
    };
  return {
    read: (collection, after) => log.read(collection, after).catch(explain('read')),
    append: (collection, entry) => log.append(collection, entry).catch(explain('write')),
    collections: () => log.collections().catch(explain('read')),
  };
}

/** A folder for each collection, named by a hash so that no name is ever a path, and a file for each record. */
export function fileLog(root: string): DocumentLog {
  const folderOf = (collection: string): string =>
    join(root, sha256(JSON.stringify(collection)).toString('hex', 0, 16));
  return explainingErrors(root, {
    async read(collection, after) {
      const folder = folderOf(collection);
      if (!existsSync(folder)) return { first: 1, last: 0, records: [] };
      return reading(folder, async () => {
        const kept = await recordNumbers(folder);
        const gap = kept.findIndex((number, i) => number !== kept[0] + i);
        if (gap >= 0) throw damaged(recordPath(folder, kept[0] + gap), 'is missing');
        const { first, last, wanted } = recordsAfter(kept, after);
        const records: Uint8Array[] = [];
        for (const number of wanted) records.push(await readRecord(recordPath(folder, number)));
        return { first, last, records };
      });
    },

    async append(collection, { after, record, keepFrom }) {
      const folder = folderOf(collection);
      await mkdir(folder, { recursive: true });
      return withLock(folder, async (lock) => {
        const kept = await recordNumbers(folder);
        if ((kept.at(-1) ?? 0) !== after || !(await lock.renew())) return false;
        if (after === 0) await writeDurably(folder, join(folder, NAME_FILE), JSON.stringify(collection));
        const write = (): Promise<void> =>
          writeDurably(folder, recordPath(folder, after + 1), Buffer.concat([FORMAT, sha256(record), record]));
        const removeOld = async (): Promise<void> => {
          // Oldest first, so that a crash leaves no gap.
          for (const number of kept) if (number < keepFrom) await rm(recordPath(folder, number));
        };
        await write().then(removeOld, (error: Error) => {
          // Dropping a collection is how room is made, so on a full disk its records go first.
          if (record.length > 0 || !isFull(error)) throw error;
          return removeOld().then(write);
        });
        return true;
      });
    },

    async collections() {
      const names: string[] = [];
      for (const entry of existsSync(root) ? await readdir(root) : []) {
        const folder = join(root, entry);
        if (!existsSync(join(folder, NAME_FILE))) continue;
        await reading(folder, async () => {
          const last = (await recordNumbers(folder)).at(-1);
          if (!last || (await stat(recordPath(folder, last))).size === HEADER_BYTES) return;
          names.push(JSON.parse(await readFile(join(folder, NAME_FILE), 'utf8')) as string);
        });
      }
      return names;
    },
  });
}
