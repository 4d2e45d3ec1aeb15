import { checkOptions, is } from '../../engine/core/common/options.ts';
import { checkName } from '../../io/tables/catalog/file-names.ts';
import type { TableInfo } from '../../io/tables/catalog/overview.ts';
import { MAX_HOT_READS, type StorageSettings } from '../../io/tables/catalog/usage.ts';
import { configureStorage, dropTable, listTables } from '../../io/tables/operators/maintenance.ts';
import { checkTable, encodeTable, repairTables, replicateTable } from '../../io/tables/operators/maintenance.ts';
import type { RepairReport, TableStatus } from '../../io/tables/operators/maintenance.ts';
import { refuseSurplus } from '../guard/calls.ts';
import type { Session } from '../session/session.ts';

export interface RepairOptions {
  /** Proceeds even if so many nodes are gone that the rest may not know of the latest saves and drops. */
  acceptLoss?: boolean;
}

/** `spark.storage`: the tables that `df.write.saveAsTable` saved, and the redundancy that protects them. */
export class TableStorage {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Every saved table, by name. It reads only the catalogue. */
  tables(): Promise<TableInfo[]> {
    return this.#session.run(listTables([], undefined));
  }

  /** A table's policy and sizes. It reads every shard, to count those that are missing or damaged. */
  async status(name: string): Promise<TableStatus> {
    checkName('The name given to storage.status', name);
    return (await this.#session.run(checkTable([], { name }))).status;
  }

  /** Replaces a table's replicas with a Reed-Solomon code now: RS-6-3 with nine nodes online, and RS-3-2 with five to eight. */
  async encode(name: string): Promise<void> {
    checkName('The name given to storage.encode', name);
    await this.#session.run(encodeTable([], { name }));
  }

  /** Takes an encoded table back to three replicas now. */
  async replicate(name: string): Promise<void> {
    checkName('The name given to storage.replicate', name);
    await this.#session.run(replicateTable([], { name }));
  }

  /**
   * Rebuilds the missing and damaged shards of one table or of all, repairs the catalogue and adds new nodes. If a
   * table is beyond repair, it repairs the others and then fails, naming that table.
   */
  repair(options?: RepairOptions): Promise<RepairReport>;
  repair(name: string, options?: RepairOptions): Promise<RepairReport>;
  async repair(first?: string | RepairOptions, second?: RepairOptions): Promise<RepairReport> {
    if (typeof first === 'object') refuseSurplus('storage.repair', [first, second], 1);
    const [name, options = {}] = typeof first === 'object' ? [undefined, first] : [first, second];
    if (name !== undefined) checkName('The name given to storage.repair', name);
    const { acceptLoss = false } = checkOptions('storage.repair', options, { acceptLoss: is.boolean });
    return this.#session.run(repairTables([], { name, acceptLoss }));
  }

  /** Deletes a table permanently, and says whether it existed. Without `ifExists`, an unknown name is an error. */
  async drop(name: string, options: { ifExists?: boolean } = {}): Promise<boolean> {
    checkName('The name given to storage.drop', name);
    const { ifExists = false } = checkOptions('storage.drop', options, { ifExists: is.boolean });
    return this.#session.run(dropTable([], { name, ifExists }));
  }

  /** Changes when tables are encoded and replicated, and gives the settings. They are kept with the tables. */
  async configure(options: Partial<StorageSettings> = {}): Promise<StorageSettings> {
    const rules = { idleSeconds: is.number(0.1), hotReads: is.integer(1, MAX_HOT_READS) };
    return this.#session.run(configureStorage([], checkOptions('storage.configure', options, rules)));
  }
}
