import { KindlingError } from '../../core/common/errors.ts';
import { evaluateInCell } from '../../core/common/site.ts';
import { defineField, type FieldKey } from '../values/classes.ts';
import { ValueReader } from '../values/codec.ts';
import { builtInAt, effectOfBuiltIn } from './built-ins.ts';
import { assignmentMessage } from './capture-errors.ts';
import { markAsCopy } from './class-ids.ts';
import { MutationCheck, type Variable } from './mutation-check.ts';
import { ShippedName, type AnyFunction } from './origin.ts';
import { taskBroadcast } from './shared-variables.ts';
import type { AddFunction, TaskEnvironment } from './task-environment.ts';
import { BLANKS, Property, type Descriptor, type Shell, type Slot, type UnitHeader } from './unit.ts';

/** Makes a function whose captured variables are set afterwards, which lets functions refer to each other. */
type FunctionFactory = (parent: unknown) => [fn: AnyFunction, setCaptures: (values: unknown[]) => void];

function refuseAssignment(_target: object, name: string): never {
  throw new KindlingError(assignmentMessage(name));
}

const readOnly: object = new Proxy({}, { get: refuseAssignment, set: refuseAssignment });

/**
 * V8 shares type feedback between evaluations of equal text, so `label` goes into the text: each closure is then
 * optimised for its own data and helpers.
 */
function compileFactory({ source, site, captures }: Shell & { kind: 'function' }, label: string): FunctionFactory {
  const names = captures.join();
  const code =
    `(${ShippedName.readOnly}) => (${ShippedName.parent}) => { ${names && `var ${names};`} return [` +
    `${'\n'.repeat((site?.line ?? 1) - 1)}${source}\n, ($kindling_values) => { [${names}] = $kindling_values }] }` +
    `\n// ${label}`;
  return (evaluateInCell(code, site?.cell) as (readOnly: object) => FunctionFactory)(readOnly);
}

/** A unit as an executor has it. */
export interface UnitSource {
  readonly key: string;
  readonly header: UnitHeader;
  /** The compiled functions, by their number. They outlast copies, and so does V8's optimised code for them. */
  readonly factories: Map<number, FunctionFactory>;
  /** May lie in shared memory, and so is valid only during a task that was given the unit. */
  bytes: Uint8Array;
}

/** Where the prototype of a copied class came from, so that a stream of its instances can carry the class along. */
export const copiedClasses = new WeakMap<object, { copy: UnitCopy; slot: Slot; classId: number }>();

/** A deserialised unit: its functions are compiled and its data decoded. */
export class UnitCopy {
  readonly mutations: MutationCheck;
  private readonly objects: object[] = [];
  private readonly captureSetters = new Map<number, (values: unknown[]) => void>();

  constructor(
    readonly source: UnitSource,
    readonly imports: UnitCopy[],
    environment: TaskEnvironment,
  ) {
    const { bytes, header } = source;
    const reader = new ValueReader(bytes, undefined);
    reader.read();
    const shells = Array.from({ length: header.objects }, () => reader.read() as Shell | number);
    for (const shell of shells) this.objects.push(this.create(shell, shells, environment));

    const contents = new ValueReader(reader.read() as Uint8Array, undefined);
    const variables: Variable[] = header.isBroadcast ? [{ name: 'value', value: this.root, site: undefined }] : [];
    const copied = this.objects.filter((object, number) => {
      const shell = shells[number];
      if (typeof shell !== 'number' && !['data', 'function', 'prototype'].includes(shell.kind)) return false;
      const prototype = contents.read() as Slot;
      if (typeof shell === 'number' || shell.kind !== 'function') this.fillItems(object, contents);
      else variables.push(...this.fillCaptures(number, shell, contents));
      this.fillProperties(object, contents);
      if (prototype !== undefined) Object.setPrototypeOf(object, this.at(prototype) as object | null);
      return true;
    });
    this.mutations = new MutationCheck(copied, variables, header);
  }

  get root(): unknown {
    return this.at(this.source.header.root);
  }

  at(slot: Slot): unknown {
    return Array.isArray(slot) ? this.objects[slot[0]] : slot;
  }

  private create(shell: Shell | number, shells: (Shell | number)[], environment: TaskEnvironment): object {
    if (typeof shell === 'number') return shell === 0 ? {} : new (BLANKS[shell] as new () => object)();
    switch (shell.kind) {
      case 'data':
        return shell.blank;
      case 'function':
        return this.createFunction(shell);
      case 'member': {
        const owner = this.at(shell.owner) as AnyFunction;
        const holder = shell.isStatic ? owner : (owner.prototype as object);
        return (Object.getOwnPropertyDescriptor(holder, shell.key) as Descriptor)[shell.part] as object;
      }
      case 'prototype': {
        const { prototype } = this.at(shell.owner) as AnyFunction;
        const { classId } = shells[(shell.owner as [number])[0]] as { classId?: number };
        if (classId) copiedClasses.set(prototype, { copy: this, slot: [this.objects.length], classId });
        return prototype as object;
      }
      case 'builtIn':
        return builtInAt(effectOfBuiltIn(shell.path) ? environment.globals : globalThis, shell.path) as object;
      case 'import':
        return this.imports[shell.unit].at(shell.slot) as object;
      case 'broadcast':
        return taskBroadcast(this.imports[shell.unit].root);
      case 'accumulator':
        return environment.accumulator(shell.id, shell.zero, this.at(shell.add) as AddFunction);
    }
  }

  private createFunction(shell: Shell & { kind: 'function' }): AnyFunction {
    const { key, factories } = this.source;
    const number = this.objects.length;
    if (!factories.has(number)) factories.set(number, compileFactory(shell, `${key} ${number}`));
    const [fn, setCaptures] = factories.get(number)!(this.at(shell.parent));
    this.captureSetters.set(number, setCaptures);
    // A class that is written as an expression took its name from the variable that it was assigned to.
    if (fn.name === '') Object.defineProperty(fn, 'name', { value: shell.name });
    if (shell.classId) markAsCopy(fn, shell.classId);
    return fn;
  }

  private readValue(contents: ValueReader): unknown {
    return this.at(contents.read() as Slot);
  }

  private fillCaptures(number: number, shell: Shell & { kind: 'function' }, contents: ValueReader): Variable[] {
    const { captures, site } = shell;
    const values = captures.map(() => this.readValue(contents));
    this.captureSetters.get(number)!(values);
    return captures.map((name, i) => ({
      name: name === ShippedName.outerThis ? 'this' : name,
      value: values[i],
      site,
    }));
  }

  private fillItems(object: object, contents: ValueReader): void {
    const count = contents.read() as number;
    if (object instanceof Map) {
      for (let i = 0; i < count; i += 2) object.set(this.readValue(contents), this.readValue(contents));
    } else if (object instanceof Set) {
      for (let i = 0; i < count; i++) object.add(this.readValue(contents));
    } else {
      for (let i = 0; i < count; i++) (object as unknown[])[i] = this.readValue(contents);
    }
  }

  private fillProperties(object: object, contents: ValueReader): void {
    for (let flags = contents.read(); typeof flags === 'number'; flags = contents.read()) {
      const key = contents.read() as FieldKey;
      const first = this.readValue(contents);
      if (flags === Property.plain) {
        defineField(object, key, first);
        continue;
      }
      const parts =
        flags & Property.accessor ? { get: first, set: this.readValue(contents) } : { value: first, writable: true };
      const descriptor = { ...parts, enumerable: !(flags & Property.hidden), configurable: true };
      Object.defineProperty(object, key, descriptor as PropertyDescriptor);
    }
  }
}
