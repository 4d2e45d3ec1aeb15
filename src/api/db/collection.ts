import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is, refuseUnused } from '../../engine/core/common/options.ts';
import { noWrites, WriteError } from '../../io/documents/backend.ts';
import type { Document, Modification, Selection, Write, WriteResult } from '../../io/documents/backend.ts';
import { copyData } from '../../io/documents/documents.ts';
import { toOutput, type Output } from '../outputs/output.ts';
import type { Session } from '../session/session.ts';
import {
  deleteWrite,
  filterOf,
  insertWrite,
  IS_DOCUMENT,
  replaceWrite,
  SELECTION_RULES,
  UPDATE_RULES,
} from './arguments.ts';
import { updateWrite, writeOf, type BulkOperation, type Update, type UpdateOptions } from './arguments.ts';
import { callBackend } from './backend.ts';
import { Cursor, FindCursor } from './cursor.ts';

export interface UpdateResult {
  acknowledged: true;
  matchedCount: number;
  modifiedCount: number;
  upsertedCount: number;
  /** Null unless a document was inserted. */
  upsertedId: unknown;
}

export interface ModifyOptions extends Pick<Selection, 'sort' | 'projection'> {
  /** Which version of the document to give. The default is `before`. */
  returnDocument?: 'before' | 'after';
}

export interface BulkOptions {
  /** Whether to stop at the first write that fails. True by default. */
  ordered?: boolean;
}

const { sort, projection } = SELECTION_RULES;
const MODIFY_RULES = { sort, projection, returnDocument: is.oneOf(['before', 'after']) };

/** Documents by `_id`, with the methods and the query language of MongoDB. A write is on disk when it resolves. */
export class Collection<T extends object = Document> {
  readonly #session: Session;

  constructor(
    session: Session,
    readonly collectionName: string,
  ) {
    this.#session = session;
  }

