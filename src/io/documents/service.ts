import type { Service } from '../../engine/core/cluster/service.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { DocumentBackend } from './backend.ts';
import type { DocumentHost, DocumentLog, LogEntry } from './host.ts';

/** What a kernel may ask about documents. */
export interface DocumentRequests {
  hasDocumentServer(): boolean;
  askDocumentServer(method: keyof DocumentBackend, args: unknown[]): unknown;
  readDocumentLog: DocumentLog['read'];
  appendToDocumentLog: DocumentLog['append'];
  listDocumentLogs: DocumentLog['collections'];
}

function isValidEntry({ after, record, keepFrom }: LogEntry): boolean {
  return record instanceof Uint8Array && Number.isInteger(keepFrom) && keepFrom >= 1 && keepFrom <= after + 1;
}

/** The main thread's part of `spark.db`. */
export class DocumentService implements Service {
  private readonly unfinished = new Set<Promise<unknown>>();

  constructor(private readonly host: DocumentHost) {}

  connectKernel(): DocumentRequests {
    return {
      hasDocumentServer: () => this.host.server !== undefined,
      askDocumentServer: (method, args) => {
        const { host } = this;
        if (!host.server || !Object.hasOwn(host.server, method)) throw new KindlingError('There is no such call.');
        return this.track(Reflect.apply(host.server[method], undefined, args) as Promise<unknown>);
      },
      readDocumentLog: (collection, after) => this.track(this.host.log.read(String(collection), Number(after))),
      appendToDocumentLog: (collection, entry) => {
        if (!isValidEntry(entry)) throw new KindlingError('The record is not valid.');
        return this.track(this.host.log.append(String(collection), entry));
      },
      listDocumentLogs: () => this.track(this.host.log.collections()),
    };
  }

  /** Resolves when every write that was asked for has ended. */
  async close(): Promise<void> {
    await Promise.allSettled(this.unfinished);
    await this.host.close?.();
  }

  private track<T>(work: Promise<T>): Promise<T> {
    this.unfinished.add(work);
    return work.finally(() => this.unfinished.delete(work));
  }
}
