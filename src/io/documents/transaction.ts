import { KindlingError } from '../../engine/core/common/errors.ts';
import { DUPLICATE_KEY, noWrites, WriteError, type Document, type Write } from './backend.ts';
import { checkId, copyData, isDocument, keyOf, newId } from './documents.ts';
import { matcherOf } from './query.ts';
import type { Changes, StoredCollection } from './stored-collection.ts';
import { updated } from './update.ts';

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
export class Transaction {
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
