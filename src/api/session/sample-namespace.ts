import { isUrl } from '../../engine/core/host/download.ts';
import { SAMPLES_PREFIX } from '../../engine/core/host/host.ts';
import { isNamed, keyOfStored, type StoredName } from '../../engine/sampling/dial-setting.ts';
import { sampleName, sampleFileName, smallestOf } from '../../engine/sampling/sample-names.ts';
import type { Sample, Writer } from '../../engine/sampling/sample-names.ts';
import type { SampleRecords } from './sample-records.ts';

/** What is stored in place of a name. */
export interface Version {
  name: string;
  /** Undefined if it was computed from no sample. */
  sample: Sample | undefined;
}

/** Where a write goes. */
export interface Destination {
  name: string;
  /** Whether what is stored there is a leftover, which the write must replace whatever its mode. */
  replaces: boolean;
  /** Call it once the data is stored. */
  commit(): Promise<void>;
}

export function versionName({ kind, name }: StoredName, fraction: number, writer?: Writer): string {
  return (kind === 'file' ? sampleFileName : sampleName)(name, fraction, writer);
}

/** A write to a sample's name, which records what the data was computed from. */
export async function destinationAt(
  records: SampleRecords,
  target: StoredName,
  sample: Sample | undefined,
  { mode, replaces }: { mode: string; replaces: boolean },
): Promise<Destination> {
  const keepsRows = !replaces && (mode === 'append' || mode === 'ignore') && (await records.exists(target));
  const after = keepsRows ? smallestOf([sample, await records.sampleIn(target)]) : sample;
  return { name: target.name, replaces, commit: () => records.record(target, after) };
}

/** The names under which the dial's runs store their results. They outlast the kernel. */
export class DialNamespace {
  /** The keys of the names that this kernel has written. */
  private readonly written = new Set<string>();
  private readonly leftovers: Set<string>;

  constructor(
    private readonly records: SampleRecords,
    readonly fraction: number,
    leftovers: readonly string[],
  ) {
    this.leftovers = new Set(leftovers);
  }

  /** What would be left over if the sample were given up now. */
  get contents(): string[] {
    return [...this.leftovers, ...this.written];
  }

  async find(stored: StoredName): Promise<Version | undefined> {
    const isReadOnly = stored.kind === 'file' && (isUrl(stored.name) || stored.name.startsWith(SAMPLES_PREFIX));
    if (isReadOnly || this.leftovers.has(keyOfStored(stored))) return undefined;
    const version = { kind: stored.kind, name: versionName(stored, this.fraction) };
    if (!(await this.records.exists(version))) return undefined;
    return { name: version.name, sample: await this.records.sampleIn(version) };
  }

  /** Whether stored data is of another sample than the dial's. One whose source is not known is trusted. */
  isForeign(sample: Sample | undefined, source: StoredName | undefined): boolean {
    if (!sample) return false;
    return sample.fraction !== this.fraction || (!!source && !!sample.source && !isNamed(source, sample.source));
  }

  async destinationOf(
    stored: StoredName,
    sample: Sample | undefined,
    { mode, source }: { mode: string; source: StoredName | undefined },
  ): Promise<Destination> {
    const key = keyOfStored(stored);
    const target = { kind: stored.kind, name: versionName(stored, this.fraction) };
    const isFirst = !this.written.has(key);
    const replaces =
      isFirst && (this.leftovers.has(key) || this.isForeign(await this.records.sampleIn(target), source));
    const destination = await destinationAt(this.records, target, sample, { mode, replaces });
    const commit = (): Promise<void> => {
      this.leftovers.delete(key);
      this.written.add(key);
      return destination.commit();
    };
    return { ...destination, commit };
  }
}

/** Names that stand only for what was written through this very object, so that no leftover is ever read. */
export class PrivateNamespace {
  private readonly versions = new Map<string, Version>();

  constructor(
    private readonly records: SampleRecords,
    private readonly writer: Writer,
  ) {}

  /** The keys of the names that were written. */
  get contents(): string[] {
    return [...this.versions.keys()];
  }

  get isEmpty(): boolean {
    return this.versions.size === 0;
  }

  find(stored: StoredName): Version | undefined {
    return this.versions.get(keyOfStored(stored));
  }

  forget(stored: StoredName): void {
    this.versions.delete(keyOfStored(stored));
  }

  async destinationOf(
    stored: StoredName,
    sample: Sample | undefined,
    { mode, fraction }: { mode: string; fraction: number },
  ): Promise<Destination> {
    const name = versionName(stored, fraction, this.writer);
    const earlier = this.find(stored);
    const keepsRows = !!earlier && (mode === 'append' || mode === 'ignore');
    // Every trial writes the same names, and none may fail or gain rows because of the one before.
    const replaces = this.writer === 'trial' && !keepsRows;
    const destination = await destinationAt(this.records, { kind: stored.kind, name }, sample, { mode, replaces });
    const commit = (): Promise<void> => {
      this.versions.set(keyOfStored(stored), {
        name,
        sample: keepsRows ? smallestOf([sample, earlier.sample]) : sample,
      });
      return destination.commit();
    };
    return { ...destination, commit };
  }
}
