import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Document, DocumentBackend, Modification, Selection, Write, WriteError, WriteResult } from './backend.ts';
import { copyData, isDocument, keyOf } from './documents.ts';
import type { DocumentLog } from './host.ts';
import { aggregate, project, sorted, valuesAt } from './query.ts';
import { StoredCollection } from './stored-collection.ts';
import { Transaction } from './transaction.ts';

/** The collections that a pipeline's `$lookup`, `$graphLookup` and `$unionWith` stages read. */
function collectionsNamedIn(part: unknown): string[] {
  if (Array.isArray(part)) return part.flatMap(collectionsNamedIn);
  if (!isDocument(part)) return [];
  return Object.entries(part).flatMap(([name, value]) =>
    typeof value === 'string' && ['from', 'coll', '$unionWith'].includes(name) ? [value] : collectionsNamedIn(value),
  );
}

/** Serves collections from the kernel's memory, so that no query of a cell's runs on the page's thread. */
export class EmbeddedStore implements DocumentBackend {
  private readonly opened = new Map<string, StoredCollection>();

  constructor(private readonly log: DocumentLog) {}

  async find(name: string, filter: Document, { projection, sort, skip = 0, limit }: Selection): Promise<Document[]> {
    const end = skip + (limit || Infinity);
    const found = await this.select(name, filter, sort ? Infinity : end);
    return project(copyData((sort ? sorted(found, sort) : found).slice(skip, end)), filter, projection);
  }

  async count(name: string, filter: Document): Promise<number> {
    return (await this.select(name, filter)).length;
  }

  async distinct(name: string, field: string, filter: Document): Promise<unknown[]> {
    const values = (await this.select(name, filter)).flatMap((document) => valuesAt(document, field));
    const present = values.filter((value) => value !== undefined);
    const distinct = [...new Map(present.map((value) => [keyOf(value), { value }])).values()];
    return copyData(sorted(distinct, { value: 1 }).map(({ value }) => value));
  }

  async aggregate(name: string, pipeline: Document[]): Promise<Document[]> {
    const others = new Map<string, Document[]>();
    for (const other of new Set(collectionsNamedIn(pipeline))) others.set(other, await this.find(other, {}, {}));
    const filter = pipeline[0]?.$match as Document | undefined;
    return aggregate(await this.find(name, filter ?? {}, {}), pipeline.slice(filter ? 1 : 0), others);
  }

  write(name: string, writes: Write[], ordered: boolean): Promise<WriteResult> {
    const stored = this.open(name);
    return stored.commit((changes) => {
      const transaction = new Transaction(stored, changes);
      for (const [position, write] of writes.entries()) {
        try {
          transaction.apply(write, position);
        } catch (error) {
          const { message, code } = error as WriteError;
          transaction.result.failure ??= { message, code };
          if (ordered) break;
        }
      }
      return transaction.result;
    });
  }

  findAndModify(name: string, { write, sort, projection, returnDocument }: Modification): Promise<Document | null> {
    const stored = this.open(name);
    return stored.commit((changes) => {
      const transaction = new Transaction(stored, changes);
      const found = transaction.select(write.filter, sort ? Infinity : 1);
      const targets = (sort ? sorted(found, sort) : found).slice(0, 1);
      transaction.apply(write, 0, targets);
      const ids = [...targets.map(({ _id }) => _id), ...Object.values(transaction.result.upsertedIds)];
      const shown = returnDocument === 'before' ? targets : ids.map((id) => transaction.get(id)!);
      return project(copyData(shown), write.filter, projection)[0] ?? null;
    });
  }

  put(name: string, documents: Document[]): Promise<void> {
    return this.open(name).commit((changes) => {
      for (const document of documents) changes.set(keyOf(document._id), document);
    });
  }

  /** Queries scan memory, so a non-unique index is ignored. */
  async createIndex(_name: string, _fields: Document, unique: boolean): Promise<void> {
    if (unique) throw new KindlingError('In the embedded store only _id is unique. Put the unique fields in _id.');
  }

  drop(name: string): Promise<void> {
    return this.open(name).drop();
  }

  collections(): Promise<string[]> {
    return this.log.collections();
  }

  private async select(name: string, filter: Document, limit?: number): Promise<Document[]> {
    const stored = this.open(name);
    await stored.refresh();
    return new Transaction(stored).select(filter, limit);
  }

  private open(name: string): StoredCollection {
    if (!this.opened.has(name)) this.opened.set(name, new StoredCollection(this.log, name));
    return this.opened.get(name)!;
  }
}
