import { draftOf, type Folder } from './folder.ts';

/** A folder on a disk. Tasks are bundled for the browser too, so Node's modules are fetched here and not imported. */
export function diskFolder(folder: string): Folder {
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
