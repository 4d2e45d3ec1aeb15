import { inspect } from 'node-inspect-extracted';
import { captureBroadcast } from '../engine/data/closures/capture-unit.ts';
import { sharedVariables } from '../engine/data/closures/shared-variables.ts';
import { KindlingError } from '../engine/core/common/errors.ts';
import { uploadKey } from '../engine/core/driver/payload.ts';
import type { Session } from './session/session.ts';

/**
 * A read-only value for tasks, such as a lookup table. It is copied once, when it is broadcast, and each executor
 * decodes it once, however many functions and jobs use it.
 */
export class Broadcast<T> {
  readonly #session: Session;
  readonly #uploadKey: string;
  #held: { value: T } | undefined;

  constructor(session: Session, value: T) {
    const unit = captureBroadcast(value);
    this.#session = session;
    this.#uploadKey = uploadKey(unit.payload);
    this.#held = { value };
    sharedVariables.set(this, { kind: 'broadcast', unit });
  }

  /** The value. A task that changes it fails. */
  get value(): T {
    if (!this.#held) throw new KindlingError('This broadcast was destroyed. Broadcast the value again.');
    return this.#held.value;
  }

  /** Frees its place in the executors' shared memory. It is sent again if a task needs it. */
  unpersist(): void {
    this.#session.dropDataset(this.#uploadKey);
  }

  /** Frees it for good: it cannot be read, or used in a new transformation. */
  destroy(): void {
    this.unpersist();
    this.#held = undefined;
    sharedVariables.set(this, undefined);
  }

  [inspect.custom](): string {
    return `Broadcast(${this.#held ? inspect(this.#held.value) : 'destroyed'})`;
  }
}
