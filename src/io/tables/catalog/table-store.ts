import * as v from 'valibot';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Policy } from '../coding/policies.ts';
import type { NodeAddress, StorageHost, StoreLock } from '../nodes/storage-host.ts';
import { unitShape, type Unit } from './entry.ts';
import { keyOf, OFFLINE_FILE, randomId } from './file-names.ts';
import { duePolicy } from './usage.ts';
import { initializeStore, repairNodes } from './membership.ts';
import { CatalogReader } from './reader.ts';
import { commitRecord, findInconsistency, reconcile, removeFiles } from './records.ts';
import { parseSettings, readSettings, SETTINGS, type StorageSettings } from './settings.ts';
import type { LocatedEntry, StoreSnapshot } from './snapshot.ts';

const PATIENCE_MINUTES = 10;
/** What looks like leftovers may be the work of a writer that is still at it, and nobody is waiting for a sweep. */
const SWEEP_LOCK_TIMEOUT_MS = 500;

/** Where the tasks of a change may put pieces. */
export interface Destination {
  key: string;
  sequence: number;
  nodes: NodeAddress[];
}

/** A change to one name, which has the store to itself until it is ended. */
export interface Change extends Destination {
  id: string;
  current: LocatedEntry | 'absent' | 'unreadable';
}

interface OpenChange {
  change: Change;
  lock: StoreLock;
  /** Set once a commit is tried. Until then, no node can hold an entry for the change's pieces. */
  commit?: Promise<unknown>;
}

/** The catalogue's keeper, on the main thread: HDFS's name node. It handles entries, and never the data. */
export class TableStore extends CatalogReader {
  private readonly changes = new Map<string, OpenChange>();
  private turn: Promise<unknown> = Promise.resolve();
  private driversLost = 0;
  private hasSwept = false;

  constructor(
    host: StorageHost,
    private readonly onChange: (name: string, hasNewRows: boolean) => void,
  ) {
    super(host);
  }

  /** Waits for the lock. The caller must `end` the change, whether or not it was committed. */
  async begin(name: string): Promise<Change> {
    const { driversLost } = this;
    const key = await keyOf(name);
    const lock = await this.lock();
    try {
      const survey = await this.prepare(lock, key, name ? `The table "${name}"` : 'The settings');
      const nodes = survey.online.map(({ address }) => address);
      const change = {
        id: randomId(),
        key,
        sequence: survey.nextSequence(key),
        nodes,
        current: await survey.find(key),
      };
      if (driversLost !== this.driversLost) throw new KindlingError('The driver was lost. Run the cell again.');
      this.changes.set(change.id, { change, lock });
      return change;
    } catch (error) {
      await lock.release();
      throw error;
    }
  }

  /** Makes `contents` the newest version of the change's name, or drops that name. */
  async commit(id: string, contents: Unit | undefined): Promise<void> {
    const open = this.changes.get(id);
    if (!open || open.commit) throw new KindlingError('This change has already ended. Run the cell again.');
    await (open.commit = this.write(open, contents && v.parse(unitShape, contents)));
  }

  /** Removes what the change has made obsolete, or what it wrote in vain, and unlocks. */
  async end(id: string): Promise<void> {
    const open = this.changes.get(id);
    if (!open) return;
    this.changes.delete(id);
    const { change, lock, commit } = open;
    try {
      await commit?.catch(() => {});
      const survey = await this.survey();
      await lock.check();
      if (commit) await this.tidy(survey, [change.key]);
      else await removeFiles(survey.filesOf(change.key).filter(({ sequence }) => sequence === change.sequence));
    } catch {
      // The outcome is decided, and the next sweep finds the same leftovers.
      this.hasSwept = false;
    } finally {
      await lock.release();
    }
  }

  /** Ends the changes of a driver that is gone. */
  async driverLost(): Promise<void> {
    this.driversLost++;
    await Promise.all([...this.changes.keys()].map((id) => this.end(id)));
  }

  /** Says whether there was such a table. */
  async drop(name: string, ifExists: boolean): Promise<boolean> {
    const survey = await this.survey();
    const exists = !survey.canRead || survey.newest(await keyOf(name)).at(0)?.kind === 'entry';
    if (exists) await this.replace(name, () => undefined);
    else if (!ifExists) throw await this.unknownName(name);
    return exists;
  }

  async configure(options: Partial<StorageSettings>): Promise<StorageSettings> {
    if (Object.keys(options).length > 0) {
      await this.replace(SETTINGS.name, async () => {
        const description = JSON.stringify({ ...(await readSettings(await this.survey())), ...options });
        return {
          ...SETTINGS,
          version: randomId(),
          savedAt: Date.now(),
          settledAt: Date.now(),
          description,
          tables: [],
        };
      });
    }
    return readSettings(await this.survey());
  }

