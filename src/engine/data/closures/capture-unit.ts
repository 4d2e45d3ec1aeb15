import type { CapturePath } from './capture-errors.ts';
import type { AnyFunction } from './origin.ts';
import { UnitBuilder, type UnitRegistry } from './unit-builder.ts';
import type { Slot, Unit } from './unit.ts';

/** A snapshot of a value, divided into units so that each object is in exactly one. */
class Capture implements UnitRegistry {
  private readonly classUnits: { unit: Unit; copied: Map<object, number> }[] = [];
  private readonly started = new Set<unknown>();

  constructor(
    readonly subject: string,
    readonly calledForEffects?: AnyFunction,
  ) {}

  find(value: object): { unit: Unit; slot: Slot } | undefined {
    for (const { unit, copied } of this.classUnits) {
      if (copied.has(value)) return { unit, slot: [copied.get(value)!] };
    }
    return undefined;
  }

  separate(cellClass: AnyFunction, path: CapturePath | undefined): void {
    if (this.started.has(cellClass) || this.find(cellClass)) return;
    this.started.add(cellClass);
    const builder = this.build(cellClass, path);
    // Classes that refer to each other all end up in the unit of the one that was reached last.
    if (!this.find(cellClass)) this.classUnits.push({ unit: builder.finish(false), copied: builder.copied });
  }

  build(root: unknown, path: CapturePath | undefined): UnitBuilder {
    const unitsBefore = this.classUnits.length;
    const builder = new UnitBuilder(this, root, path);
    if (this.classUnits.length === unitsBefore) return builder;
    // A class that was reached later may have taken some of the same objects.
    for (const value of builder.copied.keys()) if (this.find(value)) return new UnitBuilder(this, root, path);
    return builder;
  }
}

export function captureFunction(fn: AnyFunction, discardsResult: boolean): Unit {
  return new Capture('This function', discardsResult ? fn : undefined).build(fn, undefined).finish(false);
}

export function captureBroadcast(value: unknown): Unit {
  return new Capture('This broadcast').build(value, { name: 'value', value, outer: undefined }).finish(true);
}

/** Gives the unit that holds the class, and the slot of its prototype there. */
export function captureClass(cellClass: AnyFunction): { unit: Unit; slot: Slot } | undefined {
  const capture = new Capture(`An instance of ${cellClass.name}`);
  capture.separate(cellClass, undefined);
  return capture.find(cellClass.prototype as object);
}
