import { decodeValue, encodeValue } from '../../engine/data/values/index.ts';
import type { Document } from './backend.ts';
import { keyOf } from './documents.ts';
import type { DocumentLog } from './host.ts';

/** Stored documents are never changed, only replaced. */
interface Entry {
  document: Document;
  /** Its place in the order of insertion. */
  order: number;
  /** The record that holds it. */
  record: number;
}

/** One commit as it is stored, in the engine's encoding of values. A test pins that encoding. */
type LogRecord = [deletedKeys: string[], orders: number[], documents: Document[]];

/** By key: the new document, or null for one that is deleted. */
export type Changes = Map<string, Document | null>;

/** A read believes memory for this long before it looks for what other tabs and processes wrote. */
const FRESH_MS = 100;

/** The log may hold twice the live documents, and a record for every few hundred of them, and this much more. */
const SPARE_ENTRIES = 1000;
const SPARE_RECORDS = 32;
const DOCUMENTS_PER_RECORD = 250;

/**
 * One collection in memory, kept equal to its log. A commit is on disk before it can be read. Each commit also carries
 * forward what is still alive in the oldest records, so the log stays in proportion to the data with no long pause.
 */
export class StoredCollection {
  private entries = new Map<string, Entry>();
  /** The keys that each kept record wrote, oldest first. */
  private readonly records = new Map<number, string[]>();
  private loggedEntries = 0;
  private last = 0;
  private nextOrder = 0;
  private refreshedAt = -Infinity;
  private turn: Promise<unknown> = Promise.resolve();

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

  /** Call it before reading. */
  async freshen(): Promise<void> {
    if (this.isStale) await this.inTurn(async () => this.isStale && this.catchUp());
  }

  /** `decide` fills in the changes from what it reads, and is called again if another writer got in first. */
  commit<T>(decide: (changes: Changes) => T): Promise<T> {
    return this.inTurn(async () => {
      for (let isCurrent = false; ; isCurrent = true) {
        if (isCurrent || this.isStale) await this.catchUp();
        const changes: Changes = new Map();
        const result = decide(changes);
        // With nothing to append there is no conflict to show that memory was behind, so it must have been checked.
        if (changes.size === 0 ? isCurrent : await this.append(changes)) return result;
      }
    });
  }

  drop(): Promise<void> {
    return this.inTurn(async () => {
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
    return performance.now() - this.refreshedAt > FRESH_MS;
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = result.catch(() => {});
    return result;
  }

  private async catchUp(): Promise<void> {
    const { first, last, records } = await this.log.read(this.name, this.last);
    const from = last - records.length + 1;
    const decoded = records.map((bytes) => (bytes.length > 0 ? (decodeValue(bytes) as LogRecord) : undefined));
    const startsOver = this.last === 0 || from !== this.last + 1;
    if (startsOver) this.clear();
    decoded.forEach((record, i) => (record ? this.apply(from + i, record) : this.clear()));
    // Carried documents lie in later records than their places.
    if (startsOver) this.entries = new Map([...this.entries].sort(([, a], [, b]) => a.order - b.order));
    this.advance(first, last);
  }

  private async append(changes: Changes): Promise<boolean> {
    const record: LogRecord = [[], [], []];
    const [deletedKeys, orders, documents] = record;
    let { nextOrder } = this;
    for (const [key, document] of changes) {
      if (document) {
        orders.push(this.entries.get(key)?.order ?? nextOrder++);
        documents.push(document);
      } else deletedKeys.push(key);
    }
    const keepFrom = this.carryOldest(changes, record);
    if (!(await this.log.append(this.name, { after: this.last, record: encodeValue(record), keepFrom }))) return false;
    this.apply(this.last + 1, record);
    this.advance(keepFrom, this.last + 1);
    return true;
  }

  /** Adds the live documents of the oldest records to `record`, and gives the first record that is still needed. */
  private carryOldest(changes: Changes, [, orders, documents]: LogRecord): number {
    const { size } = this.entries;
    let surplusEntries = Math.min(this.loggedEntries - 2 * size - SPARE_ENTRIES, 3 * changes.size);
    let surplusRecords = this.records.size - size / DOCUMENTS_PER_RECORD - SPARE_RECORDS;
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
