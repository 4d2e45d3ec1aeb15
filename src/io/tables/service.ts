import type { ClusterManager } from '../../engine/core/cluster/cluster-manager.ts';
import type { Service } from '../../engine/core/cluster/service.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Reachable } from '../../engine/core/host/rpc.ts';
import type { TableInfo } from './catalog/overview.ts';
import type { TableStore } from './catalog/table-store.ts';
import type { StorageHost } from './nodes/storage-host.ts';

/** What a driver may ask. In local mode, so may a stranger's notebook. */
const STORE_METHODS = [
  'peek',
  'look',
  'open',
  'list',
  'overview',
  'begin',
  'commit',
  'end',
  'drop',
  'configure',
  'mend',
] as const;
export type StoreMethod = (typeof STORE_METHODS)[number];

export interface StoreRequest {
  method: StoreMethod;
  args: unknown[];
}

/** What a kernel may ask about saved tables. */
export interface StorageRequests {
  /** The names of the saved tables and models. */
  savedNames(): string[];
}

export type StoreEvent = { type: 'read'; name: string } | { type: 'changed'; name: string; hasNewRows: boolean };

const FIRST_PAUSE_MS = 5000;
const LONGEST_PAUSE_MS = 60_000;
const SHORTEST_PAUSE_MS = 100;

/** The main thread's part of storage. It is small, and loads the rest when tables are first used. */
export class StorageService implements Service {
  private loading: Promise<TableStore> | undefined;
  private readonly listeners = new Set<(event: StoreEvent) => void>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private round: Promise<unknown> = Promise.resolve();
  private isMinding = false;

  constructor(
    private readonly host: StorageHost,
    readonly cluster: Pick<ClusterManager, 'runAction' | 'isIdle'>,
  ) {}

  store(): Promise<TableStore> {
    return (this.loading ??= import('./catalog/table-store.ts').then(
      ({ TableStore }) => new TableStore(this.host, (name, hasNewRows) => this.changed(name, hasNewRows)),
    ));
  }

  async tables(): Promise<TableInfo[]> {
    const { describeUnit } = await import('./catalog/overview.ts');
    return (await (await this.store()).list()).map(describeUnit);
  }

  connectKernel(): Reachable<StorageRequests> {
    return { savedNames: async () => (await this.tables()).map(({ name }) => name) };
  }

  async answerDriver({ method, args }: StoreRequest): Promise<unknown> {
    if (!STORE_METHODS.includes(method)) throw new KindlingError(`The table store has no method ${method}.`);
    if (method === 'open') this.emit({ type: 'read', name: String(args[0]) });
    const store = await this.store();
    return (store[method] as (...args: unknown[]) => Promise<unknown>).apply(store, args);
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: (event: StoreEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  async driverStopped(): Promise<void> {
    await (await this.loading)?.driverLost();
  }

  /** Looks after the tables from now on, whenever no job is running. */
  startMaintenance(): void {
    this.isMinding = true;
    this.schedule(FIRST_PAUSE_MS);
  }

  stop(): void {
    this.isMinding = false;
    clearTimeout(this.timer);
  }

  /** For a process that is about to end, and may never have been idle: a last round, if it has used tables at all. */
  async finishMaintenance(): Promise<void> {
    this.stop();
    await this.round;
    if (this.loading) await this.mind();
  }

  /** Clears leftovers, encodes what has gone cold and replicates what has turned hot. Gives the pause before the next round. */
  private async mind(): Promise<number> {
    try {
      if ((await this.host.findNodes()).length === 0) return LONGEST_PAUSE_MS;
      const { due, settings } = await (await this.store()).sweep();
      for (const { name, policy } of due) {
        const { encodeTable, replicateTable } = await import('./operators/maintenance.ts');
        if (!(await this.cluster.isIdle())) break;
        // A failure changes nothing and is in the log of jobs. It must not keep the other tables waiting.
        await this.cluster
          .runAction((policy === 'replicated' ? replicateTable : encodeTable)([], { name }))
          .catch(() => {});
      }
      return Math.min(LONGEST_PAUSE_MS, Math.max(SHORTEST_PAUSE_MS, (settings.idleSeconds * 1000) / 4));
    } catch {
      // Whoever next uses a table meets the same cause, and is told.
      return LONGEST_PAUSE_MS;
    }
  }

  private schedule(pauseMs: number): void {
    clearTimeout(this.timer);
    if (!this.isMinding) return;
    this.timer = setTimeout(() => {
      this.round = this.round.then(async () => this.schedule(await this.mind()));
    }, pauseMs);
  }

  private changed(name: string, hasNewRows: boolean): void {
    // The settings, or a first table, may call for an earlier round.
    if (hasNewRows) this.schedule(SHORTEST_PAUSE_MS);
    this.emit({ type: 'changed', name, hasNewRows });
  }

  private emit(event: StoreEvent): void {
    for (const listener of this.listeners) listener(event);
  }
}
