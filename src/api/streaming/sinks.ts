import type { Document } from '../../io/documents/backend.ts';
import { checkId, copyData, isDocument } from '../../io/documents/documents.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { encodeLocalRecords, parallelize } from '../../engine/rdd/sources.ts';
import { noneMalformed, noteMalformed } from '../../engine/streaming/batch/malformed.ts';
import { callBackend } from '../db/backend.ts';
import { RDD } from '../rdd/rdd.ts';
import type { Session } from '../session/session.ts';
import type { BatchInfo, Sink } from '../../engine/streaming/query/pipeline.ts';

export function callingWithRdd<T>(session: Session, visit: (batch: RDD<T>, info: BatchInfo) => unknown): Sink {
  return async (events, info) => {
    const plan = parallelize([], { method: 'batch', ...encodeLocalRecords(events) });
    await visit(new RDD<T>(session, { ...plan, isTransient: true }), info);
  };
}

/** For events that are known to be documents, and that nothing else will change. */
export function storingAsTheyAre(session: Session, collection: string): Sink {
  return (documents) => callBackend(session, 'put', collection, documents as Document[]);
}

function documentOf(event: unknown): Document {
  const document = Array.isArray(event) && event.length === 2 ? { _id: event[0], value: event[1] } : event;
  if (!isDocument(document) || document._id === undefined) {
    throw new KindlingError('saveTo takes objects with an _id, or [key, value] pairs.');
  }
  // An array is a usual key, but cannot be an id.
  const _id: unknown =
    document !== event && Array.isArray(document._id) ? Object.fromEntries(document._id.entries()) : document._id;
  checkId(_id);
  return copyData({ ...document, _id });
}

export function storing(session: Session, collection: string): Sink {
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