  /** A cursor over the documents that match. */
  find(filter: Document = {}, options: Selection = {}): FindCursor<T> {
    const checked = filterOf(filter);
    const fetch = (selection: Selection): Promise<unknown> =>
      callBackend(this.#session, 'find', this.collectionName, checked, selection);
    return new FindCursor(fetch as (selection: Selection) => Promise<T[]>, options);
  }

  /** The first match, or null. */
  async findOne(filter: Document = {}, options: Omit<Selection, 'limit'> = {}): Promise<T | null> {
    refuseUnused<Selection>('findOne', options, ['limit'], 'on one document');
    return this.find(filter, options).limit(1).next();
  }

  /** How many documents match. */
  async countDocuments(filter: Document = {}): Promise<number> {
    return callBackend(this.#session, 'count', this.collectionName, filterOf(filter));
  }

  /** The same as `countDocuments()`. */
  estimatedDocumentCount(): Promise<number> {
    return this.countDocuments();
  }

  /** The different values of a field. An array counts as its elements. */
  async distinct(field: string, filter: Document = {}): Promise<unknown[]> {
    checkArgument('The field given to distinct', field, is.text);
    return callBackend(this.#session, 'distinct', this.collectionName, field, filterOf(filter));
  }

  /** A cursor over the result of a pipeline of MongoDB's stages. */
  aggregate<Result = Document>(pipeline: Document[]): Cursor<Result> {
    checkArgument('The pipeline given to aggregate', pipeline, is.arrayOf(IS_DOCUMENT));
    if (pipeline.some((stage) => '$out' in stage || '$merge' in stage)) {
      throw new KindlingError('A pipeline cannot write with $out or $merge. Give its documents to insertMany instead.');
    }
    const stages = copyData(pipeline, { allowsFunctions: true });
    return new Cursor(() => callBackend(this.#session, 'aggregate', this.collectionName, stages) as Promise<Result[]>);
  }

  /** A document without an `_id` is given one. An `_id` that is taken is an error with the `code` 11000. */
  async insertOne(document: T): Promise<{ acknowledged: true; insertedId: unknown }> {
    return { acknowledged: true, insertedId: (await this.insertMany([document])).insertedIds[0] };
  }

  /** Adds the documents. One without an `_id` is given one. */
  async insertMany(
    documents: readonly T[],
    options: BulkOptions = {},
  ): Promise<{ acknowledged: true; insertedCount: number; insertedIds: Record<number, unknown> }> {
    checkArgument('The documents to insert', documents, is.arrayOf(IS_DOCUMENT));
    const writes = documents.map(insertWrite);
    const { insertedCount } = await this.#write(writes, options);
    const insertedIds = Object.fromEntries(writes.map(({ document }, i) => [i, copyData(document._id)]));
    return { acknowledged: true, insertedCount, insertedIds };
  }

  /** Changes the first document that matches, by operators such as `$set`. */
  async updateOne(filter: Document, update: Update, options: UpdateOptions = {}): Promise<UpdateResult> {
    return this.#update(updateWrite(filter, update, false, options));
  }

  /** Changes every document that matches, by operators such as `$set`. */
  async updateMany(filter: Document, update: Update, options: UpdateOptions = {}): Promise<UpdateResult> {
    return this.#update(updateWrite(filter, update, true, options));
  }

  /** Replaces the first document that matches, and keeps its `_id`. */
  async replaceOne(filter: Document, replacement: T, options: { upsert?: boolean } = {}): Promise<UpdateResult> {
    const { upsert } = checkOptions('replaceOne', options, { upsert: is.boolean });
    return this.#update(replaceWrite(filter, replacement, upsert));
  }

  /** Deletes the first document that matches. */
  async deleteOne(filter: Document = {}): Promise<{ acknowledged: true; deletedCount: number }> {
    return { acknowledged: true, deletedCount: (await this.#write([deleteWrite(filter, false)])).deletedCount };
  }

  /** Deletes every document that matches. */
  async deleteMany(filter: Document = {}): Promise<{ acknowledged: true; deletedCount: number }> {
    return { acknowledged: true, deletedCount: (await this.#write([deleteWrite(filter, true)])).deletedCount };
  }

  /** As `updateOne`, and gives the document: by default as it was before. */
  async findOneAndUpdate(
    filter: Document,
    update: Update,
    options: ModifyOptions & UpdateOptions = {},
  ): Promise<T | null> {
    const { upsert, arrayFilters, ...rest } = checkOptions('findOneAndUpdate', options, {
      ...MODIFY_RULES,
      ...UPDATE_RULES,
    });
    return this.#modify(updateWrite(filter, update, false, { upsert, arrayFilters }), rest);
  }

  /** As `replaceOne`, and gives the document: by default as it was before. */
  async findOneAndReplace(
    filter: Document,
    replacement: T,
    options: ModifyOptions & { upsert?: boolean } = {},
  ): Promise<T | null> {
    const { upsert, ...rest } = checkOptions('findOneAndReplace', options, { ...MODIFY_RULES, upsert: is.boolean });
    return this.#modify(replaceWrite(filter, replacement, upsert), rest);
  }

  /** As `deleteOne`, and gives the document, or null. */
  async findOneAndDelete(filter: Document, options: Pick<Selection, 'sort' | 'projection'> = {}): Promise<T | null> {
    return this.#modify(deleteWrite(filter, false), checkOptions('findOneAndDelete', options, { sort, projection }));
  }

  /** Many writes in one commit, which is much faster than one by one. */
  async bulkWrite(
    operations: readonly BulkOperation[],
    options: BulkOptions = {},
  ): Promise<Omit<WriteResult, 'failure'>> {
    checkArgument('The operations given to bulkWrite', operations, is.arrayOf(IS_DOCUMENT));
    return this.#write(operations.map(writeOf), options);
  }

  /** Makes an index on a MongoDB server. The embedded store scans memory and needs none, and refuses a `unique` one. */
  async createIndex(fields: Record<string, 1 | -1>, options: { unique?: boolean } = {}): Promise<void> {
    checkArgument('The fields given to createIndex', fields, sort);
    const { unique = false } = checkOptions('createIndex', options, { unique: is.boolean });
    await callBackend(this.#session, 'createIndex', this.collectionName, fields, unique);
  }

  /** Removes the collection, if it exists. */
  async drop(): Promise<void> {
    await callBackend(this.#session, 'drop', this.collectionName);
  }

  [toOutput](): Promise<Output> {
    return this.find()[toOutput]();
  }

  async #write(writes: Write[], options: BulkOptions = {}): Promise<WriteResult> {
    const { ordered = true } = checkOptions('A write', options, { ordered: is.boolean });
    if (writes.length === 0) return noWrites();
    const result = await callBackend(this.#session, 'write', this.collectionName, writes, ordered);
    if (result.failure) throw new WriteError(result.failure.message, result.failure.code);
    return result;
  }

  async #update(write: Write): Promise<UpdateResult> {
    const { matchedCount, modifiedCount, upsertedCount, upsertedIds } = await this.#write([write]);
    return { acknowledged: true, matchedCount, modifiedCount, upsertedCount, upsertedId: copyData(upsertedIds[0]) };
  }

  #modify(write: Modification['write'], options: ModifyOptions): Promise<T | null> {
    const modification: Modification = { write, returnDocument: 'before', ...copyData(options) };
    return callBackend(this.#session, 'findAndModify', this.collectionName, modification) as Promise<T | null>;
  }
}
