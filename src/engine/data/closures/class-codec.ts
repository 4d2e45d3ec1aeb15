import type { ClassCodec } from '../values/classes.ts';
import { decodeValue, encodeValue } from '../values/codec.ts';
import { captureClass } from './capture-unit.ts';
import { idOfClass, originalPrototype } from './class-ids.ts';
import { cellClassOf, hasCopyableInstances } from './contents.ts';
import { codeOf, TaskCode, type UnitBytes } from './task-code.ts';
import { copiedClasses } from './unit-copy.ts';
import { withImports, type Slot } from './unit.ts';

/** `prototype` is a place in the first of the units. */
type Definition = [classId: number, prototype: Slot, units: UnitBytes];

function definitionOfCopy(prototype: object): Definition | undefined {
  const found = copiedClasses.get(prototype);
  if (!found) return undefined;
  return [found.classId, found.slot, withImports(found.copy).map(({ source }) => [source.key, source.bytes])];
}

function definitionOfOriginal(prototype: object): Definition | undefined {
  const cellClass = hasCopyableInstances(prototype) ? cellClassOf(prototype) : undefined;
  const found = cellClass && captureClass(cellClass);
  if (!found) return undefined;
  const units = withImports(found.unit);
  return [idOfClass(prototype), found.slot, units.map(({ payload }) => [payload.$fingerprint, payload.bytes])];
}

/** Puts the whole class in the stream, since the task that reads it may not have the class. */
export const cellClassCodec: ClassCodec = {
  encode(prototype) {
    const definition = definitionOfCopy(prototype) ?? definitionOfOriginal(prototype);
    return definition && encodeValue(definition);
  },

  decode(definition, task) {
    const [classId, slot, units] = decodeValue(definition) as Definition;
    const original = task ? undefined : originalPrototype(classId);
    return original ?? ((task ? codeOf(task) : new TaskCode(undefined)).reviveClass(units).at(slot) as object);
  },
};
