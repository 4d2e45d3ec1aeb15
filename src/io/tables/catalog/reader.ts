import { KindlingError, suggest } from '../../../engine/core/common/errors.ts';
import type { StorageHost } from '../nodes/storage-host.ts';
import { blocksOf, titleOf } from './entry.ts';
import { keyOf } from './file-names.ts';
import { lossError, marginOf, unitMargin, type Overview } from './overview.ts';
import { StoreSnapshot, type LocatedEntry } from './snapshot.ts';
import { readSettings, SETTINGS, recordUse } from './usage.ts';

/** The name of the error for a name under which nothing is saved. */
export const UNKNOWN_NAME = 'UnknownTableError';

export function unreadableError(name: string): KindlingError {
  return new KindlingError(
    `Every reachable copy of the catalogue entry of "${name}" is damaged. Bring back any absent storage nodes, or ` +
      `save it again with { mode: 'overwrite' }, or drop it.`,
  );
}

/** Reads the catalog. It takes no lock, so a slow writer never holds up a reader. */
export class CatalogReader {
  constructor(protected readonly host: StorageHost) {}

  /** The newest entry of a name, or `absent` if there is no read quorum. A writer must check again under the lock. */
  async peek(name: string): ReturnType<StoreSnapshot['find']> {
    const snapshot = await this.snapshot();
    return snapshot.canRead ? this.findWithRetry(snapshot, await keyOf(name)) : 'absent';
  }

  /** The newest entry of a name, whatever the state of its shards. */
  async lookUp(name: string): Promise<LocatedEntry> {
    return (await this.lookUpWithSnapshot(name)).found;
  }

  /** As `lookUp`, for reading the rows: it refuses a unit with too few shards, and records a use. */
  async open(name: string): Promise<LocatedEntry> {
    const { snapshot, found } = await this.lookUpWithSnapshot(name);
    const blocks = blocksOf(found.unit);
    const lost = blocks.findIndex((block) => marginOf(block) < 0);
    if (lost >= 0) throw lossError(titleOf(found.unit), blocks[lost], lost, new Set());
    await recordUse(snapshot, found.key, await readSettings(snapshot));
    return found;
  }

  async overview(): Promise<Overview> {
    const snapshot = await this.snapshot();
    // One entry that a newer release wrote must not hide the others.
    const outcomes = await Promise.all(
      (snapshot.canRead ? snapshot.keys : []).map((key) =>
        this.findWithRetry(snapshot, key).catch(() => 'unreadable' as const),
      ),
    );
    const units = outcomes
      .filter((found) => typeof found !== 'string')
      .filter(({ unit }) => unit.kind !== SETTINGS.kind);
    return {
      nodes: snapshot.nodes.map(({ address, state }) => ({ name: address.name, state })),
      units: units.sort((a, b) => a.unit.name.localeCompare(b.unit.name, 'en')),
      unreadable: outcomes.filter((outcome) => outcome === 'unreadable').length,
      settings: await readSettings(snapshot),
      canRead: snapshot.canRead,
    };
  }

  async list(): Promise<LocatedEntry[]> {
    const { units, canRead } = await this.overview();
    if (!canRead) throw (await this.snapshot()).tooFewNodes('The saved tables cannot be listed');
    return units;
  }

  protected async snapshot(): Promise<StoreSnapshot> {
    return StoreSnapshot.of(await this.host.findNodes());
  }

  /** An entry may seem unreadable only because a writer has just replaced it. */
  private async findWithRetry(snapshot: StoreSnapshot, key: string): ReturnType<StoreSnapshot['find']> {
    const found = await snapshot.find(key);
    return found === 'unreadable' ? (await this.snapshot()).find(key) : found;
  }

  /**
   * A snapshot may catch a writer halfway, so a missing or unreadable table is reported only if two snapshots agree.
   */
  private async lookUpWithSnapshot(name: string): Promise<{ snapshot: StoreSnapshot; found: LocatedEntry }> {
    const key = await keyOf(name);
    for (let previous: string | undefined; ;) {
      const snapshot = await this.snapshot();
      if (!snapshot.canRead) throw snapshot.tooFewNodes(`The table "${name}" cannot be read`);
      const found = await snapshot.find(key);
      const newest = snapshot.newest(key).at(0)?.name ?? '';
      const isStable = newest === previous;
      previous = newest;
      if (typeof found !== 'string' && (isStable || unitMargin(found.unit) >= 0)) return { snapshot, found };
      if (isStable) throw found === 'unreadable' ? unreadableError(name) : await this.unknownName(name);
    }
  }

  protected async unknownName(name: string): Promise<KindlingError> {
    const names = (await this.list()).map(({ unit }) => unit.name);
    const advice = names.length > 0 ? suggest(name, names) : 'Save one with df.write.saveAsTable(name).';
    const error = new KindlingError(`There is no saved table "${name}". ${advice}`);
    return Object.assign(error, { name: UNKNOWN_NAME });
  }
}
