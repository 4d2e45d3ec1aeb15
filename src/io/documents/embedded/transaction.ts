import { KindlingError } from '../../../engine/core/common/errors.ts';
import { DUPLICATE_KEY, noWrites, WriteError, type Document, type Write } from '../backend.ts';
import { checkId, keyOf, newId } from '../documents.ts';
import { checkLimits } from '../limits.ts';
import { compileFilter, equalitiesOf, type Matcher } from '../query/filter.ts';
import { systemScope } from '../query/scope.ts';
import { checkUpsertFilter, compileUpdate, upsertBase, type Updater } from '../query/update.ts';
import { isIdentical } from '../query/values.ts';
import { Changes, type StoredCollection } from './stored-collection.ts';

export interface Query {
  filter: Document;
  matches: Matcher;
}

export function queryOf(filter: Document): Query {
  return { filter, matches: compileFilter(filter, systemScope()) };
}

function checkSameId(before: Document, after: Document): void {
  const key = keyOf(before._id);
  if (keyOf(after._id) !== key) throw new KindlingError(`The _id of the document ${key} cannot be changed.`);
}

/** A collection as it stands after some writes that are not yet committed. */
export class Transaction {
  readonly result = noWrites();

  constructor(
    private readonly stored: StoredCollection,
    private readonly changes: Changes = new Changes(),
  ) {}

  get(id: unknown): Document | undefined {
    const key = keyOf(id);
    return this.changes.has(key) ? (this.changes.get(key) ?? undefined) : this.stored.get(key);
  }

  /** Returns the stored documents, not copies, in the order of insertion. A filter that fixes `_id` needs no scan. */
  select({ filter, matches }: Query, limit = Infinity): Document[] {
    const id = equalitiesOf(filter).find(([path]) => path === '_id');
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
    const query = queryOf(write.filter);
    targets ??= this.select(query, write.kind !== 'replace' && write.many ? Infinity : 1);
    if (write.kind === 'delete') {
      for (const { _id } of targets) this.changes.set(keyOf(_id), null);
      result.deletedCount += targets.length;
      return;
    }
    if (write.upsert) checkUpsertFilter(write.filter);
    const update: Updater =
      write.kind === 'replace' ? () => write.replacement : compileUpdate(write.update, write.arrayFilters);
    for (const target of targets) this.replace(target, update(target, query.matches));
    if (targets.length > 0 || !write.upsert) return;
    const base = upsertBase(write.filter, write.kind === 'replace');
    const { _id = newId(), ...fields } = { _id: base._id, ...update(base) };
    if ('_id' in base) checkSameId(base, { _id });
    this.insert({ _id, ...fields });
    result.upsertedIds[position] = _id;
    result.upsertedCount++;
  }

  private *all(): Generator<Document | null | undefined> {
    const { stored, changes } = this;
    for (const [key, document] of stored)
      if (!changes.reinserted.has(key)) yield changes.has(key) ? changes.get(key) : document;
    for (const [key, document] of changes) if (!stored.get(key) || changes.reinserted.has(key)) yield document;
  }

  private insert(document: Document): void {
    checkId(document._id);
    checkLimits(document);
    const key = keyOf(document._id);
    if (this.get(document._id)) throw new WriteError(`E11000 duplicate key: the _id ${key} is taken.`, DUPLICATE_KEY);
    if (this.changes.delete(key)) this.changes.reinserted.add(key);
    this.changes.set(key, document);
  }

  /** As on the server, a result without an `_id` keeps the old one, and always counts as a change. */
  private replace(target: Document, result: Document): void {
    const changed = { _id: target._id, ...result };
    checkSameId(target, changed);
    if (!isIdentical(result, target)) {
      checkLimits(changed);
      this.changes.set(keyOf(target._id), changed);
      this.result.modifiedCount++;
    }
    this.result.matchedCount++;
  }
}
