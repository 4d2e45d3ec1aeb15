import type { Site } from '../../core/common/site.ts';

export type AnyFunction = (...args: never[]) => unknown;

/** Names that shipped source may use besides its captures. */
export const ShippedName = {
  /** Stands for `this` in an arrow function, and is captured like a variable. */
  outerThis: '$kindling_this',
  /** What a class extends. */
  parent: '$kindling_parent',
  /** Assigning to one of its properties throws: it stands in for captured variables as assignment targets. */
  readOnly: '$kindling_readOnly',
} as const;

/** What an executor needs to know about one function in a cell's text. */
export interface FunctionTemplate {
  /** A JavaScript expression, free of the kernel's instrumentation. */
  source: string;
  /** What executors evaluate, if not `source`: the same, with every call keeping its line in a stack trace. */
  code?: string;
  site: Site | undefined;
  /** The outer variables that it uses. */
  captures: string[];
  /** A `constructor` is a plain function that uses `this`, so it may have instances. */
  kind: 'function' | 'constructor' | 'class';
  /** The variables and properties that it fills in only to look them up again. */
  memoTables: string[];
  /** For the notebook's dependencies: the outer names that it uses, also globals, by where they are declared. */
  outerNames?: { locals: string[]; topLevel: string[]; assignedLocals: string[]; assignedTopLevel: string[] };
  /** The first outer variable that it assigns to. */
  assignment?: { name: string; site: Site };
  /** Why it cannot run elsewhere, worded to follow its name, as in "uses super". */
  obstacle?: string;
}

/** Where a function came from: text in a cell, with a way to read its captures now; or the body of a class. */
export type Origin =
  | { template: () => FunctionTemplate; readCapture: (index: number) => unknown }
  | { owner: AnyFunction; isStatic: boolean; key: string | symbol; part: 'value' | 'get' | 'set' };

class Identity {
  constructor(target: object) {
    return target;
  }
}

/** Adds a private field to an existing function. A WeakMap would slow every loop that creates functions many times over. */
class Stamp extends Identity {
  readonly #origin: Origin;

  constructor(target: object, origin: Origin) {
    super(target);
    this.#origin = origin;
  }

  static read(target: object): Origin | undefined {
    return #origin in target ? target.#origin : undefined;
  }
}

export function originOf(fn: object): Origin | undefined {
  return Stamp.read(fn);
}

export function recordOrigin(fn: object, origin: Origin): void {
  if (!originOf(fn)) new Stamp(fn, origin);
}

/** Objects and functions that the notebook supplies to cells, by name. */
export const providedNames = new WeakMap<object, string>();
