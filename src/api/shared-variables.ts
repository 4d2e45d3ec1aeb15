import { inspect } from 'node-inspect-extracted';
import { KindlingError } from '../engine/core/common/errors.ts';
import { fingerprint } from '../engine/core/common/fingerprint.ts';
import { checkOptions, is } from '../engine/core/common/options.ts';
import { uploadKey } from '../engine/core/driver/payload.ts';
import type { AccumulatorUpdate } from '../engine/core/executor/task.ts';
import { captureBroadcast } from '../engine/data/closures/capture-unit.ts';
import { sharedVariables, addTo, uniqueNumber } from '../engine/data/closures/shared-variables.ts';
import { decodeValue, encodeValue } from '../engine/data/values/codec.ts';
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

  /** Frees the value's copy in the executors' shared memory. It is sent again if a task needs it. */
  unpersist(): void {
    this.#session.dropDataset(this.#uploadKey);
  }

  /** Frees the broadcast permanently: it can no longer be read, or used in a new transformation. */
  destroy(): void {
    this.unpersist();
    this.#held = undefined;
    sharedVariables.set(this, undefined);
  }

  [inspect.custom](): string {
    return `Broadcast(${this.#held ? inspect(this.#held.value) : 'destroyed'})`;
  }
}

/** How a custom accumulator works. Either function may change `total` in place instead of returning a new one. */
export interface AccumulatorOptions<Total, Item = Total> {
  /** Adds one item to a total. */
  add: (total: Total, item: Item) => unknown;
  /** Combines the totals of two partitions. By default it is `add`. */
  merge?: (total: Total, other: Total) => unknown;
}

/** One partition's total, encoded as a single value. */
type Contribution = Pick<AccumulatorUpdate, 'additions'> & { total: Uint8Array };

interface AccumulatorState {
  /** The contributions since the last reset, by the partition that made them. */
  contributions: Map<string, Contribution>;
  /** The partitions of retained results that have been counted, including before the last reset. */
  countedParts: Set<string>;
  changes: number;
}

const changeCounts = new WeakMap<object, { changes: number }>();

/** How often an accumulator has changed, which can be read without running its functions. */
export function changeCountOf(accumulator: object): number {
  return changeCounts.get(accumulator)!.changes;
}

const statesById = new Map<number, WeakRef<AccumulatorState>>();
const finalizer = new FinalizationRegistry<number>((id) => statesById.delete(id));

function receiveUpdate({ accumulator, source, additions, value, keptAs }: AccumulatorUpdate): void {
  const state = statesById.get(accumulator)?.deref();
  if (!state) return;
  if (keptAs !== undefined) {
    // Recomputing a retained result must not count again, or the total after a reset would depend on faults and
    // eviction.
    const part = `${keptAs} ${source} ${additions}`;
    if (state.countedParts.has(part)) return;
    state.countedParts.add(part);
  }
  const earlier = state.contributions.get(source);
  if (additions < (earlier?.additions ?? 1)) return;
  // As many additions with another total come from other rows, as when a large file's types have changed.
  if (additions === earlier?.additions && fingerprint(value) === fingerprint(earlier.total)) return;
  state.contributions.set(source, { additions, total: value as Uint8Array });
  state.changes++;
}

function receiveUpdates(updates: AccumulatorUpdate[]): void {
  for (const update of updates) receiveUpdate(update);
}

/** This function is also sent to tasks, so it must capture nothing. */
function addNumbers(total: number, item: number): number {
  if (typeof item === typeof total) return total + item;
  throw new TypeError(`This accumulator adds up ${typeof total}s, but was given a value of type ${typeof item}.`);
}

/**
 * A total that tasks add to and the notebook reads, such as a count of bad lines. Each partition counts once, however
 * often it is computed, and partitions are merged in order, so the value is the same on every run.
 */
