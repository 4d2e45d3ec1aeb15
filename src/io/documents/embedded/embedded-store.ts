import { KindlingError } from '../../../engine/core/common/errors.ts';
import { executionOrder } from '../backend.ts';
import type { Document, DocumentBackend, Modification, Selection, Write, WriteError, WriteResult } from '../backend.ts';
import { cloneData, isDocument, keyOf } from '../documents.ts';
import { queryOf, Transaction, type Query } from './transaction.ts';
import { extendedTypeOf, TEXT_FORMS } from '../extended-json.ts';
import type { DocumentLog } from '../host.ts';
import { checkLimits } from '../limits.ts';
import { UnsupportedError } from '../query/errors.ts';
import { valuesAt } from '../query/paths.ts';
import { compilePipeline } from '../query/pipeline.ts';
import { compileFindProjection, type Projection } from '../query/projection.ts';
import { systemScope } from '../query/scope.ts';
import { unique } from '../query/sets.ts';
import { compileSort, type Sorter } from '../query/sort.ts';
import { compare } from '../query/values.ts';
import { StoredCollection } from './stored-collection.ts';

/** A decimal, say, would be taken for an object here, which sums would pass over and sorts would misplace. */
function refuseServerTypes(value: unknown): void {
  if (typeof value !== 'object') return;
  if (Array.isArray(value)) return value.forEach(refuseServerTypes);
  if (!isDocument(value)) return;
  const type = extendedTypeOf(value);
  if (type && !TEXT_FORMS[type]) {
    throw new UnsupportedError(`values of the type ${type}`, 'Store a number or text, or use a MongoDB server.');
  }
  for (const name in value) refuseServerTypes(value[name]);
}

/** `$natural` is the order of insertion. */
function sorterOf(sort: NonNullable<Selection['sort']>): Sorter | undefined {
  const { length } = Object.keys(sort);
  if (length === 1 && sort.$natural) return sort.$natural < 0 ? (documents) => documents.toReversed() : undefined;
  return length > 0 ? compileSort('A sort', sort) : undefined;
}

/** The steps of a selection that follow the filter. `show` gives a copy. */
function stepsOf({ matches }: Query, { sort = {}, projection = {} }: Selection): { sort?: Sorter; show: Projection } {
  const project = compileFindProjection(projection, matches, systemScope());
  return {
    sort: sorterOf(sort),
    show: (document: Document): Document =>
      cloneData(Object.keys(projection).length > 0 ? project(document) : document),
  };
}

/** Serves collections from the kernel's memory, so that no query of a cell's runs on the page's thread. */
export class EmbeddedStore implements DocumentBackend {
  private readonly opened = new Map<string, StoredCollection>();

  constructor(private readonly log: DocumentLog) {}

  async find(name: string, filter: Document, selection: Selection): Promise<Document[]> {
    refuseServerTypes([filter, selection]);
    const query = queryOf(filter);
    const { sort, show } = stepsOf(query, selection);
    const { skip = 0, limit } = selection;
    const end = skip + (limit || Infinity);
    const found = await this.select(name, query, sort ? Infinity : end);
    return (sort?.(found) ?? found).slice(skip, end).map(show);
  }

  async count(name: string, filter: Document): Promise<number> {
    refuseServerTypes(filter);
    return (await this.select(name, queryOf(filter))).length;
  }

  async distinct(name: string, field: string, filter: Document): Promise<unknown[]> {
    refuseServerTypes(filter);
    const path = field.split('.');
    const values = (await this.select(name, queryOf(filter))).flatMap((document) => valuesAt(document, path));
    return cloneData(unique(values).sort(compare));
  }

  async aggregate(name: string, pipeline: Document[]): Promise<Document[]> {
    refuseServerTypes(pipeline);
    const joined = new Map<string, Document[]>();
    const run = compilePipeline(pipeline, (other) => {
      joined.set(other, []);
      return () => joined.get(other)!;
    });
    for (const other of joined.keys()) joined.set(other, await this.select(other, queryOf({})));
    // The pipeline applies its first filter itself. Here that only spares the scan when it fixes `_id`.
    const filter = (pipeline[0]?.$match ?? {}) as Document;
    const results = run(await this.select(name, { filter, matches: () => true }));
    results.forEach(checkLimits);
    return cloneData(results);
  }

  async write(name: string, writes: Write[], ordered: boolean): Promise<WriteResult> {
    refuseServerTypes(writes);
    const stored = this.open(name);
    return stored.commit((changes) => {
      const transaction = new Transaction(stored, changes);
      for (const position of executionOrder(writes, ordered)) {
        const { matchedCount, modifiedCount } = transaction.result;
        try {
          transaction.apply(writes[position], position);
        } catch (error) {
          const { message, code } = error as WriteError;
          // An `updateMany` that fails midway keeps its changes, but the server does not count them.
          Object.assign(transaction.result, { matchedCount, modifiedCount });
          transaction.result.failure ??= { message, code };
          if (ordered) break;
        }
      }
      return transaction.result;
    });
  }

  async findAndModify(name: string, modification: Modification): Promise<Document | null> {
    refuseServerTypes(modification);
    const { write, returnDocument } = modification;
    const query = queryOf(write.filter);
    const { sort, show } = stepsOf(query, modification);
    const stored = this.open(name);
    return stored.commit((changes) => {
      const transaction = new Transaction(stored, changes);
      const found = transaction.select(query, sort ? Infinity : 1);
      const targets = (sort?.(found) ?? found).slice(0, 1);
      transaction.apply(write, 0, targets);
      const ids = [...targets.map(({ _id }) => _id), ...Object.values(transaction.result.upsertedIds)];
      const shown = returnDocument === 'before' ? targets : ids.map((id) => transaction.get(id)!);
      return shown.map(show)[0] ?? null;
    });
  }

  async put(name: string, documents: Document[]): Promise<void> {
    refuseServerTypes(documents);
    documents.forEach(checkLimits);
    return this.open(name).commit((changes) => {
      for (const document of documents) changes.set(keyOf(document._id), document);
    });
  }

  /** Queries scan memory, so a non-unique index is ignored. */
  async createIndex(_name: string, _fields: Document, isUnique: boolean): Promise<void> {
    if (isUnique) throw new KindlingError('In the embedded store only _id is unique. Put the unique fields in _id.');
  }

  drop(name: string): Promise<void> {
    return this.open(name).drop();
  }

  collections(): Promise<string[]> {
    return this.log.collections();
  }

  private async select(name: string, query: Query, limit?: number): Promise<Document[]> {
    const stored = this.open(name);
    await stored.refresh();
    return new Transaction(stored).select(query, limit);
  }

  private open(name: string): StoredCollection {
    if (!this.opened.has(name)) this.opened.set(name, new StoredCollection(this.log, name));
    return this.opened.get(name)!;
  }
}
