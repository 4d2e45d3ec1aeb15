import type { ClusterManager } from '../../engine/core/cluster/cluster-manager.ts';
import type { Service } from '../../engine/core/cluster/service.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Reachable } from '../../engine/core/host/rpc.ts';
import type { TableInfo } from './catalog/overview.ts';
import { STORE_METHODS, type StoreRequest } from './catalog/protocol.ts';
import type { CommittedChange, TableStore } from './catalog/table-store.ts';
import type { StorageHost } from './nodes/storage-host.ts';

/** What a kernel may ask about saved tables. */
export interface StorageRequests {
  /** The saved tables and models. */
  savedTables(): TableInfo[];
}

export type StoreEvent = { type: 'read'; name: string } | ({ type: 'changed' } & CommittedChange);

const INITIAL_DELAY_MS = 5000;
const MAX_DELAY_MS = 60_000;
const MIN_DELAY_MS = 100;

/** The main thread's service for saved tables. It is small, and loads the rest when tables are first used. */
export class StorageService implements Service {
  private loading: Promise<TableStore> | undefined;
  private readonly listeners = new Set<(event: StoreEvent) => void>();
  private timer: ReturnType<typeof setTimeout> | undefined;
  private round: Promise<unknown> = Promise.resolve();
  private isMaintaining = false;

  constructor(
    private readonly host: StorageHost,
    readonly cluster: Pick<ClusterManager, 'runAction' | 'isIdle'>,
  ) {}

  store(): Promise<TableStore> {
    return (this.loading ??= import('./catalog/table-store.ts').then(
      ({ TableStore }) => new TableStore(this.host, (change) => this.changed(change)),
    ));
  }

  async tables(): Promise<TableInfo[]> {
    const { describeUnit } = await import('./catalog/overview.ts');
    return (await (await this.store()).list()).map(describeUnit);
  }

  connectKernel(): Reachable<StorageRequests> {
    return { savedTables: () => this.tables() };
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

  /** Runs maintenance periodically from now on. Tables are recoded only while no job is running. */
  startMaintenance(): void {
    this.isMaintaining = true;
    this.schedule(INITIAL_DELAY_MS);
  }

  stop(): void {
    this.isMaintaining = false;
    clearTimeout(this.timer);
  }

  /**
   * Runs a last round of maintenance if tables were used, since a process that is about to end may never have been
   * idle.
   */
  async finishMaintenance(): Promise<void> {
    this.stop();
    await this.round;
    if (this.loading) await this.maintain();
  }

  /** Removes leftovers, encodes cold tables and replicates hot ones. Returns the delay before the next round. */
  private async maintain(): Promise<number> {
    try {
      if ((await this.host.findNodes()).length === 0) return MAX_DELAY_MS;
      const { due, settings } = await (await this.store()).sweep();
      for (const { name, policy } of due) {
        const { encodeTable, replicateTable } = await import('./operators/maintenance.ts');
        if (!(await this.cluster.isIdle())) break;
        // A failed job changes nothing and shows in the event log, so go on to the other tables.
        await this.cluster
          .runAction((policy === 'replicated' ? replicateTable : encodeTable)([], { name }))
          .catch(() => {});
      }
      return Math.min(MAX_DELAY_MS, Math.max(MIN_DELAY_MS, (settings.idleSeconds * 1000) / 4));
    } catch {
      // The next use of a table fails for the same reason, and reports it.
      return MAX_DELAY_MS;
    }
  }

  private schedule(delayMs: number): void {
    clearTimeout(this.timer);
    if (!this.isMaintaining) return;
    this.timer = setTimeout(() => {
      this.round = this.round.then(async () => this.schedule(await this.maintain()));
    }, delayMs);
  }

  private changed(change: CommittedChange): void {
    // New settings or a first table may need maintenance sooner than it is scheduled.
    if (change.hasNewRows) this.schedule(MIN_DELAY_MS);
    this.emit({ type: 'changed', ...change });
  }

  private emit(event: StoreEvent): void {
    for (const listener of this.listeners) listener(event);
  }
}
