import { openDB, type DBSchema, type IDBPDatabase } from 'idb';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { recordsAfter, type DocumentLog } from './host.ts';

/** The version of the database, and of the records' format. */
const VERSION = 1;

interface Schema extends DBSchema {
  records: { key: [collection: string, number: number]; value: Uint8Array };
  heads: { key: string; value: { collection: string; last: number; isDropped: boolean } };
}

function recordsOf(collection: string, from = 0, to = Infinity): IDBKeyRange {
  return IDBKeyRange.bound([collection, from], [collection, to]);
}

let opening: Promise<IDBPDatabase<Schema>> | undefined;

async function withDatabase<T>(work: (database: IDBPDatabase<Schema>) => Promise<T>): Promise<T> {
  try {
    opening ??= openDB<Schema>('kindling-documents', VERSION, {
      upgrade(database) {
        database.createObjectStore('records');
        database.createObjectStore('heads', { keyPath: 'collection' });
      },
    });
    return await work(await opening);
  } catch (error) {
    opening = undefined;
    const { name, message } = error as Error;
    const advice =
      name === 'QuotaExceededError'
        ? 'It is full, so this write was not made. What was stored before is safe. Drop a collection, or remove some files.'
        : message;
    throw new KindlingError(`spark.db cannot use the browser's storage. ${advice}`);
  }
}

/** The log in IndexedDB, whose transactions isolate tabs from one another. */
export const browserLog: DocumentLog = {
  read: (collection, after) =>
    withDatabase(async (database) => {
      const { store } = database.transaction('records');
      const kept = (await store.getAllKeys(recordsOf(collection))).map(([, number]) => number);
      const { first, last, wanted } = recordsAfter(kept, after);
      return { first, last, records: wanted.length > 0 ? await store.getAll(recordsOf(collection, wanted[0])) : [] };
    }),

  append: (collection, { after, record, keepFrom }) =>
    withDatabase(async (database) => {
      const transaction = database.transaction(['records', 'heads'], 'readwrite', { durability: 'strict' });
      const [records, heads] = [transaction.objectStore('records'), transaction.objectStore('heads')];
      if (((await heads.get(collection))?.last ?? 0) !== after) return false;
      await Promise.all([
        records.add(record, [collection, after + 1]),
        records.delete(recordsOf(collection, 0, keepFrom - 1)),
        heads.put({ collection, last: after + 1, isDropped: record.length === 0 }),
        transaction.done,
      ]).catch((error: unknown) => {
        // When storage is full, the requests only say that they were aborted. The transaction knows why.
        throw transaction.error ?? error;
      });
      return true;
    }),

  collections: () =>
    withDatabase(async (database) =>
      (await database.getAll('heads')).filter(({ isDropped }) => !isDropped).map(({ collection }) => collection),
    ),
};
