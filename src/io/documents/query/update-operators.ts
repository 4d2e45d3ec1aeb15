import type { Numeric } from '../documents.ts';
import { fail, lookUp, wrongValue } from './errors.ts';
import { compileFilter, isValueCondition } from './filter.ts';
import { add, isIntegral, multiply, narrowed } from './numbers.ts';
import { asArguments, asArray, asInteger, asNumeric, asObject } from './operands.ts';
import { memberOf, unique } from './sets.ts';
import { compileElementSort, directionOf } from './sort.ts';
import { compare, isObject } from './values.ts';

/** Gives a field's new value from its current one. Undefined is a missing field, both ways. */
export type Modifier = (current: unknown) => unknown;

/** `label` names the operator and the path, for messages. */
type UpdateOperator = (operand: unknown, label: string) => Modifier;

function arithmetic(
  operate: (a: Numeric, b: Numeric) => Numeric,
  start: (operand: Numeric) => Numeric,
): UpdateOperator {
  return (given, label) => {
    const operand = asNumeric(label, given);
    return (current) => {
      if (current === undefined) return start(operand);
      const value = asNumeric(label, current);
      const result = operate(value, operand);
      if (isIntegral(value) && isIntegral(operand) && !isIntegral(result))
        fail(`The result of ${label} does not fit 64 bits.`);
      return result;
    };
  };
}

function bound(direction: number): UpdateOperator {
  return (operand) => (current) =>
    current === undefined || direction * compare(operand, current) > 0 ? operand : current;
}

function removing(label: string, isRemoved: (element: unknown) => boolean): Modifier {
  return (current) =>
    current === undefined ? undefined : asArray(label, current).filter((element) => !isRemoved(element));
}

function hasEach(operand: unknown): boolean {
  return isObject(operand) && '$each' in operand;
}

const BIT_OPERATIONS: Record<string, (a: bigint, b: bigint) => bigint> = {
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

/** `$rename` moves a value between two paths, so the update itself carries it out. */
export const UPDATE_OPERATORS: Record<string, UpdateOperator> = {
  $set: (operand) => () => operand,
  $setOnInsert: (operand) => () => operand,
  $unset: () => () => undefined,
  $rename: () => () => undefined,
  $inc: arithmetic(add, (operand) => operand),
  $mul: arithmetic(multiply, (operand) => multiply(0, operand)),
  $min: bound(-1),
  $max: bound(1),
  $currentDate(operand, label) {
    if (typeof operand !== 'boolean')
      lookUp('type of $currentDate', { date: true }, String(asArguments(label, operand, '$type').$type));
    return () => new Date();
  },
  $bit(operand, label) {
    const asBits = (value: unknown): Numeric =>
      isIntegral(asNumeric(label, value)) ? (value as Numeric) : wrongValue(label, 'an integer', value);
    const steps = Object.entries(asObject(label, operand)).map(([name, bits]) => ({
      operate: lookUp('operation of $bit', BIT_OPERATIONS, name),
      bits: asBits(bits),
    }));
    if (steps.length === 0) fail(`${label} needs "and", "or" or "xor".`);
    return (current = 0) =>
      steps.reduce(
        (value, { operate, bits }) => narrowed(operate(BigInt(value), BigInt(bits)), [value, bits]),
        asBits(current),
      );
  },
  $push(operand, label) {
    const { $each, $position, $sort, $slice } = hasEach(operand)
      ? asArguments(label, operand, '$each $position? $sort? $slice?')
      : { $each: [operand] };
    const added = asArray(`$each in ${label}`, $each);
    const position = $position === undefined ? Infinity : asInteger(`$position in ${label}`, $position);
    const count = $slice === undefined ? Infinity : asInteger(`$slice in ${label}`, $slice);
    const sort = $sort === undefined ? undefined : compileElementSort(`$sort in ${label}`, $sort);
    return (current = []) => {
      const array = asArray(label, current);
      const joined = array.slice(0, position).concat(added, array.slice(position));
      const sorted = sort?.(joined) ?? joined;
      return count < 0 ? sorted.slice(count) : sorted.slice(0, count);
    };
  },
  $addToSet(operand, label) {
    const added = hasEach(operand)
      ? unique(asArray(`$each in ${label}`, asArguments(label, operand, '$each').$each))
      : [operand];
    return (current = []) => {
      const array = asArray(label, current);
      const has = memberOf(array);
      return array.concat(added.filter((value) => !has(value)));
    };
  },
  $pop(operand, label) {
    const isFirst = directionOf(label, operand) < 0;
    return (current) =>
      current === undefined ? undefined : asArray(label, current).slice(...(isFirst ? [1] : [0, -1]));
  },
  $pull(operand, label) {
    if (isObject(operand) && Object.keys(operand)[0] === '$not')
      fail(`${label} cannot start with $not. Use $ne or $nin.`);
    if (operand instanceof RegExp || isValueCondition(operand)) {
      const matches = compileFilter({ element: operand }, null);
      return removing(label, (element) => matches({ element }));
    }
    if (!isObject(operand)) return removing(label, memberOf([operand]));
    const matches = compileFilter(operand, null);
    return removing(label, (element) => isObject(element) && matches(element));
  },
  $pullAll: (operand, label) => removing(label, memberOf(asArray(label, operand))),
};
