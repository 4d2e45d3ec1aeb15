import type { EngineClient } from '../../engine/core/cluster/engine-client.ts';
import { fingerprint } from '../../engine/core/common/fingerprint.ts';
import { IS_FRACTION, isSame, keyOfStored, type StoredName } from '../../engine/sampling/dial-setting.ts';
import { fractionInName, type Sample } from '../../engine/sampling/sample-names.ts';
import type { StorageRequests } from '../../io/tables/service.ts';
import { callDocuments } from './documents.ts';

/** Has `{ _id, version, fraction, source }` for each thing that was stored under a sample's name. */
export const RECORDS_COLLECTION = 'kindling.samples';
const RECORD_VERSION = 1;

/**
 * What stored data was computed from. A sample's name gives its fraction, since a name is all that goes with a CSV file
 * or a download. A record adds the source, or says that the plan read no sample. Without one, the name is believed.
 */
export class SampleRecords {
  private readonly known = new Map<string, Promise<Sample | undefined>>();

  constructor(private readonly engine: EngineClient) {}

  /** Another tab or process may have written since. */
  refresh(): void {
    this.known.clear();
  }

  /** Undefined if there is no such thing. A collection counts as 0. */
  async sizeOf(stored: StoredName): Promise<number | undefined> {
    const { engine } = this;
    const { kind, name } = stored;
    if (kind === 'file') return (await engine.manager.openFile(name).catch(() => undefined))?.size;
    if (kind === 'collection') return (await callDocuments(engine, 'collections')).includes(name) ? 0 : undefined;
    const saved = await engine
      .service<StorageRequests>()
      .savedSizes()
      .catch(() => []);
    return saved.find((table) => isSame({ kind, name: table.name }, stored))?.bytes;
  }

  async exists(stored: StoredName): Promise<boolean> {
    return (await this.sizeOf(stored)) !== undefined;
  }

  /** Undefined for the full data. */
  async sampleIn(stored: StoredName): Promise<Sample | undefined> {
    const named = fractionInName(stored.name);
    if (named === undefined) return undefined;
    const key = keyOfStored(stored);
    if (!this.known.has(key)) this.known.set(key, this.read(key, named));
    return this.known.get(key);
  }

  async record(stored: StoredName, sample: Sample | undefined): Promise<void> {
    const { fraction = 1, source = null } = sample ?? {};
    const before = await this.sampleIn(stored);
    if (fingerprint([before?.fraction ?? 1, before?.source ?? null]) === fingerprint([fraction, source])) return;
    const _id = keyOfStored(stored);
    try {
      await callDocuments(this.engine, 'put', RECORDS_COLLECTION, [{ _id, version: RECORD_VERSION, fraction, source }]);
    } catch (error) {
      // Where collections cannot be written the name has to do, unless an older record would contradict it.
      if (!before || before.source !== undefined) throw error;
    }
    this.known.set(_id, Promise.resolve(sample && { fraction, source: sample.source }));
  }

  private async read(_id: string, named: number): Promise<Sample | undefined> {
    const [record] = await callDocuments(this.engine, 'find', RECORDS_COLLECTION, { _id }, {}).catch(() => []);
    const isValid = record?.version === RECORD_VERSION && IS_FRACTION.accepts(record.fraction);
    const fraction = isValid ? (record.fraction as number) : named;
    const source = isValid && typeof record.source === 'string' ? record.source : undefined;
    return fraction < 1 ? { fraction, source } : undefined;
  }
}
