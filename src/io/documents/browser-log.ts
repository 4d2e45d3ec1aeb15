import { openDB, type DBSchema, type IDBPDatabase, type IDBPTransaction } from 'idb';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { recordsAfter, type DocumentLog, type LogEntry } from './host.ts';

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

const STORES = ['records', 'heads'] as ['records', 'heads'];

/**
 * A full browser allows deletions alone, so a drop there cannot add its empty record. A head with no records stands for
 * that record, which follows the head's last.
 */
async function stateOf(
  transaction: IDBPTransaction<Schema, typeof STORES, 'readonly' | 'readwrite'>,
  collection: string,
): Promise<{ last: number; isErased: boolean }> {
  const head = await transaction.objectStore('heads').get(collection);
  const isErased = !!head && !(await transaction.objectStore('records').getKey(recordsOf(collection)));
  return { last: (head?.last ?? 0) + Number(isErased), isErased };
}

async function append(
  database: IDBPDatabase<Schema>,
  collection: string,
  { after, record, keepFrom }: LogEntry,
  onlyErases = false,
): Promise<boolean> {
  const transaction = database.transaction(STORES, 'readwrite', { durability: 'strict' });
  const [records, heads] = [transaction.objectStore('records'), transaction.objectStore('heads')];
  if ((await stateOf(transaction, collection)).last !== after) return false;
  const additions = onlyErases
    ? []
    : [
        records.add(record, [collection, after + 1]),
        heads.put({ collection, last: after + 1, isDropped: record.length === 0 }),
      ];
  await Promise.all([...additions, records.delete(recordsOf(collection, 0, keepFrom - 1)), transaction.done]).catch(
    (error: unknown) => {
      // When storage is full, the requests only say that they were aborted. The transaction knows why.
      throw transaction.error ?? error;
    },
  );
  return true;
}

/** The log in IndexedDB, whose transactions isolate tabs from one another. */
export const browserLog: DocumentLog = {
  read: (collection, after) =>
    withDatabase(async (database) => {
      const transaction = database.transaction(STORES);
      const state = await stateOf(transaction, collection);
      if (state.isErased) return { first: state.last, last: state.last, records: [new Uint8Array(0)] };
      const store = transaction.objectStore('records');
      const kept = (await store.getAllKeys(recordsOf(collection))).map(([, number]) => number);
      const { first, last, wanted } = recordsAfter(kept, after);
      return { first, last, records: wanted.length > 0 ? await store.getAll(recordsOf(collection, wanted[0])) : [] };
    }),

  append: (collection, entry) =>
    withDatabase((database) =>
      append(database, collection, entry).catch((error: Error) => {
        if (entry.record.length > 0 || error.name !== 'QuotaExceededError') throw error;
        return append(database, collection, entry, true);
      }),
    ),

  collections: () =>
    withDatabase(async (database) => {
      const transaction = database.transaction(STORES);
      const names: string[] = [];
      for (const { collection, isDropped } of await transaction.objectStore('heads').getAll())
        if (!isDropped && !(await stateOf(transaction, collection)).isErased) names.push(collection);
      return names;
    }),
};
