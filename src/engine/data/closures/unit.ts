import type { Site } from '../../core/common/site.ts';
import type { Payload } from '../../core/driver/payload.ts';

/**
 * A copy of some functions and data, with their sharing and cycles, as a stream of values: a `UnitHeader`, then a
 * `Shell` for each object, then each object's contents. A closure is one unit. Each class and each broadcast that it
 * uses is another, so that an executor can keep one copy of those for all closures.
 */
export interface Unit {
  payload: Payload;
  header: UnitHeader;
  imports: Unit[];
}

/** A function's side effects. Code with any of these is tied to one partition while it runs. */
export type Effect = 'random' | 'console' | 'accumulator' | 'clock';

export interface UnitHeader {
  objects: number;
  root: Slot;
  /** The fingerprints of the units that it refers to. */
  imports: string[];
  /** These two include what the imports have. */
  effects: Effect[];
  memoTables: string[];
  isBroadcast: boolean;
}

/** A primitive stands for itself, and `[n]` for the unit's object number n. */
export type Slot = string | number | bigint | boolean | symbol | null | undefined | [number];

/** How to create an object that its contents alone do not describe. Each may refer to earlier objects only. */
export type Shell =
  | { kind: 'data'; blank: object }
  | {
      kind: 'function';
      name: string;
      source: string;
      site: Site | undefined;
      captures: string[];
      parent: Slot;
      classId?: number;
    }
  | { kind: 'member'; owner: Slot; isStatic: boolean; key: string | symbol; part: 'value' | 'get' | 'set' }
  | { kind: 'prototype'; owner: Slot }
  | { kind: 'builtIn'; path: string }
  | { kind: 'import'; unit: number; slot: Slot }
  | { kind: 'broadcast'; unit: number }
  | { kind: 'accumulator'; id: number; zero: Uint8Array; add: Slot };

/** Most objects are one of these, and are written as their position here in place of a shell. */
export const BLANKS = [Object, Array, Map, Set] as const;

/** A property descriptor whose functions are only values. */
export type Descriptor = { value?: unknown; get?: unknown; set?: unknown; enumerable?: boolean };

/** The flags that precede a property. An accessor has two slots. */
export const Property = { plain: 0, hidden: 1, accessor: 2 } as const;

/** The unit and all that it needs, each once. */
export function withImports<T extends { imports: T[] }>(root: T): T[] {
  const found = new Set([root]);
  for (const unit of found) for (const imported of unit.imports) found.add(imported);
  return [...found];
}
