import { payloadOf } from '../../core/driver/payload.ts';
import { ValueWriter } from '../values/codec.ts';
import { stepTo } from '../values/paths.ts';
import { symbolName } from '../values/tags.ts';
import { builtInPath, effectOfBuiltIn, readsClock } from './built-ins.ts';
import { cannotSend, MAX_OBJECTS, notSendable, tooLarge } from './capture-errors.ts';
import type { CaptureContext, CapturePath } from './capture-errors.ts';
import { idOfClass } from './class-ids.ts';
import { blankOf, cellClassOf, hasCopyableInstances, itemsOf, propertiesToCopy, templateFromText } from './contents.ts';
import { originOf, providedNames, ShippedName, type AnyFunction, type FunctionTemplate } from './origin.ts';
import { sharedVariables } from './shared-variables.ts';
import { BLANKS, Property } from './unit.ts';
import type { Descriptor, Effect, Shell, Slot, Unit, UnitHeader } from './unit.ts';

/** How the units of one capture find each other. */
export interface UnitRegistry {
  readonly subject: string;
  /** A function whose result nobody uses, and which therefore has no memo tables. */
  readonly calledForEffects?: AnyFunction;
  /** Where another unit holds the object, if one does. */
  find(value: object): { unit: Unit; slot: Slot } | undefined;
  /** Gives a class a unit of its own, unless that is being made now. */
  separate(cellClass: AnyFunction, path: CapturePath | undefined): void;
}

interface Entry {
  value: object;
  /** A number is a position in `BLANKS`. */
  shell: Shell | number;
  path: CapturePath | undefined;
  readCapture?: (index: number) => unknown;
}

const BLANK_PROTOTYPES: unknown[] = BLANKS.map((type) => type.prototype);

/** Copies all that one value reaches. It works through a queue, so that a long linked list cannot overflow the stack. */
export class UnitBuilder {
  /** The number of each object that was copied here, and not found in another unit. */
  readonly copied = new Map<object, number>();
  private readonly referredTo = new Map<object, number>();
  private readonly entries: Entry[] = [];
  private readonly contents = new ValueWriter();
  private readonly imports: Unit[] = [];
  private readonly effects = new Set<Effect>();
  private readonly memoTables = new Set<string>();
  private readonly root: Slot;

  constructor(
    private readonly registry: UnitRegistry,
    root: unknown,
    path: CapturePath | undefined,
  ) {
    this.root = typeof root === 'function' ? this.givenFunction(root as AnyFunction, path) : this.slot(root, path);
    for (const entry of this.entries) this.writeContents(entry);
  }

  finish(isBroadcast: boolean): Unit {
    const { entries, imports, root } = this;
    const header: UnitHeader = {
      objects: entries.length,
      root,
      imports: imports.map(({ payload }) => payload.$fingerprint),
      effects: [...this.effects],
      memoTables: [...this.memoTables],
      isBroadcast,
    };
    const writer = new ValueWriter();
    writer.write(header);
    for (const { shell } of entries) writer.write(shell);
    writer.write(this.contents.finishBytes());
    return { payload: payloadOf(writer.finishBytes()), header, imports };
  }

  private context(path: CapturePath | undefined): CaptureContext {
    return { subject: this.registry.subject, path };
  }

  private slot(value: unknown, path: CapturePath | undefined): Slot {
    if (typeof value === 'symbol' && symbolName(value) === undefined) throw notSendable(this.context(path), value);
    if (typeof value !== 'function' && (typeof value !== 'object' || value === null)) return value as Slot;
    return [this.copied.get(value) ?? this.referredTo.get(value) ?? this.add(value, path)];
  }

  /** A function that was handed to the API itself may come from outside the cells, as in a program that imports it. */
  private givenFunction(fn: AnyFunction, path: CapturePath | undefined): Slot {
    const isKnown = originOf(fn) || builtInPath(fn) || providedNames.has(fn);
    const template = isKnown ? undefined : templateFromText(fn);
    if (!template) return this.slot(fn, path);
    return [this.addFunction(fn, template, (index) => Reflect.get(globalThis, template.captures[index]), path)];
  }

  private copy(entry: Entry): number {
    if (this.entries.length >= MAX_OBJECTS) throw tooLarge(this.context(entry.path));
    this.copied.set(entry.value, this.entries.length);
    return this.entries.push(entry) - 1;
  }

  private refer(value: object, shell: Shell): number {
    this.referredTo.set(value, this.entries.length);
    return this.entries.push({ value, shell, path: undefined }) - 1;
  }

  private add(value: object, path: CapturePath | undefined): number {
    if (providedNames.has(value)) throw notSendable(this.context(path), value);
    if (sharedVariables.has(value)) return this.addSharedVariable(value, path);
    const builtIn = builtInPath(value);
    if (builtIn) return this.addBuiltIn(value, builtIn);

    const owner = typeof value === 'function' ? undefined : cellClassOf(value);
    const origin = originOf(owner ?? value);
    if (origin && 'template' in origin && origin.template().kind !== 'function') {
      this.registry.separate(owner ?? (value as AnyFunction), path);
    }
    const found = this.registry.find(value);
    if (found) return this.refer(value, { kind: 'import', unit: this.import(found.unit), slot: found.slot });
    if (owner) return this.addPrototype(owner, path);
    if (typeof value !== 'function') return this.addData(value, path);
    if (!origin) throw notSendable(this.context(path), value);
    if ('template' in origin) {
      return this.addFunction(value as AnyFunction, origin.template(), origin.readCapture, path);
    }
    return this.refer(value, { ...origin, kind: 'member', owner: this.slot(origin.owner, path) });
  }

