import type { Reachable } from '../../engine/core/host/rpc.ts';
import type { DocumentBackend } from './backend.ts';

/** The part of a collection's log that a reader lacks. Records are numbered from 1, without gaps. */
export interface LogTail {
  /** The oldest record that is still kept. */
  first: number;
  /** The number of the newest record, which is the last of `records`, or 0 if there is none. */
  last: number;
  records: Uint8Array[];
}

export interface LogEntry {
  /** The newest record that the writer has seen. */
  after: number;
  /** Empty for a collection that was dropped. */
  record: Uint8Array;
  /** The records before this one are no longer needed. */
  keepFrom: number;
}

/** A durable log of records for each collection. The main thread stores the records, and never decodes one. */
export interface DocumentLog {
  /** The records that follow `after`, or all of them if the log does not reach that far. */
  read(collection: string, after: number): Promise<LogTail>;
  /** Appends atomically. False if another tab or process has written since `after`. */
  append(collection: string, entry: LogEntry): Promise<boolean>;
  /** The collections that are not dropped: those whose newest record is not empty. */
  collections(): Promise<string[]>;
}

export interface DocumentServer {
  server: Reachable<DocumentBackend>;
  close(): Promise<void>;
}

/** `spark.db` lives on the server if there is one, and else in the log, which the kernel serves from memory. */
export type DocumentHost = { log: DocumentLog } & Partial<DocumentServer>;

/** Which of the records numbered `kept`, in ascending order, a reader lacks. */
export function recordsAfter(kept: number[], after: number): Omit<LogTail, 'records'> & { wanted: number[] } {
  const last = kept.at(-1) ?? 0;
  return { first: kept[0] ?? 1, last, wanted: after > last ? kept : kept.filter((number) => number > after) };
}
