import * as v from 'valibot';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Policy } from '../coding/policies.ts';
import type { NodeAddress, StorageHost, StoreLock } from '../nodes/storage-host.ts';
import { blocksOf, unitShape, type Unit } from './entry.ts';
import { keyOf, OFFLINE_FILE, randomId } from './file-names.ts';
import { CatalogReader } from './reader.ts';
import { initializeStore, repairNodes, commitRecord, findInconsistency, reconcile, removeFiles } from './records.ts';
import type { LocatedEntry, StoreSnapshot } from './snapshot.ts';
import { duePolicy, parseSettings, readSettings, SETTINGS, type StorageSettings } from './usage.ts';

const LOCK_TIMEOUT_MS = 10 * 60_000;
/** Short, because apparent leftovers may belong to a writer that holds the lock, and a sweep can be put off. */
const SWEEP_LOCK_TIMEOUT_MS = 500;

export interface CommittedChange {
  name: string;
  hasNewRows: boolean;
  /** Whether it is built on what was saved before, as an append is. */
  keepsBlocks: boolean;
}

function firstFileOf(unit: Unit | undefined): string | undefined {
  return unit && blocksOf(unit)[0]?.pieces[0].file;
}

/** Where the tasks of a change may put shards. */
export interface Destination {
  key: string;
  sequence: number;
  nodes: NodeAddress[];
}

/** A transaction on one name. It holds the store's lock until it is ended. */
export interface Change extends Destination {
  id: string;
  current: LocatedEntry | 'absent' | 'unreadable';
}

interface OpenChange {
  change: Change;
  lock: StoreLock;
  /** Set once a commit is tried. Until then, no node can hold an entry for the change's shards. */
  commit?: Promise<unknown>;
}

/** The catalog, on the main thread, like HDFS's name node. It handles entries, and never the data. */
export class TableStore extends CatalogReader {
  private readonly changes = new Map<string, OpenChange>();
  private queue: Promise<unknown> = Promise.resolve();
  private driversLost = 0;
  private hasSwept = false;

  constructor(
    host: StorageHost,
    private readonly onChange: (change: CommittedChange) => void,
  ) {
    super(host);
  }

