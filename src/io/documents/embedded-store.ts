import { KindlingError } from '../../engine/core/common/errors.ts';
import { DUPLICATE_KEY, noWrites, WriteError } from './backend.ts';
import type { Document, Write, DocumentBackend, Modification, Selection, WriteResult } from './backend.ts';
import { checkId, copyData, isDocument, keyOf, newId } from './documents.ts';
import type { DocumentLog } from './host.ts';
import { matcherOf, updated, aggregate, project, sorted, valuesAt } from './query.ts';
import { type Changes, StoredCollection } from './stored-collection.ts';

type Change = Extract<Write, { kind: 'update' | 'replace' }>;

function isLiteral(condition: unknown): boolean {
  const hasOperators = isDocument(condition) && Object.keys(condition).some((name) => name.startsWith('$'));
  return !hasOperators && !(condition instanceof RegExp);
}

/** The fields to which a filter allows only one value. */
function fixedFields(filter: Document): [path: string, value: unknown][] {
  return Object.entries(filter).flatMap(([path, condition]): [string, unknown][] => {
    if (path === '$and') return (condition as Document[]).flatMap(fixedFields);
    if (path.startsWith('$')) return [];
    if (isLiteral(condition)) return [[path, condition]];
    return isDocument(condition) && '$eq' in condition ? [[path, condition.$eq]] : [];
  });
}

/** A collection as it stands after some writes that are not yet committed. */
class Transaction {
  readonly result = noWrites();

  constructor(
    private readonly stored: StoredCollection,
    private readonly changes: Changes = new Map(),
  ) {}

  get(id: unknown): Document | undefined {
    const key = keyOf(id);
    return this.changes.has(key) ? (this.changes.get(key) ?? undefined) : this.stored.get(key);
  }

  /** Returns the stored documents, not copies, in the order of insertion. A filter that fixes `_id` needs no scan. */
  select(filter: Document, limit = Infinity): Document[] {
    const id = fixedFields(filter).find(([path]) => path === '_id');
    const isOnlyId = id && Object.keys(filter).length === 1 && isLiteral(filter._id) && '_id' in filter;
    const matches = isOnlyId ? () => true : matcherOf(filter);
    const found: Document[] = [];
    for (const document of id ? [this.get(id[1])] : this.all()) {
      if (document && matches(document) && found.push(document) >= limit) break;
    }
    return found;
  }

  /** `targets` are the documents that an update, a replacement or a deletion applies to, if they are chosen already. */
  apply(write: Write, position: number, targets?: Document[]): void {
    const { result } = this;
    if (write.kind === 'insert') {
      this.insert(write.document);
      result.insertedCount++;
      return;
    }
    targets ??= this.select(write.filter, write.kind !== 'replace' && write.many ? Infinity : 1);
    if (write.kind === 'delete') {
      for (const { _id } of targets) this.changes.set(keyOf(_id), null);
      result.deletedCount += targets.length;
    } else if (targets.length > 0 || !write.upsert) {
      for (const target of targets) this.change(target, write);
    } else {
      result.upsertedIds[position] = this.upsert(write);
      result.upsertedCount++;
    }
  }

  private *all(): Generator<Document | null | undefined> {
    const { stored, changes } = this;
    for (const [key, document] of stored) yield changes.has(key) ? changes.get(key) : document;
    for (const [key, document] of changes) if (!stored.get(key)) yield document;
  }

  private insert(document: Document): void {
    checkId(document._id);
    const key = keyOf(document._id);
    if (this.get(document._id)) throw new WriteError(`E11000 duplicate key: the _id ${key} is taken.`, DUPLICATE_KEY);
    this.changes.set(key, document);
  }

  private change(target: Document, write: Change): void {
    const changed = { _id: target._id, ...rewritten(target, write, write.filter) };
    const key = keyOf(target._id);
    if (keyOf(changed._id) !== key) throw new KindlingError(`The _id of the document ${key} cannot be changed.`);
    this.result.matchedCount++;
    if (keyOf(changed) === keyOf(target)) return;
    this.changes.set(key, changed);
    this.result.modifiedCount++;
  }

  /** Gives the new document's id. */
  private upsert(write: Change): unknown {
    const onInsert = write.kind === 'update' && !Array.isArray(write.update) && write.update.$setOnInsert;
    const fixed = fixedFields(write.filter);
    const toSet = write.kind === 'update' && !Array.isArray(write.update) ? (write.update.$set as Document) : undefined;
    const { _id = toSet?._id, ...fields }: Document = { ...Object.fromEntries(fixed), ...(onInsert as Document) };
    const start = updated(_id === undefined ? {} : { _id }, {}, { $set: fields });
    const document = { _id: _id === undefined ? newId() : _id, ...rewritten(start, write, {}) };
    this.insert(document);
    return document._id;
  }
}

function rewritten(document: Document, write: Change, filter: Document): Document {
  if (write.kind === 'replace') return write.replacement;
  if (Array.isArray(write.update)) return copyData(updated(copyData(document), {}, write.update));
  const { $setOnInsert: _, ...operators } = write.update;
  // Setting _id to the value that it has is allowed, as in `{ $set: wholeDocument }`, but mingo refuses it.
  if (isDocument(operators.$set) && '_id' in operators.$set && keyOf(operators.$set._id) === keyOf(document._id)) {
    const { _id, ...fields } = operators.$set;
    operators.$set = fields;
  }
  return updated(copyData(document), filter, operators, write.arrayFilters);
}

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
