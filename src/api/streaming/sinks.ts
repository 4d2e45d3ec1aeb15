import { KindlingError } from '../../engine/core/common/errors.ts';
import { encodeLocalRecords, parallelize } from '../../engine/rdd/sources.ts';
import { noneMalformed, noteMalformed } from '../../engine/streaming/batch/malformed.ts';
import type { BatchInfo, Sink } from '../../engine/streaming/query/pipeline.ts';
import type { Document } from '../../io/documents/backend.ts';
import { checkId, copyData, isDocument } from '../../io/documents/documents.ts';
import { callBackend } from '../db/backend.ts';
import { RDD } from '../rdd/rdd.ts';
import type { Session } from '../session/session.ts';

export function foreachBatchSink<T>(session: Session, visit: (batch: RDD<T>, info: BatchInfo) => unknown): Sink {
  return async (events, info) => {
    const plan = parallelize([], { method: 'batch', ...encodeLocalRecords(events) });
    await visit(new RDD<T>(session, { ...plan, isTransient: true }), info);
  };
}

/** Stores events without checking or copying them. They must be valid documents that nothing else will mutate. */
export function uncheckedDocumentSink(session: Session, collection: string): Sink {
  session.noteCollection(collection, 'changed');
  return (documents) => callBackend(session, 'put', collection, documents as Document[]);
}

function documentOf(event: unknown): Document {
  const document = Array.isArray(event) && event.length === 2 ? { _id: event[0], value: event[1] } : event;
  if (!isDocument(document) || document._id === undefined) {
    throw new KindlingError('saveTo takes objects with an _id, or [key, value] pairs.');
  }
  // An array is a common key but not a valid id, so it becomes an object.
  const _id: unknown =
    document !== event && Array.isArray(document._id) ? Object.fromEntries(document._id.entries()) : document._id;
  checkId(_id);
  return copyData({ ...document, _id });
}

export function documentSink(session: Session, collection: string): Sink {
  session.noteCollection(collection, 'changed');
  return async (events) => {
    const malformed = noneMalformed();
    const documents: Document[] = [];
    for (const event of events) {
      try {
        documents.push(documentOf(event));
      } catch (error) {
        noteMalformed(malformed, event, error);
      }
    }
    if (documents.length > 0) await callBackend(session, 'put', collection, documents);
    return malformed;
  };
}
