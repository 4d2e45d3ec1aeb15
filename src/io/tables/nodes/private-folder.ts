import { draftOf } from '../catalogue/file-names.ts';
import type { Folder } from './folder.ts';

/** What every browser has for private files, and TypeScript's types for a page lack. */
interface PrivateFileHandle extends FileSystemFileHandle {
  move(name: string): Promise<void>;
  createSyncAccessHandle(): Promise<{ write(bytes: Uint8Array): number; flush(): void; close(): void }>;
}

/** A folder of the origin's private file system. Reading locks nothing, so it never hinders another tab. */
export function privateFolder(folder: FileSystemDirectoryHandle): Folder {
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