export class Accumulator<Total = number, Item = Total> {
  readonly #state: AccumulatorState = { contributions: new Map(), countedParts: new Set(), changes: 0 };
  readonly #zero: Uint8Array;
  readonly #add: AccumulatorOptions<Total, Item>['add'];
  readonly #merge: AccumulatorOptions<Total>['merge'];
  /** The total that the notebook has added outside tasks. */
  #own: Total;

  /** A number may start anywhere. A custom `zero` must add nothing, since every partition starts from a copy of it. */
  constructor(
    session: Session,
    zero: Total = 0 as Total,
    custom?: AccumulatorOptions<Total, Item> | AccumulatorOptions<Total, Item>['add'],
  ) {
    const { add, merge } = resolveOptions(zero, custom);
    this.#add = add;
    this.#merge = merge;
    this.#zero = encodeValue(custom ? zero : typeof zero === 'bigint' ? 0n : 0);
    this.#own = decodeValue(encodeValue(zero)) as Total;

    const id = uniqueNumber();
    sharedVariables.set(this, { kind: 'accumulator', id, zero: this.#zero, add });
    statesById.set(id, new WeakRef(this.#state));
    changeCounts.set(this, this.#state);
    finalizer.register(this, id);
    session.accumulatorListeners.add(receiveUpdates);
  }

  /** The total of all finished actions. Only the notebook can read it, not a task. */
  get value(): Total {
    const sourceOrder = new Intl.Collator('en', { numeric: true });
    const inOrder = [...this.#state.contributions].sort(([a], [b]) => sourceOrder.compare(a, b));
    let value = decodeValue(encodeValue(this.#own)) as Total;
    for (const [, { total }] of inOrder) value = this.#merged(value, total);
    return value;
  }

  /** Adds to the total, in a task or in the notebook. */
  add(item: Item): void {
    this.#own = addTo(this.#own, item, this.#add);
    this.#state.changes++;
  }

  /** Goes back to zero. The next action counts again, except in stages that a cache or a shuffle lets it skip. */
  reset(): void {
    this.#own = decodeValue(this.#zero) as Total;
    this.#state.contributions.clear();
    this.#state.changes++;
  }

  [inspect.custom](): string {
    return `Accumulator(${inspect(this.value)})`;
  }

  #merged(value: Total, partial: Uint8Array): Total {
    const merge = this.#merge ?? (this.#add as (total: Total, other: unknown) => unknown);
    const mergeInto = (total: Total): Total => addTo(total, decodeValue(partial) as Total, merge);
    // A function such as `(all, item) => [...all, item]` would nest the partitions' totals silently.
    if (!this.#merge && !sameData(mergeInto(decodeValue(this.#zero) as Total), decodeValue(partial))) {
      throw new KindlingError(
        "This accumulator's function cannot also combine the totals of two partitions: adding a total to the zero " +
          'changes it. Give both functions, as in sc.accumulator(zero, { add, merge }), and a zero that adds nothing.',
      );
    }
    return mergeInto(value);
  }
}

function sameData(a: unknown, b: unknown): boolean {
  return fingerprint(encodeValue(a)) === fingerprint(encodeValue(b));
}

function resolveOptions<Total, Item>(
  zero: Total,
  custom: AccumulatorOptions<Total, Item> | AccumulatorOptions<Total, Item>['add'] | undefined,
): AccumulatorOptions<Total, Item> {
  if (typeof custom === 'function') return { add: custom };
  if (custom === undefined && (typeof zero === 'number' || typeof zero === 'bigint')) {
    return { add: addNumbers, merge: addNumbers } as unknown as AccumulatorOptions<Total, Item>;
  }
  if (typeof custom === 'object') checkOptions('accumulator', custom, { add: is.function, merge: is.function });
  if (typeof custom?.add === 'function') return custom;
  throw new KindlingError(
    'An accumulator takes a number to start from, or a zero and a function that adds to it, ' +
      'as in sc.accumulator([], (all, more) => all.concat(more)).',
  );
}
