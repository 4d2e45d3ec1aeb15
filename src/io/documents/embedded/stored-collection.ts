import { decodeValue, encodeValue } from '../../../engine/data/values/codec.ts';
import type { Document } from '../backend.ts';
import { keyOf } from '../documents.ts';
import type { DocumentLog } from '../host.ts';

/** Stored documents are never changed, only replaced. */
interface Entry {
  document: Document;
  /** Its place in the order of insertion. */
  order: number;
  /** The number of the log record that holds it. */
  record: number;
}

/** One commit as it is stored, in the engine's encoding of values. A test pins that encoding. */
type LogRecord = [deletedKeys: string[], orders: number[], documents: Document[]];

/** By key: the new document, or null for one that is deleted. */
export class Changes extends Map<string, Document | null> {
  /** The keys that were deleted and then inserted again, which moves a document to the end. */
  readonly reinserted = new Set<string>();
}

/** Reads are served from memory for this long before the log is checked for other tabs' and processes' writes. */
const MAX_STALENESS_MS = 100;

/**
 * Compaction starts when the log has more entries than twice the live documents, or more records than one for every
 * `DOCUMENTS_PER_RECORD` of them, plus this slack.
 */
const SLACK_ENTRIES = 1000;
const SLACK_RECORDS = 32;
const DOCUMENTS_PER_RECORD = 250;

/**
 * One collection in memory, kept equal to its log. A commit is on disk before it can be read. Each commit also copies
 * the live documents out of the oldest records, which compacts the log without a long pause.
 */
export class StoredCollection {
  private entries = new Map<string, Entry>();
  /** The keys that each kept record wrote, oldest first. */
  private readonly records = new Map<number, string[]>();
  private loggedEntries = 0;
  private last = 0;
  private nextOrder = 0;
  private refreshedAt = -Infinity;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly log: DocumentLog,
    private readonly name: string,
  ) {}

  get(key: string): Document | undefined {
    return this.entries.get(key)?.document;
  }

  *[Symbol.iterator](): Generator<[key: string, document: Document]> {
    for (const [key, { document }] of this.entries) yield [key, document];
  }

  /** Call this before reading. */
  async refresh(): Promise<void> {
    if (this.isStale) await this.enqueue(async () => this.isStale && this.catchUp());
  }

  /** `decide` fills in the changes from what it reads, and is called again if another writer got in first. */
  commit<T>(decide: (changes: Changes) => T): Promise<T> {
    return this.enqueue(async () => {
      for (let isCurrent = false; ; isCurrent = true) {
        if (isCurrent || this.isStale) await this.catchUp();
        const changes = new Changes();
        const result = decide(changes);
        // Without an append, no conflict would reveal that memory is stale, so an empty commit first catches up with
        // the log.
        if (changes.size === 0 ? isCurrent : await this.append(changes)) return result;
      }
    });
  }

  drop(): Promise<void> {
    return this.enqueue(async () => {
      const record = new Uint8Array(0);
      do await this.catchUp();
      while (
        this.last > 0 &&
        !(await this.log.append(this.name, { after: this.last, record, keepFrom: this.last + 1 }))
      );
      await this.catchUp();
    });
  }

  private get isStale(): boolean {
    return performance.now() - this.refreshedAt > MAX_STALENESS_MS;
  }

  private enqueue<T>(work: () => Promise<T>): Promise<T> {
    const result = this.queue.then(work);
    this.queue = result.catch(() => {});
    return result;
  }

  private async catchUp(): Promise<void> {
    const { first, last, records } = await this.log.read(this.name, this.last);
    const from = last - records.length + 1;
    const decoded = records.map((bytes) => (bytes.length > 0 ? (decodeValue(bytes) as LogRecord) : undefined));
    const startsOver = this.last === 0 || from !== this.last + 1;
    if (startsOver) this.clear();
    decoded.forEach((record, i) => (record ? this.apply(from + i, record) : this.clear()));
    // Compaction moves documents to later records, so restore the order of insertion.
    if (startsOver) this.entries = new Map([...this.entries].sort(([, a], [, b]) => a.order - b.order));
    this.advance(first, last);
  }

  private async append(changes: Changes): Promise<boolean> {
    const record: LogRecord = [[], [], []];
    const [deletedKeys, orders, documents] = record;
    let { nextOrder } = this;
    for (const [key, document] of changes) {
      const isDeleted = !document || changes.reinserted.has(key);
      if (isDeleted) deletedKeys.push(key);
      if (!document) continue;
      orders.push((isDeleted ? undefined : this.entries.get(key)?.order) ?? nextOrder++);
      documents.push(document);
    }
    const keepFrom = this.compactOldest(changes, record);
    if (!(await this.log.append(this.name, { after: this.last, record: encodeValue(record), keepFrom }))) return false;
    this.apply(this.last + 1, record);
    this.advance(keepFrom, this.last + 1);
    return true;
  }

  /** Adds the live documents of the oldest records to `record`, and gives the first record that is still needed. */
  private compactOldest(changes: Changes, [, orders, documents]: LogRecord): number {
    const { size } = this.entries;
    let surplusEntries = Math.min(this.loggedEntries - 2 * size - SLACK_ENTRIES, 3 * changes.size);
    let surplusRecords = this.records.size - size / DOCUMENTS_PER_RECORD - SLACK_RECORDS;
    for (const [number, keys] of this.records) {
      if (surplusEntries <= 0 && surplusRecords <= 0) return number;
      surplusEntries -= keys.length;
      surplusRecords--;
      for (const key of keys) {
        const entry = this.entries.get(key);
        if (entry?.record !== number || changes.has(key)) continue;
        orders.push(entry.order);
        documents.push(entry.document);
      }
    }
    return this.last + 1;
  }

  private apply(record: number, [deletedKeys, orders, documents]: LogRecord): void {
    for (const key of deletedKeys) this.entries.delete(key);
    const keys = documents.map((document, i) => {
      const key = keyOf(document._id);
      this.entries.set(key, { document, order: orders[i], record });
      this.nextOrder = Math.max(this.nextOrder, orders[i] + 1);
      return key;
    });
    this.records.set(record, keys.concat(deletedKeys));
    this.loggedEntries += keys.length + deletedKeys.length;
  }

  private advance(first: number, last: number): void {
    for (const [number, keys] of this.records) {
      if (number >= first) break;
      this.records.delete(number);
      this.loggedEntries -= keys.length;
    }
    this.last = last;
    this.refreshedAt = performance.now();
  }

  private clear(): void {
    this.entries.clear();
    this.records.clear();
    this.loggedEntries = 0;
  }
}