  /** Replaces vanished nodes, takes in blank ones, and mends every copy of the catalogue. */
  async mend(acceptLoss: boolean): Promise<void> {
    const before = await this.survey();
    if (before.size === 0) return;
    if (!before.canRead && !acceptLoss) throw before.tooFewNodes('Nothing can be repaired');
    await this.host.replaceNodes(before.size);
    await this.whileLocked(async (survey) => {
      await repairNodes(survey, acceptLoss);
      const mended = await this.survey();
      await this.tidy(mended, mended.keys);
    });
  }

  /** Removes what a closed tab or a killed process left, and gives the tables whose use calls for another policy. */
  async sweep(): Promise<{ due: { name: string; policy: Policy }[]; settings: StorageSettings }> {
    const survey = await this.survey();
    const settings = await readSettings(survey);
    if (!survey.canWrite) return { due: [], settings };
    const disorders = await Promise.all(survey.keys.map((key) => findInconsistency(survey, key)));
    if (disorders.some(Boolean))
      await this.whileLocked((locked) => this.tidy(locked, locked.keys), SWEEP_LOCK_TIMEOUT_MS);
    const due = [];
    // With a node away, waiting costs only space, whereas a change of policy could cost a loss survived.
    for (const { unit, key } of survey.isComplete ? await this.list() : []) {
      const policy = duePolicy(survey, key, unit, settings);
      if (policy) due.push({ name: unit.name, policy });
    }
    return { due, settings };
  }

  /** For teaching. An offline node keeps its files, and every tab leaves them alone. */
  setOffline(nodeName: string, isOffline: boolean): Promise<void> {
    return this.whileLocked(async ({ nodes }) => {
      const { folder } = nodes.find(({ address }) => address.name === nodeName)!;
      await (isOffline ? folder.mark(OFFLINE_FILE) : folder.remove(OFFLINE_FILE));
    });
  }

  private async write({ change, lock }: OpenChange, unit: Unit | undefined): Promise<void> {
    const { key, sequence, current } = change;
    if (unit && (await keyOf(unit.name)) !== key)
      throw new Error('A change can commit only the name that it began with.');
    if (unit?.name === SETTINGS.name) parseSettings(unit.description);
    const survey = await this.survey();
    if (!survey.canWrite) throw survey.tooFewNodes('The change was not made');
    await lock.check();
    await commitRecord(survey, key, sequence, unit);
    const old = typeof current === 'string' ? undefined : current.unit;
    const name = unit?.name ?? old?.name;
    if (name !== undefined) this.onChange(name, unit?.version !== old?.version);
  }

  private async replace(name: string, contents: () => Promise<Unit> | undefined): Promise<void> {
    const { id } = await this.begin(name);
    try {
      await this.commit(id, await contents());
    } finally {
      await this.end(id);
    }
  }

  /** Founds the store if it is new, and clears what an earlier writer left. */
  private async prepare(lock: StoreLock, key: string, subject: string): Promise<StoreSnapshot> {
    let survey = await this.survey();
    if (survey.size === 0) {
      await initializeStore(survey);
      survey = await this.survey();
    }
    if (!survey.canWrite) throw survey.tooFewNodes(`${subject} cannot be changed`);
    await lock.check();
    const hasChanged = await this.tidy(survey, this.hasSwept ? [key] : survey.keys);
    this.hasSwept = true;
    return hasChanged ? this.survey() : survey;
  }

  /** Says whether there was anything to do. */
  private async tidy(survey: StoreSnapshot, keys: string[]): Promise<boolean> {
    if (!survey.canWrite) return false;
    const disorders = await Promise.all(keys.map((key) => findInconsistency(survey, key)));
    const found = disorders.filter((disorder) => disorder !== undefined);
    // A full disk that stops this must not also stop a drop.
    await Promise.allSettled(found.map((disorder) => reconcile(survey, disorder)));
    return found.length > 0;
  }

  /** This thread's changes queue here, so that only one of them at a time competes with other tabs and processes. */
  private async lock(timeoutMs = PATIENCE_MINUTES * 60_000): Promise<StoreLock> {
    const previous = this.turn;
    let endTurn = (): void => {};
    this.turn = new Promise<void>((resolve) => (endTurn = resolve));
    await previous;
    try {
      if ((await this.survey()).size === 0) await this.host.createNodes();
      const lock = await this.host.lock(timeoutMs);
      if (!lock) {
        throw new KindlingError(
          'Another tab or process is still changing the saved tables. Let it finish or end it, and try again.',
        );
      }
      return { check: () => lock.check(), release: () => lock.release().finally(endTurn) };
    } catch (error) {
      endTurn();
      throw error;
    }
  }

  private async whileLocked(work: (survey: StoreSnapshot) => Promise<unknown>, timeoutMs?: number): Promise<void> {
    const lock = await this.lock(timeoutMs);
    try {
      await work(await this.survey());
    } finally {
      await lock.release();
    }
  }
}