  private import(unit: Unit): number {
    if (!this.imports.includes(unit)) this.imports.push(unit);
    for (const effect of unit.header.effects) this.effects.add(effect);
    for (const name of unit.header.memoTables) this.memoTables.add(name);
    return this.imports.indexOf(unit);
  }

  private addBuiltIn(value: object, path: string): number {
    const effect = effectOfBuiltIn(path);
    if (effect) this.effects.add(effect);
    if (readsClock(path)) this.effects.add('clock');
    return this.refer(value, { kind: 'builtIn', path });
  }

  private addSharedVariable(value: object, path: CapturePath | undefined): number {
    const shared = sharedVariables.get(value);
    if (!shared) throw cannotSend(this.context(path), value, 'is a broadcast that was destroyed. Broadcast it again.');
    if (shared.kind === 'broadcast') return this.refer(value, { kind: 'broadcast', unit: this.import(shared.unit) });
    this.effects.add('accumulator');
    return this.refer(value, { ...shared, add: this.givenFunction(shared.add, path) });
  }

  private addData(value: object, path: CapturePath | undefined): number {
    const prototype = Object.getPrototypeOf(value) as object | null;
    const common = BLANK_PROTOTYPES.indexOf(prototype);
    if (common >= 0) return this.copy({ value, shell: common, path });
    if (!hasCopyableInstances(prototype)) throw notSendable(this.context(path), value);
    const blank = blankOf(value);
    const isObject = Object.getPrototypeOf(blank) === Object.prototype;
    return this.copy({ value, shell: isObject ? 0 : { kind: 'data', blank }, path });
  }

  private addPrototype(owner: AnyFunction, path: CapturePath | undefined): number {
    const value = owner.prototype as object;
    const shell: Shell = { kind: 'prototype', owner: this.slot(owner, path) };
    return this.copied.get(value) ?? this.copy({ value, shell, path });
  }

  private addFunction(
    value: AnyFunction,
    { source, code = source, site, captures, kind, memoTables, obstacle }: FunctionTemplate,
    readCapture: (index: number) => unknown,
    path: CapturePath | undefined,
  ): number {
    if (obstacle) throw cannotSend(this.context(path), value, `${obstacle}.`);
    if (value !== this.registry.calledForEffects) for (const name of memoTables) this.memoTables.add(name);
    if (readsClock(source)) this.effects.add('clock');
    const parentClass: unknown = Object.getPrototypeOf(value);
    const parent = kind === 'class' && parentClass !== Function.prototype ? this.slot(parentClass, path) : null;
    const classId = kind === 'function' ? undefined : idOfClass(value.prototype as object);
    const shell: Shell = { kind: 'function', name: String(value.name), source: code, site, captures, parent, classId };
    const number = this.copy({ value, shell, path, readCapture });
    if (classId && cellClassOf(value.prototype as object)) this.addPrototype(value, path);
    else if (classId)
      throw cannotSend(this.context(path), value, 'was given another prototype. Declare it as a class.');
    return number;
  }

  /** Contents are the prototype, then the items or captured variables, then the properties. */
  private writeContents(entry: Entry): void {
    const { value, shell, path } = entry;
    if (!this.copied.has(value)) return;
    const isFunction = typeof shell !== 'number' && shell.kind === 'function';
    const prototype: unknown = Object.getPrototypeOf(value);
    const isImplied = isFunction || prototype === BLANK_PROTOTYPES[typeof shell === 'number' ? shell : 0];
    this.contents.write(isImplied ? undefined : this.slot(prototype, path));
    if (isFunction) {
      for (const [index, name] of shell.captures.entries()) this.writeCapture(entry, name, index);
    } else {
      const items = itemsOf(value);
      this.contents.write(items.length);
      for (const item of items) this.contents.write(this.slot(item, path));
    }
    this.writeProperties(entry, isFunction ? value : cellClassOf(value));
  }

  private writeCapture({ readCapture, path: outer }: Entry, variable: string, index: number): void {
    const path: CapturePath = { name: variable === ShippedName.outerThis ? 'this' : variable, value: undefined, outer };
    try {
      path.value = readCapture!(index);
    } catch {
      const problem =
        'has no value yet. Variables are copied when the transformation is called, so declare it earlier.';
      throw cannotSend(this.context(path), undefined, problem);
    }
    this.contents.write(this.slot(path.value, path));
  }

  /** `owner` is the function whose own properties, or whose prototype's, these are. Its source brings its methods. */
  private writeProperties({ value, path: outer }: Entry, owner: object | undefined): void {
    const { contents } = this;
    for (const [key, property] of propertiesToCopy(value)) {
      if (owner && comesWithSource(owner, key, property)) continue;
      const isAccessor = !('value' in property);
      contents.write((isAccessor ? Property.accessor : Property.plain) | (property.enumerable ? 0 : Property.hidden));
      contents.write(this.slot(key, outer));
      for (const part of isAccessor ? [property.get, property.set] : [property.value]) {
        const path = owner ? { name: (owner as AnyFunction).name + stepTo(key), value: part, outer } : outer;
        contents.write(this.slot(part, path));
      }
    }
    contents.write(undefined);
  }
}

function comesWithSource(owner: object, key: string | symbol, { value, get, set }: Descriptor): boolean {
  if (key === 'constructor' && value === owner) return true;
  const method = value ?? get ?? set;
  const origin = typeof method === 'function' ? originOf(method) : undefined;
  return origin !== undefined && 'owner' in origin && origin.owner === owner && origin.key === key;
}
