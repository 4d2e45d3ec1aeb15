import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import type { FileRef } from '../../engine/core/host/host.ts';
import { IS_FRACTION, isSame, keyOfStored, type StoredName } from '../../engine/sampling/dial-setting.ts';
import { fractionInName, type Sample } from '../../engine/sampling/sample-names.ts';
import type { Document, DocumentBackend } from '../../io/documents/backend.ts';
import type { TableInfo } from '../../io/tables/catalog/overview.ts';

/** In the embedded store, never on a server. It has `{ _id, version, stamp, fraction, source }` for each sample's name. */
export const RECORDS_COLLECTION = 'kindling.samples';
const RECORD_VERSION = 1;

interface StoredData {
  /** Of its record. Notebooks in several folders may share the records, so a file's is its path. */
  id: string;
  /** Changes when the data is replaced. */
  stamp: string;
  /** A collection counts as 0. */
  bytes: number;
}

/** Where the records and their data are. A kernel asks the main thread, and the page's backups look for themselves. */
export interface RecordHost {
  openFile(name: string): Promise<FileRef>;
  tables(): Promise<TableInfo[]>;
  collections(): Promise<string[]>;
  embeddedStore(): Promise<DocumentBackend>;
}

/**
 * What stored data was computed from. A sample's name gives its fraction, since a name is all that goes with a CSV file
 * or a download. A record adds the source, or says that the plan read no sample. It holds only for the very data that
 * it was made for, and without one the name is believed.
 */
export class SampleRecords {
  private readonly known = new Map<string, Promise<Document | undefined>>();

  constructor(private readonly host: RecordHost) {}

  /** Another tab or process may have written since. */
  refresh(): void {
    this.known.clear();
  }

  /** Undefined if there is no such thing. */
  async sizeOf(stored: StoredName): Promise<number | undefined> {
    if (stored.kind === 'collection' && !(await this.host.collections()).includes(stored.name)) return undefined;
    return (await this.identify(stored))?.bytes;
  }

  async exists(stored: StoredName): Promise<boolean> {
    return (await this.sizeOf(stored)) !== undefined;
  }

  /** Undefined for the full data. */
  async sampleIn(stored: StoredName): Promise<Sample | undefined> {
    const named = fractionInName(stored.name);
    if (named === undefined) return undefined;
    const record = await this.recordOf(await this.identify(stored));
    const fraction = (record?.fraction as number | undefined) ?? named;
    const source = typeof record?.source === 'string' ? record.source : undefined;
    return fraction < 1 ? { fraction, source } : undefined;
  }

  /** Call it once a file or a table is stored. */
  async record(stored: StoredName, sample: Sample | undefined): Promise<void> {
    const { fraction = 1, source = null } = sample ?? {};
    const data = await this.identify(stored);
    const before = await this.recordOf(data);
    if (!data || (before?.fraction === fraction && before.source === source)) return;
    const record = { _id: data.id, version: RECORD_VERSION, stamp: data.stamp, fraction, source };
    try {
      await (await this.host.embeddedStore()).put(RECORDS_COLLECTION, [record]);
    } catch (error) {
      // Where no record can be written the name has to do, unless an older record would contradict it.
      if (before) throw error;
    }
    this.known.set(data.id, Promise.resolve(record));
  }

  /** The files of a folder or a pattern, if there are any. */
  async filesOf(name: string): Promise<string[]> {
    const opened = await this.host.openFile(name).catch(() => undefined);
    return opened?.parts?.map((part) => part.name) ?? [];
  }

  /** Undefined if there is no such file or table. Nothing tells one collection from the next of the same name. */
  private async identify(stored: StoredName): Promise<StoredData | undefined> {
    const { kind, name } = stored;
    const id = keyOfStored(stored);
    if (kind === 'collection') return { id, stamp: '', bytes: 0 };
    if (kind === 'table') {
      const saved = await this.host.tables().catch(() => []);
      const table = saved.find((other) => isSame({ kind, name: other.name }, stored));
      return table && { id, stamp: fingerprint([table.savedAt.getTime(), table.bytes]), bytes: table.bytes };
    }
    const file = await this.host.openFile(name).catch(() => undefined);
    if (!file) return undefined;
    // The fingerprint begins with the name as it was written, and `./a.csv` is `a.csv`.
    const stamp = fingerprint(file.$fingerprint.replace(name, ''));
    return { id: typeof file.content === 'string' ? `file:${file.content}` : id, stamp, bytes: file.size };
  }

  private async recordOf(data: StoredData | undefined): Promise<Document | undefined> {
    if (!data) return undefined;
    if (!this.known.has(data.id)) this.known.set(data.id, this.read(data.id));
    const record = await this.known.get(data.id);
    const isValid = record?.version === RECORD_VERSION && IS_FRACTION.accepts(record.fraction);
    return isValid && record.stamp === data.stamp ? record : undefined;
  }

  private async read(_id: string): Promise<Document | undefined> {
    const store = await this.host.embeddedStore();
    return (await store.find(RECORDS_COLLECTION, { _id }, {}).catch(() => []))[0];
  }
}