  /** Waits for the lock. The caller must `end` the change, whether or not it was committed. */
  async begin(name: string): Promise<Change> {
    const { driversLost } = this;
    const key = await keyOf(name);
    const lock = await this.lock();
    try {
      const snapshot = await this.prepare(lock, key, name ? `The table "${name}"` : 'The settings');
      const nodes = snapshot.online.map(({ address }) => address);
      const change = {
        id: randomId(),
        key,
        sequence: snapshot.nextSequence(key),
        nodes,
        current: await snapshot.find(key),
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

  /** Removes the files that the change made obsolete, or its own if it did not commit, and releases the lock. */
  async end(id: string): Promise<void> {
    const open = this.changes.get(id);
    if (!open) return;
    this.changes.delete(id);
    const { change, lock, commit } = open;
    try {
      await commit?.catch(() => {});
      const snapshot = await this.snapshot();
      await lock.check();
      if (commit) await this.reconcileKeys(snapshot, [change.key]);
      else await removeFiles(snapshot.filesOf(change.key).filter(({ sequence }) => sequence === change.sequence));
    } catch {
      // A failed cleanup does not affect the commit, and the next sweep finds the same leftovers.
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

  /** Returns whether the table existed. */
  async drop(name: string, ifExists: boolean): Promise<boolean> {
    const snapshot = await this.snapshot();
    const exists = !snapshot.canRead || snapshot.newest(await keyOf(name)).at(0)?.kind === 'entry';
    if (exists) await this.replace(name, () => undefined);
    else if (!ifExists) throw await this.unknownName(name);
    return exists;
  }

  async configure(options: Partial<StorageSettings>): Promise<StorageSettings> {
    if (Object.keys(options).length > 0) {
      await this.replace(SETTINGS.name, async () => {
        const description = JSON.stringify({ ...(await readSettings(await this.snapshot())), ...options });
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
    return readSettings(await this.snapshot());
  }

  /** Replaces vanished nodes, adds blank ones to the store, and repairs every copy of the catalog. */
  async repair(acceptLoss: boolean): Promise<void> {
    const before = await this.snapshot();
    if (before.size === 0) return;
    if (!before.canRead && !acceptLoss) throw before.tooFewNodes('Nothing can be repaired');
    await this.host.replaceNodes(before.size);
    await this.withLock(async (snapshot) => {
      await repairNodes(snapshot, acceptLoss);
      const repaired = await this.snapshot();
      await this.reconcileKeys(repaired, repaired.keys);
    });
  }

  /**
   * Removes the leftovers of a closed tab or a killed process, and returns the tables that are due for another policy.
   */
  async sweep(): Promise<{ due: { name: string; policy: Policy }[]; settings: StorageSettings }> {
    const snapshot = await this.snapshot();
    const settings = await readSettings(snapshot);
    if (!snapshot.canWrite) return { due: [], settings };
    const inconsistencies = await Promise.all(snapshot.keys.map((key) => findInconsistency(snapshot, key)));
    if (inconsistencies.some(Boolean))
      await this.withLock((locked) => this.reconcileKeys(locked, locked.keys), SWEEP_LOCK_TIMEOUT_MS);
    const due = [];
    // While a node is absent, recoding could reduce the number of losses that a table survives. Waiting costs only
    // space.
    for (const { unit, key } of snapshot.isComplete ? await this.list() : []) {
      const policy = duePolicy(snapshot, key, unit, settings);
      if (policy) due.push({ name: unit.name, policy });
    }
    return { due, settings };
  }

  /** Simulates an outage, for teaching. An offline node keeps its files, and no tab reads or changes them. */
  setOffline(nodeName: string, isOffline: boolean): Promise<void> {
    return this.withLock(async ({ nodes }) => {
      const { folder } = nodes.find(({ address }) => address.name === nodeName)!;
      await (isOffline ? folder.mark(OFFLINE_FILE) : folder.remove(OFFLINE_FILE));
    });
  }

  private async write({ change, lock }: OpenChange, unit: Unit | undefined): Promise<void> {
    const { key, sequence, current } = change;
    if (unit && (await keyOf(unit.name)) !== key)
      throw new Error('A change can commit only the name that it began with.');
    if (unit?.name === SETTINGS.name) parseSettings(unit.description);
    const snapshot = await this.snapshot();
    if (!snapshot.canWrite) throw snapshot.tooFewNodes('The change was not made');
    await lock.check();
    await commitRecord(snapshot, key, sequence, unit);
    const old = typeof current === 'string' ? undefined : current.unit;
    const name = unit?.name ?? old?.name;
    const keepsBlocks = firstFileOf(old) !== undefined && firstFileOf(old) === firstFileOf(unit);
    if (name !== undefined) this.onChange({ name, hasNewRows: unit?.version !== old?.version, keepsBlocks });
  }

  private async replace(name: string, contents: () => Promise<Unit> | undefined): Promise<void> {
    const { id } = await this.begin(name);
    try {
      await this.commit(id, await contents());
    } finally {
      await this.end(id);
    }
  }

  /** Initializes the store if it is new, and removes the leftovers of earlier writers. */
  private async prepare(lock: StoreLock, key: string, subject: string): Promise<StoreSnapshot> {
    let snapshot = await this.snapshot();
    if (snapshot.size === 0) {
      await initializeStore(snapshot);
      snapshot = await this.snapshot();
    }
    if (!snapshot.canWrite) throw snapshot.tooFewNodes(`${subject} cannot be changed`);
    await lock.check();
    const hasChanged = await this.reconcileKeys(snapshot, this.hasSwept ? [key] : snapshot.keys);
    this.hasSwept = true;
    return hasChanged ? this.snapshot() : snapshot;
  }

  /** Returns whether any key was inconsistent. */
  private async reconcileKeys(snapshot: StoreSnapshot, keys: string[]): Promise<boolean> {
    if (!snapshot.canWrite) return false;
    const inconsistencies = await Promise.all(keys.map((key) => findInconsistency(snapshot, key)));
    const found = inconsistencies.filter((inconsistency) => inconsistency !== undefined);
    // Failures are ignored, so that a table can still be dropped on a full disk.
    await Promise.allSettled(found.map((inconsistency) => reconcile(snapshot, inconsistency)));
    return found.length > 0;
  }

  /** This thread's changes queue here, so that only one of them at a time competes with other tabs and processes. */
  private async lock(timeoutMs = LOCK_TIMEOUT_MS): Promise<StoreLock> {
    const previous = this.queue;
    let dequeue = (): void => {};
    this.queue = new Promise<void>((resolve) => (dequeue = resolve));
    await previous;
    try {
      if ((await this.snapshot()).size === 0) await this.host.createNodes();
      const lock = await this.host.lock(timeoutMs);
      if (!lock) {
        throw new KindlingError(
          'Another tab or process is still changing the saved tables. Let it finish or end it, and try again.',
        );
      }
      return { check: () => lock.check(), release: () => lock.release().finally(dequeue) };
    } catch (error) {
      dequeue();
      throw error;
    }
  }

  private async withLock(work: (snapshot: StoreSnapshot) => Promise<unknown>, timeoutMs?: number): Promise<void> {
    const lock = await this.lock(timeoutMs);
    try {
      await work(await this.snapshot());
    } finally {
      await lock.release();
    }
  }
}
