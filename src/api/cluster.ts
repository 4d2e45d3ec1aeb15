import type { ExecutorRecord } from '../engine/core/events/records.ts';
import type { MemoryReport } from '../engine/core/driver/driver.ts';
import { fromThisLine } from './session/from-this-line.ts';
import type { Session } from './session/session.ts';

/** The executors and their memory. */
export class Cluster {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** Every executor that has run, the dead ones too. */
  executors(): Promise<ExecutorRecord[]> {
    return fromThisLine(this.#session.engine.manager.executors());
  }

  /** Kills an executor, and resolves once its replacement is running. Its blocks are rebuilt when they are needed. */
  kill(id: number): Promise<void> {
    return fromThisLine(this.#session.engine.manager.kill(id));
  }

  /** The memory budget, how much of it is in use, and by which results. */
  memory(): Promise<MemoryReport> {
    return fromThisLine(this.#session.engine.driver.memoryReport());
  }

  /** Drops the results that are kept unasked, so that the next action computes them again. `cached` drops pinned ones too. */
  dropKeptResults({ cached = false }: { cached?: boolean } = {}): Promise<void> {
    return fromThisLine(this.#session.engine.driver.dropKeptResults({ cached }));
  }
}
