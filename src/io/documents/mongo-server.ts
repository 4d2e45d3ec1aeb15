import { MongoBulkWriteError, MongoClient } from 'mongodb';
import type { AnyBulkWriteOperation, BulkWriteResult, Collection, Db } from 'mongodb';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { executionOrder } from './backend.ts';
import type { Document, DocumentBackend, Modification, Write, WriteResult } from './backend.ts';
import { fromServer, toServer } from './bson-values.ts';
import type { DocumentServer } from './host.ts';

const DEFAULT_DATABASE = 'kindling';
const CONNECT_TIMEOUT_MS = 10_000;

function operationOf(write: Write): AnyBulkWriteOperation {
  if (write.kind === 'insert') return { insertOne: { document: write.document } };
  const { filter } = write;
  if (write.kind === 'delete') return write.many ? { deleteMany: { filter } } : { deleteOne: { filter } };
  const { upsert } = write;
  if (write.kind === 'replace') return { replaceOne: { filter, replacement: write.replacement, upsert } };
  const change = { filter, update: write.update, upsert, arrayFilters: write.arrayFilters };
  return write.many ? { updateMany: change } : { updateOne: change };
}

/** `positions` are those that the caller gave the writes, in the order in which they were sent. */
function countsOf(result: BulkWriteResult, positions: number[]): WriteResult {
  const { insertedCount, matchedCount, modifiedCount, deletedCount, upsertedCount } = result;
  const upsertedIds = Object.fromEntries(
    Object.entries(result.upsertedIds).map(([i, id]) => [positions[Number(i)], id]),
  );
  return { insertedCount, matchedCount, modifiedCount, deletedCount, upsertedCount, upsertedIds };
}

async function writeAll(collection: Collection, writes: Write[], ordered: boolean): Promise<WriteResult> {
  // The driver misnumbers the upserts of unordered writes, unless they are already in its order.
  const positions = executionOrder(writes, ordered);
  const operations = positions.map((position) => operationOf(toServer(writes[position])));
  try {
    return countsOf(await collection.bulkWrite(operations, { ordered }), positions);
  } catch (error) {
    if (!(error instanceof MongoBulkWriteError) || typeof error.code !== 'number') throw error;
    return { ...countsOf(error.result, positions), failure: { message: error.message, code: error.code } };
  }
}

function modify(collection: Collection, { write, ...options }: Modification): Promise<Document | null> {
  if (write.kind === 'delete') return collection.findOneAndDelete(write.filter, options);
  const { filter, upsert } = write;
  return write.kind === 'replace'
    ? collection.findOneAndReplace(filter, write.replacement, { ...options, upsert })
    : collection.findOneAndUpdate(filter, write.update, { ...options, upsert, arrayFilters: write.arrayFilters });
}

/**
 * Masks the secrets of `url` in a text. A malformed URL may be misread and partly quoted, so their parts are masked
 * too.
 */
export function withoutSecrets(text: string, url: string): string {
  const password = /^(?:[\w+]+:\/\/)?[^:]*:(.*)@/s.exec(url)?.[1] ?? '';
  const inOptions = [...url.matchAll(/(?:password|token|secret)[=:]([^&,]+)/gi)].map(([, secret]) => secret);
  const secrets = [password, ...inOptions].flatMap((secret) => [
    secret,
    unescape(secret),
    ...secret.split(/[@/:?#,]/).filter((part) => part.length > 2),
  ]);
  return secrets.filter(Boolean).reduce((cleaned, secret) => cleaned.replaceAll(secret, '***'), text);
}

/** Connects at the first call. The URL stays on the main thread, and its password is masked in every error. */
export function mongoServer(url: string): DocumentServer {
  let client: MongoClient | undefined;

  function database(): Db {
    try {
      const timeout = /serverSelectionTimeoutMS=/i.test(url) ? {} : { serverSelectionTimeoutMS: CONNECT_TIMEOUT_MS };
      client ??= new MongoClient(url, {
        ...timeout,
        useBigInt64: true,
        bsonRegExp: true,
        ignoreUndefined: true,
        journal: true,
      });
    } catch {
      // The MongoDB driver's error may quote any part of the URL, so it is not passed on.
      throw new KindlingError(
        'the URL is not valid. Write it as mongodb://user:password@host:port/database, with any of : / ? # [ ] @ % in ' +
          'the password percent-encoded, and check its options.',
      );
    }
    return client.db(/:\/\/[^/]*\/[^?]/.test(url) ? undefined : DEFAULT_DATABASE);
  }

  async function ask<T>(work: (db: Db) => Promise<unknown>): Promise<T> {
    try {
      return fromServer(await work(database())) as T;
    } catch (error) {
      throw new KindlingError(`MongoDB: ${withoutSecrets((error as Error).message, url)}`);
    }
  }

  const server: DocumentBackend = {
    find: (name, filter, selection) =>
      ask((db) => db.collection(name).find(toServer(filter), toServer(selection)).toArray()),
    count: (name, filter) => ask((db) => db.collection(name).countDocuments(toServer(filter))),
    distinct: (name, field, filter) => ask((db) => db.collection(name).distinct(field, toServer(filter))),
    aggregate: (name, pipeline) => ask((db) => db.collection(name).aggregate(toServer(pipeline)).toArray()),
    write: (name, writes, ordered) => ask((db) => writeAll(db.collection(name), writes, ordered)),
    findAndModify: (name, modification) => ask((db) => modify(db.collection(name), toServer(modification))),
    async put(name, documents) {
      const writes = documents.map((replacement): Write => ({
        kind: 'replace',
        filter: { _id: { $eq: replacement._id } },
        replacement,
        upsert: true,
      }));
      const { failure } = await server.write(name, writes, true);
      if (failure) throw new KindlingError(`MongoDB: ${failure.message}`);
    },
    createIndex: (name, fields, unique) =>
      ask((db) => db.collection(name).createIndex(fields as Record<string, 1>, { unique })),
    drop: (name) => ask((db) => db.collection(name).drop()),
    collections: () =>
      ask((db) =>
        db
          .listCollections({}, { nameOnly: true })
          .map(({ name }) => name)
          .toArray(),
      ),
  };
  return { server, close: async () => client?.close() };
}
