import { constants, linkSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { appendFile, chmod, copyFile, mkdir, open, realpath, rm, stat, truncate, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { KindlingError } from '../common/errors.ts';
import { alreadyExists, changedMeanwhile, keepsRows, replacedBy, SUCCESS_MARKER } from './drafts.ts';
import type { Draft, Existing, WriteMode } from './drafts.ts';
import { listTableFolder } from './table-folders.ts';
import { withTemporaryFile } from './temporary-files.ts';

const FILES_FLUSHED_AT_ONCE = 16;

/** Changes when a file does. Undefined if there is nothing at `path`. */
function versionOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && (stats.isDirectory() ? 'folder' : [stats.ino, stats.size, stats.mtimeNs].join());
}

/** A draft lies there, so that a write that fails has made no folders. */
async function nearestFolder(path: string): Promise<string> {
  const parent = dirname(path);
  return (await stat(parent).catch(() => undefined)) || parent === path ? parent : nearestFolder(parent);
}

async function flush(path: string): Promise<void> {
  const handle = await open(path, 'r+');
  await handle.sync().finally(() => handle.close());
}

/** Errors of the disk name the user's file. Those of the query are already fit to show. */
async function explaining<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (!syscall) throw error;
    if (code === 'EEXIST' && syscall === 'link') throw alreadyExists(name);
    throw new KindlingError(`"${name}" was not written (${message}). Check the folder and the free space.`);
  }
}

interface Target {
  name: string;
  path: string;
  mode: WriteMode;
  /** When the write began. */
  version: string | undefined;
}

class DiskDraft implements Draft {
  private readonly content: string;
  private readonly files = new Set<string>();
  private isFolder = false;

  /** `scratch` is a folder on the target's disk, which is removed afterwards with all that is left in it. */
  constructor(
    private readonly target: Target,
    readonly existing: Existing | undefined,
    private readonly scratch: string,
  ) {
    this.content = join(scratch, 'new');
  }

  start({ isFolder, keptBytes }: { isFolder: boolean; keptBytes: number }): Promise<void> {
    return explaining(this.target.name, async () => {
      await rm(this.content, { recursive: true, force: true });
      this.files.clear();
      this.isFolder = isFolder;
      if (isFolder) return mkdir(this.content);
      this.files.add('');
      if (keptBytes === 0) return writeFile(this.content, '');
      await copyFile(this.target.path, this.content, constants.COPYFILE_FICLONE);
      await truncate(this.content, keptBytes);
    });
  }

  add(path: string, chunks: Uint8Array[]): Promise<void> {
    return explaining(this.target.name, async () => {
      const file = join(this.content, path);
      if (!this.files.has(path)) await mkdir(dirname(file), { recursive: true });
      this.files.add(path);
      await writeFile(file, chunks, { flag: 'a' });
    });
  }

  /** The steps that change the target are synchronous, so that no signal's handler ends the process between them. */
  async commit(): Promise<void> {
    const { name, path, mode, version } = this.target;
    const files = Array.from(this.files, (file) => join(this.content, file));
    while (files.length > 0) await Promise.all(files.splice(-FILES_FLUSHED_AT_ONCE).map(flush));
    if (this.isFolder) await appendFile(join(this.content, SUCCESS_MARKER), '');
    // What was private stays so.
    const old = statSync(path, { throwIfNoEntry: false });
    if (old?.isDirectory() === this.isFolder) await chmod(this.content, old.mode);
    // Files may have been put there since the write began.
    if (mode === 'overwrite' && versionOf(path) === 'folder') await listTableFolder(name, path, { isReplaced: true });

    const now = versionOf(path);
    if (mode !== 'overwrite' && now !== version) throw keepsRows(mode) ? changedMeanwhile(name) : alreadyExists(name);
    mkdirSync(dirname(path), { recursive: true });
    if (this.existing?.files) this.addToFolder(this.existing.files);
    // Unlike a rename, a link fails if the name is taken.
    else if (now === undefined && !this.isFolder && mode !== 'overwrite') linkSync(this.content, path);
    else if (now === undefined || (now !== 'folder' && !this.isFolder)) renameSync(this.content, path);
    else this.swap();
  }

  private swap(): void {
    const [{ path }, old] = [this.target, join(this.scratch, 'old')];
    renameSync(path, old);
    try {
      renameSync(this.content, path);
    } catch (error) {
      renameSync(old, path);
      throw error;
    }
  }

  private addToFolder(present: string[]): void {
    const { name, path, mode } = this.target;
    const undo: (() => void)[] = [];
    try {
      for (const file of this.files) {
        const added = join(path, file);
        const madeFolder = mkdirSync(dirname(added), { recursive: true });
        if (madeFolder) undo.push(() => rmSync(madeFolder, { recursive: true }));
        linkSync(join(this.content, file), added);
        undo.push(() => rmSync(added));
      }
      for (const [i, file] of (mode === 'dynamic' ? replacedBy(this.files, present) : []).entries()) {
        const [replaced, aside] = [join(path, file), join(this.scratch, `old-${i}`)];
        renameSync(replaced, aside);
        undo.push(() => renameSync(aside, replaced));
      }
      writeFileSync(join(path, SUCCESS_MARKER), '');
    } catch (error) {
      for (const step of undo.reverse()) step();
      throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? changedMeanwhile(name) : error;
    }
  }
}

/** Writes the file or folder at `given`, or at what that links to. */
export function writeOnDisk(
  name: string,
  given: string,
  mode: WriteMode,
  fill: (draft: Draft) => Promise<void>,
): Promise<boolean> {
  return explaining(name, async () => {
    const path = await realpath(given).catch(() => given);
    const version = versionOf(path);
    if (version && mode === 'ignore') return false;
    if (version && (mode ?? 'error') === 'error') throw alreadyExists(name);
    if (version && version !== 'folder' && !statSync(path).isFile())
      throw new KindlingError(`"${name}" is a pipe or a device, which a write would replace. Give the name of a file.`);
    const files =
      version === 'folder' ? await listTableFolder(name, path, { isReplaced: mode !== 'append' }) : undefined;
    const existing = version && keepsRows(mode) ? { files } : undefined;
    await withTemporaryFile(await nearestFolder(path), async (scratch) => {
      await mkdir(scratch);
      const draft = new DiskDraft({ name, path, mode, version }, existing, scratch);
      await fill(draft);
      await draft.commit();
    });
    return true;
  });
}
