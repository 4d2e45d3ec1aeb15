// The ways in which an expression operator takes its arguments.
import type { Document } from '../backend.ts';
import { fail } from './errors.ts';
import { asArguments } from './operands.ts';
import type { Expression, ExpressionOperator } from './scope.ts';
import { isNullish, typeOf } from './values.ts';

export type Arity = number | [min: number, max: number];

export const ANY: Arity = [0, Infinity];

export function argumentList(name: string, operand: unknown, arity: Arity): unknown[] {
  const list = Array.isArray(operand) ? operand : [operand];
  const [min, max] = typeof arity === 'number' ? [arity, arity] : arity;
  if (list.length >= min && list.length <= max) return list;
  const expected = min === max ? min : max === Infinity ? `at least ${min}` : `${min} to ${max}`;
  return fail(`${name} takes ${expected} argument${max === 1 ? '' : 's'}, but it was given ${list.length}.`);
}

/** A function of a list of values. */
export function positional(arity: Arity, apply: (values: unknown[], name: string) => unknown): ExpressionOperator {
  return (operand, compile, name) => {
    const parts = argumentList(name, operand, arity).map((part) => compile(part));
    return (root) =>
      apply(
        parts.map((evaluate) => evaluate(root)),
        name,
      );
  };
}

/** As `positional`, but null if any value is null or missing. */
export function nullable(arity: Arity, apply: (values: unknown[], name: string) => unknown): ExpressionOperator {
  return positional(arity, (values, name) => (values.some(isNullish) ? null : apply(values, name)));
}

/** A function of named values. One that was not given is absent, and one that is missing is undefined. */
export function named(fields: string, apply: (values: Document, name: string) => unknown): ExpressionOperator {
  return (operand, compile, name) => {
    const parts = Object.entries(asArguments(name, operand, fields)).map(
      ([field, part]) => [field, compile(part)] as const,
    );
    return (root) => apply(Object.fromEntries(parts.map(([field, evaluate]) => [field, evaluate(root)])), name);
  };
}

/**
 * JavaScript cannot tell the double 2.0 from the int 2, so arithmetic remembers which it gave. Otherwise a large product
 * of a rounded fraction would become a bigint.
 */
export function trackingDoubles(operator: ExpressionOperator, isAlwaysDouble: boolean): ExpressionOperator {
  return (operand, compile, name) => {
    const watch =
      (part: Expression): Expression =>
      (root) => {
        const value = part(root);
        tracked.gaveDouble ||= part.gaveDouble || typeOf(value) === 'double';
        return value;
      };
    const evaluate = operator(operand, (part) => watch(compile(part)), name);
    const tracked: Expression = (root) => {
      tracked.gaveDouble = isAlwaysDouble;
      const result = evaluate(root);
      return tracked.gaveDouble && typeof result === 'bigint' ? Number(result) : result;
    };
    return tracked;
  };
}
