import type { NodeAddress } from './storage-host.ts';

/** The files of one storage node. */
export interface Folder {
  list(): Promise<string[]>;
  read(name: string): Promise<Uint8Array<ArrayBuffer>>;
  /** Reads a file into `target`, which may be shared memory. False unless their lengths are equal. */
  readInto(name: string, target: Uint8Array): Promise<boolean>;
  /** Writes a file under a name that was never used, and flushes it. For executors: `bytes` may be shared memory. */
  create(name: string, bytes: Uint8Array): Promise<void>;
  /** Creates or replaces a file atomically, by renaming a draft. */
  publish(name: string, bytes: Uint8Array<ArrayBuffer>): Promise<void>;
  /** Creates an empty marker file, which usually succeeds even on a full disk. */
  mark(name: string): Promise<void>;
  remove(name: string): Promise<void>;
}

export function folderOf({ folder }: NodeAddress): Folder {
  return typeof folder === 'string' ? diskFolder(folder) : privateFolder(folder);
}

/** A failure to write, worded to follow "because". */
export function describeFailure(error: unknown): string {
  const { code, name, message } = error as NodeJS.ErrnoException;
  if (name === 'QuotaExceededError') return 'this browser has no room left for this site';
  return code === 'ENOSPC' || code === 'EDQUOT' ? 'the disk is full' : `of this error: ${message}`;
}

function draftOf(name: string): string {
  return `${name}.draft`;
}

/** A folder on a disk. Tasks are bundled for the browser too, so Node's modules are fetched here and not imported. */
function diskFolder(folder: string): Folder {
  const fs = process.getBuiltinModule('node:fs/promises');
  const pathOf = (name: string): string => `${folder}/${name}`;

  /** Without this, a power cut could keep a file's contents and lose its name. Windows cannot open a folder. */
  async function syncFolder(): Promise<void> {
    if (process.platform === 'win32') return;
    const handle = await fs.open(folder);
    await handle.sync().finally(() => handle.close());
  }

  async function write(name: string, bytes: Uint8Array, flag: 'w' | 'wx'): Promise<void> {
    await fs.writeFile(pathOf(name), bytes, { flag, flush: true });
  }

  return {
    list: () => fs.readdir(folder),
    read: (name) => fs.readFile(pathOf(name)),
    async readInto(name, target) {
      const handle = await fs.open(pathOf(name));
      try {
        if ((await handle.stat()).size !== target.length) return false;
        return (await handle.read(target, 0, target.length, 0)).bytesRead === target.length;
      } finally {
        await handle.close();
      }
    },
    create: (name, bytes) => write(name, bytes, 'wx').then(syncFolder),
    async publish(name, bytes) {
      await write(draftOf(name), bytes, 'w');
      await fs.rename(pathOf(draftOf(name)), pathOf(name));
      await syncFolder();
    },
    mark: (name) => write(name, new Uint8Array(), 'w').then(syncFolder),
    remove: (name) => fs.rm(pathOf(name), { force: true }),
  };
}

/** Methods that every browser has for private files, but that TypeScript's DOM types lack. */
interface PrivateFileHandle extends FileSystemFileHandle {
  move(name: string): Promise<void>;
  createSyncAccessHandle(): Promise<{ write(bytes: Uint8Array): number; flush(): void; close(): void }>;
}

/** A folder of the origin's private file system. Reading locks nothing, so it never hinders another tab. */
function privateFolder(folder: FileSystemDirectoryHandle): Folder {
  const open = async (name: string): Promise<File> => (await folder.getFileHandle(name)).getFile();
  const make = (name: string): Promise<PrivateFileHandle> =>
    folder.getFileHandle(name, { create: true }) as Promise<PrivateFileHandle>;
  const noRoom = (): Error => new DOMException('The write was cut short.', 'QuotaExceededError');

  return {
    list: () => Array.fromAsync(folder.keys()),
    read: async (name) => new Uint8Array(await (await open(name)).arrayBuffer()),
    async readInto(name, target) {
      const file = await open(name);
      if (file.size !== target.length) return false;
      target.set(new Uint8Array(await file.arrayBuffer()));
      return true;
    },
    async create(name, bytes) {
      const handle = await (await make(name)).createSyncAccessHandle();
      try {
        // In a private window, Chromium gives a nonsensical count when it is full, and throws nothing.
        if (handle.write(bytes) !== bytes.length) throw noRoom();
        handle.flush();
      } finally {
        handle.close();
      }
    },
    async publish(name, bytes) {
      const draft = await make(draftOf(name));
      await new Blob([bytes]).stream().pipeTo(await draft.createWritable());
      if ((await draft.getFile()).size !== bytes.length) throw noRoom();
      await draft.move(name);
    },
    async mark(name) {
      await make(name);
    },
    remove: (name) => folder.removeEntry(name),
  };
}
