import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { newCellId } from '../../notebook/cell.ts';

/** The version of the stored format. A later one adds stores, such as one for history, and rewrites no record. */
const DATABASE_VERSION = 1;

export interface StoredNotebook {
  id: string;
  /** Goes up by one with each save, which is how a tab knows that another has saved since. */
  revision: number;
  title: string;
  /** The same text as the notebook's file. */
  markdown: string;
  savedAt: number;
}

interface Schema extends DBSchema {
  notebooks: { key: string; value: StoredNotebook };
}

let connection: Promise<IDBPDatabase<Schema>> | undefined;

async function database(): Promise<IDBPDatabase<Schema>> {
  const forget = (): void => void (connection = undefined);
  const opening = (connection ??= openDB<Schema>('kindling-notebooks', DATABASE_VERSION, {
    upgrade: (db) => void db.createObjectStore('notebooks', { keyPath: 'id' }),
    blocking() {
      forget();
      void opening.then((db) => db.close());
    },
    terminated: forget,
  }));
  opening.catch(forget);
  return opening;
}

/** The latest saved first. */
export async function listNotebooks(): Promise<StoredNotebook[]> {
  const all = await (await database()).getAll('notebooks');
  return all.sort((a, b) => b.savedAt - a.savedAt);
}

export async function deleteNotebook(id: string): Promise<void> {
  await (await database()).delete('notebooks', id);
}

/**
 * Saves the successor of `base`, or a new notebook if there is none. If another tab has saved over `base` in the
 * meantime, its work is left alone and this becomes a new notebook.
 */
export async function saveNotebook(
  base: StoredNotebook | undefined,
  content: Pick<StoredNotebook, 'title' | 'markdown'>,
): Promise<StoredNotebook> {
  const transaction = (await database()).transaction('notebooks', 'readwrite');
  const write = async (): Promise<StoredNotebook> => {
    const present = base && (await transaction.store.get(base.id));
    const follows = base && (!present || present.revision === base.revision);
    const identity = follows ? { id: base.id, revision: base.revision + 1 } : { id: newCellId(), revision: 1 };
    const saved = { ...identity, ...content, savedAt: Date.now() };
    await transaction.store.put(saved);
    return saved;
  };
  const [saved] = await Promise.all([write(), transaction.done]);
  return saved;
}
