import { KindlingError } from '../../engine/core/common/errors.ts';
import type { JobOrigin } from '../../engine/core/events/events.ts';
import { isSame, type StoredName } from '../../engine/sampling/dial-setting.ts';
import { describeSample, fractionInName, percentOf, type Sample } from '../../engine/sampling/sample-names.ts';
import { locateFiles } from './file-versions.ts';
import { destinationAt, PrivateNamespace, versionName, type Destination, type Version } from './sample-namespace.ts';
import type { SampleRecords } from './sample-records.ts';
import type { SourceSampler } from './source-sampler.ts';
import { hasNamespace, looksPastDial, type DialContext } from './trial-scope.ts';

function isSampleName(name: string): boolean {
  return fractionInName(name) !== undefined;
}

/** What the names that cells read and write stand for, at one position of the dial. */
export class NameResolver {
  /** At full size: what was written from a stored sample, and so under a sample's name. */
  private readonly diverted: PrivateNamespace;

  /** `sampler` is undefined at full size. */
  constructor(
    private readonly records: SampleRecords,
    private readonly sampler: SourceSampler | undefined,
    private readonly notify: (message: string, origin: JobOrigin) => void,
  ) {
    this.diverted = new PrivateNamespace(records, 'sample');
  }

  /** Whether every name means itself, as it does at full size unless it is a sample's. */
  isIdle({ scopes }: DialContext, names: string[]): boolean {
    return !this.sampler && !scopes.some(hasNamespace) && this.diverted.isEmpty && !names.some(isSampleName);
  }

  /** What a name stands for. */
  locate(stored: StoredName, context: DialContext): Promise<Version> {
    if (stored.kind !== 'file') return this.locateWhole(stored, context);
    const namespaces = [this.sampler?.namespace ?? this.diverted, ...context.scopes.map(({ namespace }) => namespace)];
    const keys = new Set(namespaces.flatMap((namespace) => namespace?.contents ?? []));
    return locateFiles(stored.name, {
      written: [...keys].flatMap((key) => /^file:(.*)/s.exec(key)?.[1] ?? []),
      locate: (name) => this.locateWhole({ kind: 'file', name }, context),
      filesOf: (name) => this.records.filesOf(name),
    });
  }

  /** The sample's version may be older than the full one, so the user is told of the choice. */
  private async locateWhole(stored: StoredName, context: DialContext): Promise<Version> {
    const { sampler, records } = this;
    const { name } = stored;
    if (isSampleName(name)) return { name, sample: await records.sampleIn(stored) };
    const own = context.scopes.map(({ namespace }) => namespace?.find(stored)).findLast((found) => found);
    if (own) return own;
    const version = sampler ? await sampler.namespace.find(stored) : this.diverted.find(stored);
    if (!version) return { name, sample: undefined };
    const notify = (message: string): void => this.notify(message, context.origin);
    const isFull = looksPastDial(context);
    const isForeign =
      !isFull &&
      !!sampler?.source &&
      !isSame(stored, sampler.source) &&
      sampler.namespace.isForeign(version.sample, sampler.source);
    if (version.sample && (isFull || isForeign) && (await records.exists(stored))) {
      notify(
        `"${name}" is read as a full run left it, since "${version.name}" is from ${describeSample(version.sample)}.`,
      );
      return { name, sample: undefined };
    }
    if (isForeign) {
      throw new KindlingError(
        `"${name}" exists only as "${version.name}", which is from ${describeSample(version.sample!)}, but the dial ` +
          `samples "${sampler.source!.name}". Run the cell that writes it again, or choose the same source.`,
      );
    }
    notify(`"${name}" is read from "${version.name}".`);
    return version;
  }

  /** Where to store data that was computed from `sample`. */
  async destinationOf(
    stored: StoredName,
    sample: Sample | undefined,
    mode: string,
    { origin, scopes }: DialContext,
  ): Promise<Destination> {
    const { sampler, records } = this;
    if (isSampleName(stored.name)) return destinationAt(records, stored, sample, { mode, replaces: false });
    const trial = scopes.findLast(hasNamespace);
    if (trial) return trial.namespace!.destinationOf(stored, sample, { mode, fraction: trial.scope.fraction! });
    const destination = sampler
      ? await sampler.namespace.destinationOf(stored, sample, { mode, source: sampler.source })
      : sample && (await this.diverted.destinationOf(stored, sample, { mode, fraction: sample.fraction }));
    if (!destination) return { name: stored.name, replaces: false, commit: async () => this.diverted.forget(stored) };
    const where = `On the ${percentOf(sampler?.namespace.fraction ?? sample!.fraction)} sample`;
    this.notify(`${where}, "${stored.name}" is written as "${destination.name}".`, origin);
    return destination;
  }

  nameToDrop(stored: StoredName, { scopes }: DialContext): string {
    if (isSampleName(stored.name)) return stored.name;
    const trial = scopes.findLast(hasNamespace);
    const diverted = this.diverted.find(stored);
    (trial?.namespace ?? this.diverted).forget(stored);
    if (trial) return versionName(stored, trial.scope.fraction!, 'trial');
    return this.sampler ? versionName(stored, this.sampler.namespace.fraction) : (diverted?.name ?? stored.name);
  }
}
