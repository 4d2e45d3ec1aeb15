import { Accumulator } from '../../api/shared-variables.ts';
import { propertyKeysOf } from '../../engine/data/closures/contents.ts';
import type { FunctionTemplate } from '../../engine/data/closures/origin.ts';
import { changedProperties, isUnchanged, snapshotOf, type Snapshot } from '../../engine/data/closures/snapshot.ts';
import { hiddenPartsOf, kindOf, templateOfFunction } from './object-kinds.ts';
import type { Resource } from './protocol.ts';

/** For one variable. Watching keeps a shallow copy of every object, on a heap whose exhaustion kills the tab. */
const MAX_OBJECTS = 250_000;
const MAX_VALUES = 5_000_000;
const BYTES_PER_VALUE = 8;
/** Listing an array's keys is slow, so a property that is added to one is only looked for in the outermost. */
const MAX_ARRAYS_WITH_PROPERTIES = 100;

interface Watch {
  value: object;
  snapshot: Snapshot;
  hidden: unknown[];
  size: number;
}

const owners = new WeakMap<object, Contents>();

function sizeOf(value: object): number {
  if (Array.isArray(value)) return value.length;
  // The prototype of a subclass passes `instanceof` without being a collection.
  if (Object.hasOwn(value, 'constructor')) return 0;
  if (value instanceof Map || value instanceof Set) return 2 * value.size;
  return value instanceof ArrayBuffer ? value.byteLength / BYTES_PER_VALUE : 0;
}

/** A snapshot has only the getter of an accessor. */
function settersOf(value: object): unknown[] {
  return propertyKeysOf(value).map(
    (key) => Reflect.get(Object.getOwnPropertyDescriptor(value, key)!, 'set') as unknown,
  );
}

function isAsWatched({ value, snapshot, hidden }: Watch, position: number): boolean {
  if (!isUnchanged(value, snapshot)) return false;
  if (position < MAX_ARRAYS_WITH_PROPERTIES && Array.isArray(value) && changedProperties(value, snapshot).length > 0)
    return false;
  return hidden.length === 0 || hiddenPartsOf(value).every((part, i) => Object.is(part, hidden[i]));
}

/**
 * The objects that were first reached through one variable, with a snapshot of each. Every object belongs to one
 * `Contents`, so a change is put down to the same resource whichever alias it was made through.
 */
export class Contents {
  /** The other contents that these objects refer to. */
  readonly others = new Set<Contents>();
  /** The functions and classes among them. */
  readonly templates = new Set<FunctionTemplate>();
  /** Whether there is anything that code would ordinarily change, which a function or a DataFrame is not. */
  holdsData = false;
  holdsHandle = false;
  holdsAccumulator = false;
  /** Whether there is an object that cannot be looked into. */
  isOpaque = false;
  isTooLarge = false;
  isReleased = false;
  private watches: Watch[] = [];
  private objects = 0;
  private size = 0;

  constructor(readonly resource: Resource) {}

  /** Whether a change could go unseen. */
  get isUnwatched(): boolean {
    return this.isOpaque || this.isTooLarge;
  }

  /** Takes in the value, and all that it refers to. */
  add(value: unknown): void {
    const found: object[] = [];
    this.claim(value, found);
    this.watchAll(found);
  }

  /** Says whether anything has changed since the last call, and takes the snapshots of what has. */
  refresh(): boolean {
    const found: object[] = [];
    let hasChanged = false;
    try {
      for (let i = 0; i < this.watches.length; i++) {
        if (isAsWatched(this.watches[i], i)) continue;
        hasChanged = true;
        this.size -= this.watches[i].size;
        const watch = this.watch(this.watches[i].value, found);
        if (watch) this.watches[i] = watch;
      }
    } catch {
      hasChanged = this.isOpaque = true;
    }
    this.watchAll(found);
    return hasChanged;
  }

  /** Frees the snapshots, and lets other contents take the objects. */
  release(): void {
    this.isReleased = true;
    this.watches = [];
    this.others.clear();
  }

  private watchAll(found: object[]): void {
    for (let i = 0; i < found.length && !this.isTooLarge; i++) {
      try {
        const watch = this.watch(found[i], found);
        if (watch) this.watches.push(watch);
      } catch {
        // A proxy's trap has thrown, or a buffer is detached.
        this.isOpaque = true;
      }
    }
  }

  private watch(value: object, found: object[]): Watch | undefined {
    if (this.size + sizeOf(value) > MAX_VALUES) return this.giveUp();
    const snapshot = snapshotOf(value);
    const hidden = hiddenPartsOf(value);
    const { items, properties } = snapshot;
    const size = sizeOf(value) + properties.length / 2;
    this.size += size;
    this.describe(value, snapshot);
    if (Array.isArray(items)) this.claimAll(items, found);
    this.claimAll(properties, found);
    this.claimAll(hidden, found);
    if (!snapshot.isPlain && properties.length > 0) this.claimAll(settersOf(value), found);
    return this.isTooLarge ? undefined : { value, snapshot, hidden, size };
  }

  private describe(value: object, { properties, isPlain }: Snapshot): void {
    const template = templateOfFunction(value);
    if (template) this.templates.add(template);
    this.holdsAccumulator ||= value instanceof Accumulator;
    if (this.holdsData) return;
    if (typeof value === 'function') this.holdsData = properties.length > 0;
    else if (isPlain || Array.isArray(value)) this.holdsData = !Object.isFrozen(value);
    else this.holdsData = !Object.hasOwn(value, 'constructor');
  }

  private claimAll(values: unknown[], found: object[]): void {
    for (let i = 0; i < values.length && !this.isTooLarge; i++) {
      const value = values[i];
      if (typeof value === 'object' || typeof value === 'function') this.claim(value, found);
    }
  }

  private claim(candidate: unknown, found: object[]): void {
    if (Object(candidate) !== candidate || candidate === globalThis) return;
    // Views of one buffer change each other.
    const value = ArrayBuffer.isView(candidate) ? candidate.buffer : (candidate as object);
    const owner = owners.get(value);
    if (owner && !owner.isReleased) {
      if (owner !== this) this.others.add(owner);
      return;
    }
    const kind = kindOrOpaque(value);
    if (kind === 'handle') this.holdsHandle = true;
    if (kind === 'handle' || kind === 'constant') return;
    owners.set(value, this);
    if (kind === 'opaque') this.isOpaque = true;
    else if (++this.objects > MAX_OBJECTS) this.giveUp();
    else found.push(value);
  }

  private giveUp(): undefined {
    this.isTooLarge = this.holdsData = true;
    this.watches = [];
  }
}

function kindOrOpaque(value: object): ReturnType<typeof kindOf> {
  try {
    return kindOf(value);
  } catch {
    return 'opaque';
  }
}
