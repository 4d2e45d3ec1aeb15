import { KindlingError, suggest } from '../../../engine/core/common/errors.ts';
import type { StorageHost } from '../nodes/storage-host.ts';
import { blocksOf, titleOf } from './entry.ts';
import { keyOf } from './file-names.ts';
import { lossError, marginOf, unitMargin, type Overview } from './overview.ts';
import { readSettings, SETTINGS } from './settings.ts';
import { StoreSnapshot, type LocatedEntry } from './snapshot.ts';
import { recordUse } from './usage.ts';

/** The name of the error for a name under which nothing is saved. */
export const UNKNOWN_NAME = 'UnknownTableError';

export function unreadableError(name: string): KindlingError {
  return new KindlingError(
    `Every reachable copy of the catalogue entry of "${name}" is damaged. Bring back any absent storage nodes, or ` +
      `save it again with { mode: 'overwrite' }, or drop it.`,
  );
}

/** Reads the catalogue. It takes no lock, so a slow writer never holds up a reader. */
export class CatalogReader {
  constructor(protected readonly host: StorageHost) {}

  /** What has a name, as far as can be told without the lock. */
  async peek(name: string): ReturnType<StoreSnapshot['find']> {
    const survey = await this.survey();
    return survey.canRead ? this.findWithRetry(survey, await keyOf(name)) : 'absent';
  }

  /** The newest entry of a name, whatever the state of its pieces. */
  async look(name: string): Promise<LocatedEntry> {
    return (await this.lookIn(name)).found;
  }

  /** As `look`, for reading: it refuses what has too few pieces, and counts as a use. */
  async open(name: string): Promise<LocatedEntry> {
    const { survey, found } = await this.lookIn(name);
    const blocks = blocksOf(found.unit);
    const lost = blocks.findIndex((block) => marginOf(block) < 0);
    if (lost >= 0) throw lossError(titleOf(found.unit), blocks[lost], lost, new Set());
    await recordUse(survey, found.key, await readSettings(survey));
    return found;
  }

  async overview(): Promise<Overview> {
    const survey = await this.survey();
    // One entry that a newer release wrote must not hide the others.
    const outcomes = await Promise.all(
      (survey.canRead ? survey.keys : []).map((key) =>
        this.findWithRetry(survey, key).catch(() => 'unreadable' as const),
      ),
    );
    const units = outcomes
      .filter((found) => typeof found !== 'string')
      .filter(({ unit }) => unit.kind !== SETTINGS.kind);
    return {
      nodes: survey.nodes.map(({ address, state }) => ({ name: address.name, state })),
      units: units.sort((a, b) => a.unit.name.localeCompare(b.unit.name, 'en')),
      unreadable: outcomes.filter((outcome) => outcome === 'unreadable').length,
      settings: await readSettings(survey),
      canRead: survey.canRead,
    };
  }

  async list(): Promise<LocatedEntry[]> {
    const { units, canRead } = await this.overview();
    if (!canRead) throw (await this.survey()).tooFewNodes('The saved tables cannot be listed');
    return units;
  }

  protected async survey(): Promise<StoreSnapshot> {
    return StoreSnapshot.of(await this.host.findNodes());
  }

  /** An entry may seem unreadable only because a writer has just replaced it. */
  private async findWithRetry(survey: StoreSnapshot, key: string): ReturnType<StoreSnapshot['find']> {
    const found = await survey.find(key);
    return found === 'unreadable' ? (await this.survey()).find(key) : found;
  }

  /** A writer may be between two states while the nodes are listed, so bad news counts only when it comes twice. */
  private async lookIn(name: string): Promise<{ survey: StoreSnapshot; found: LocatedEntry }> {
    const key = await keyOf(name);
    for (let previous: string | undefined; ;) {
      const survey = await this.survey();
      if (!survey.canRead) throw survey.tooFewNodes(`The table "${name}" cannot be read`);
      const found = await survey.find(key);
      const newest = survey.newest(key).at(0)?.name ?? '';
      const isSettled = newest === previous;
      previous = newest;
      if (typeof found !== 'string' && (isSettled || unitMargin(found.unit) >= 0)) return { survey, found };
      if (isSettled) throw found === 'unreadable' ? unreadableError(name) : await this.unknownName(name);
    }
  }

  protected async unknownName(name: string): Promise<KindlingError> {
    const names = (await this.list()).map(({ unit }) => unit.name);
    const advice = names.length > 0 ? suggest(name, names) : 'Save one with df.write.saveAsTable(name).';
    const error = new KindlingError(`There is no saved table "${name}". ${advice}`);
    return Object.assign(error, { name: UNKNOWN_NAME });
  }
}
