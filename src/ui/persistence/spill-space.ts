// Disk space for a large write in progress. A browser keeps a new Blob in memory, but one from IndexedDB on the disk.
import { deleteDB, openDB, type IDBPDatabase } from 'idb';
import { newCellId } from '../../notebook/cell.ts';

const PREFIX = 'kindling-draft-';

export interface Spill {
  /** Gives the same bytes, on the disk. */
  store(content: Blob): Promise<Blob>;
  clear(): Promise<void>;
}

/** Deletes what closed tabs left. A tab holds a lock of its database's name for as long as it writes. */
export async function deleteAbandonedSpills(): Promise<void> {
  for (const { name } of await indexedDB.databases()) {
    if (name?.startsWith(PREFIX))
      await navigator.locks.request(name, { ifAvailable: true }, (lock) => lock && deleteDB(name));
  }
}

/** What `use` stores is deleted when it ends. If it stores nothing, no database is made. */
export async function withSpillSpace(use: (spill: Spill) => Promise<void>): Promise<void> {
  const name = PREFIX + newCellId();
  let unlock = (): void => {};
  let database: IDBPDatabase | undefined;
  const open = async (): Promise<IDBPDatabase> => {
    await new Promise((onLocked, onFailure) => {
      const held = new Promise<void>((resolve) => (unlock = resolve));
      navigator.locks.request(name, (lock) => (onLocked(lock), held)).catch(onFailure);
    });
    return openDB(name, 1, { upgrade: (created) => void created.createObjectStore('blobs', { autoIncrement: true }) });
  };
  try {
    await use({
      async store(content) {
        database ??= await open();
        return (await database.get('blobs', await database.add('blobs', content))) as Blob;
      },
      clear: async () => database?.clear('blobs'),
    });
  } finally {
    database?.close();
    // If this fails, the next page to open deletes it.
    if (database) await deleteDB(name).catch(() => {});
    unlock();
  }
}
