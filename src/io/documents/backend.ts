import { KindlingError } from '../../engine/core/common/errors.ts';

/** Plain data: objects, arrays, text, numbers, bigints, booleans, null, dates and bytes. */
export type Document = Record<string, unknown>;

export interface Selection {
  projection?: Document;
  sort?: Record<string, 1 | -1>;
  skip?: number;
  /** 0 means no limit. */
  limit?: number;
}

export type Write =
  | { kind: 'insert'; document: Document }
  | { kind: 'replace'; filter: Document; replacement: Document; upsert?: boolean }
  | {
      kind: 'update';
      filter: Document;
      update: Document | Document[];
      many: boolean;
      upsert?: boolean;
      arrayFilters?: Document[];
    }
  | { kind: 'delete'; filter: Document; many: boolean };

export interface WriteResult {
  insertedCount: number;
  matchedCount: number;
  modifiedCount: number;
  deletedCount: number;
  upsertedCount: number;
  /** By the position of the write. */
  upsertedIds: Record<number, unknown>;
  /** The first write that was refused. The writes before it were applied. */
  failure?: { message: string; code?: number };
}

export function noWrites(): WriteResult {
  return { insertedCount: 0, matchedCount: 0, modifiedCount: 0, deletedCount: 0, upsertedCount: 0, upsertedIds: {} };
}

const UNORDERED_PHASES = { insert: 0, replace: 1, update: 1, delete: 2 };

/** The positions of the writes as they run. MongoDB's driver sends unordered ones as inserts, updates, then deletes. */
export function executionOrder(writes: Write[], ordered: boolean): number[] {
  const positions = [...writes.keys()];
  return ordered
    ? positions
    : positions.sort((a, b) => UNORDERED_PHASES[writes[a].kind] - UNORDERED_PHASES[writes[b].kind]);
}

export interface Modification extends Pick<Selection, 'projection' | 'sort'> {
  write: Exclude<Write, { kind: 'insert' }>;
  returnDocument: 'before' | 'after';
}

/** The operations under the API's collection methods. The embedded store and MongoDB each implement them. */
export interface DocumentBackend {
  find(collection: string, filter: Document, selection: Selection): Promise<Document[]>;
  count(collection: string, filter: Document): Promise<number>;
  distinct(collection: string, field: string, filter: Document): Promise<unknown[]>;
  aggregate(collection: string, pipeline: Document[]): Promise<Document[]>;
  /** `ordered` writes stop at the first failure. */
  write(collection: string, writes: Write[], ordered: boolean): Promise<WriteResult>;
  findAndModify(collection: string, modification: Modification): Promise<Document | null>;
  /** Upserts each document by its `_id`. */
  put(collection: string, documents: Document[]): Promise<void>;
  createIndex(collection: string, fields: Document, unique: boolean): Promise<void>;
  drop(collection: string): Promise<void>;
  collections(): Promise<string[]>;
}

export const DUPLICATE_KEY = 11000;

/** A refused write, with MongoDB's code where it has one. */
export class WriteError extends KindlingError {
  constructor(
    message: string,
    readonly code?: number,
  ) {
    super(message);
  }
}
