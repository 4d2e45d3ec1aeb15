import type { Document } from '../backend.ts';
import { isNumeric } from '../documents.ts';
import { fail, lookUp, UnsupportedError, wrongValue } from './errors.ts';
import { compileExpression } from './expressions.ts';
import { fitsLong } from './numbers.ts';
import { asArray, asInt32, asInteger, asNumeric, asObject, hasOperator } from './operands.ts';
import { someAt } from './paths.ts';
import { compilePattern } from './patterns.ts';
import type { Scope } from './scope.ts';
import { memberOf, Multimap } from './sets.ts';
import { ABSENT_TYPES, compare, isObject, isTruthy, rankOf, typeNameOf, typeOf, TYPES } from './values.ts';

/** Adds to `positions` the index of each array element that met a condition, which is what `$` stands for. */
export type Matcher = (subject: unknown, positions?: number[]) => boolean;

/** Applies a test to the values that a condition is about. With `expands`, those include an array's elements. */
type Reach = (test: Matcher, expands?: boolean) => Matcher;

function atPath(path: string): Reach {
  const names = path.split('.');
  return (test, expands = true) =>
    (subject, positions) => {
      if (!positions) return someAt(subject, names, expands, (value) => test(value));
      return someAt(subject, names, expands, (value, position) => {
        const inner: number[] = [];
        if (!test(value, inner)) return false;
        positions.push(...(position === undefined ? inner : [position]));
        return true;
      });
    };
}

const atElement: Reach = (test) => (subject) => test(subject);

function allOf(matchers: Matcher[]): Matcher {
  return matchers.length === 1
    ? matchers[0]
    : (subject, positions) => matchers.every((matches) => matches(subject, positions));
}

function not(matches: Matcher): Matcher {
  return (subject) => !matches(subject);
}

/** Only values of one type are compared. A missing field counts as null, and NaN has no order. */
function comparedTo(operand: unknown, holds: (order: number) => boolean): Matcher {
  const rank = rankOf(operand);
  return (value = null) =>
    rankOf(value) === rank && Number.isNaN(value) === Number.isNaN(operand) && holds(compare(value, operand));
}

function equalTo(operand: unknown): Matcher {
  return comparedTo(operand, (order) => order === 0);
}

function likePattern(pattern: unknown, options?: unknown): Matcher {
  const compiled = compilePattern('$regex', pattern, options);
  return (value) =>
    typeof value === 'string' ? compiled.test(value) : value instanceof RegExp && compare(value, pattern) === 0;
}

function like(operand: unknown): Matcher {
  return operand instanceof RegExp ? likePattern(operand) : equalTo(operand);
}

function among(name: string, operand: unknown): Matcher {
  const values = asArray(name, operand);
  if (values.some(hasOperator)) fail(`${name} takes values, and not conditions. Use $or for those.`);
  const patterns = values.filter((value) => value instanceof RegExp).map(like);
  const has = memberOf(values);
  return (value = null) => has(value) || patterns.some((matches) => matches(value));
}

function ofType(operand: unknown): Matcher {
  const aliases: Record<string, string[]> = { number: ['int', 'long', 'double'] };
  for (const name of [...Object.keys(TYPES), ...Object.keys(ABSENT_TYPES)])
    if (name !== 'missing') aliases[name] = [name];
  const wanted = [operand].flat().flatMap((type) => lookUp('$type', aliases, typeNameOf(type)));
  if (wanted.length === 0) fail('$type needs at least one type.');
  return (value) => wanted.includes(typeOf(value));
}

function withRemainder(operand: unknown): Matcher {
  const whole = (value: unknown): bigint | undefined => {
    if (typeof value === 'bigint') return value;
    return typeof value === 'number' && Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : undefined;
  };
  const [divisor, remainder, ...surplus] = asArray('$mod', operand).map((part) => whole(asNumeric('$mod', part)));
  if (!divisor || remainder === undefined || surplus.length > 0)
    wrongValue('$mod', 'a divisor other than 0 and a remainder', operand);
  return (value) => isNumeric(value) && whole(value) !== undefined && whole(value)! % divisor === remainder;
}

/** `holds` is given the bits of the mask that a value has set. A negative number has all its higher bits set. */
function testingBits(name: string, holds: (set: bigint, mask: bigint) => boolean): FieldOperator {
  return (operand, reach) => {
    if (typeOf(operand) === 'binData')
      throw new UnsupportedError(`bytes as the mask of ${name}`, 'List the positions.');
    const mask = Array.isArray(operand)
      ? operand.reduce<bigint>((bits, position) => bits | (1n << BigInt(Math.min(63, asInt32(name, position, 0)))), 0n)
      : BigInt(typeof operand === 'bigint' && operand >= 0 ? operand : asInteger(name, operand, 0));
    return reach((value) => {
      if (typeOf(value) === 'binData') throw new UnsupportedError(`${name} on bytes`);
      const isWhole = typeof value === 'bigint' || (Number.isInteger(value) && fitsLong(BigInt(value as number)));
      return isWhole && holds(BigInt(value as number) & mask, mask);
    });
  };
}

/** Whether an object holds conditions on a value, as `{ $gt: 1 }` does, rather than on its fields. */
export function isValueCondition(condition: unknown): condition is Document {
  return hasOperator(condition) && !Object.hasOwn(FILTER_OPERATORS, Object.keys(condition)[0]);
}

function withElement(operand: unknown): Matcher {
  const condition = asObject('$elemMatch', operand);
  const isOnValue = isValueCondition(condition);
  const matches = isOnValue ? compileOperators(condition, atElement) : compileFilter(condition, null);
  return (value, positions) => {
    if (!Array.isArray(value)) return false;
    const position = value.findIndex(
      (element) => (isOnValue || isObject(element) || Array.isArray(element)) && matches(element),
    );
    if (position >= 0) positions?.push(position);
    return position >= 0;
  };
}

function notPattern(name: string, operand: unknown): unknown {
  return operand instanceof RegExp ? fail(`${name} cannot take a RegExp. Use $regex, or $not.`) : operand;
}

function range(name: string, holds: (order: number) => boolean): FieldOperator {
  return (operand, reach) => reach(comparedTo(notPattern(name, operand), holds));
}

type FieldOperator = (operand: unknown, reach: Reach, siblings: Document) => Matcher;

export const FIELD_OPERATORS: Record<string, FieldOperator> = {
  $eq: (operand, reach) => reach(equalTo(operand)),
  $ne: (operand, reach) => not(reach(equalTo(notPattern('$ne', operand)))),
  $gt: range('$gt', (order) => order > 0),
  $gte: range('$gte', (order) => order >= 0),
  $lt: range('$lt', (order) => order < 0),
  $lte: range('$lte', (order) => order <= 0),
  $in: (operand, reach) => reach(among('$in', operand)),
  $nin: (operand, reach) => not(reach(among('$nin', operand))),
  $exists(operand, reach) {
    const exists = reach((value) => value !== undefined);
    return isTruthy(operand) ? exists : not(exists);
  },
  $type: (operand, reach) => reach(ofType(operand)),
  $mod: (operand, reach) => reach(withRemainder(operand)),
  $bitsAllSet: testingBits('$bitsAllSet', (set, mask) => set === mask),
  $bitsAnySet: testingBits('$bitsAnySet', (set) => set !== 0n),
  $bitsAllClear: testingBits('$bitsAllClear', (set) => set === 0n),
  $bitsAnyClear: testingBits('$bitsAnyClear', (set, mask) => set !== mask),
  $regex: (operand, reach, { $options }) => reach(likePattern(operand, $options)),
  $options: (_operand, _reach, siblings) => ('$regex' in siblings ? () => true : fail('$options needs a $regex.')),
  $size(operand, reach) {
    const size = asInt32('$size', operand, 0);
    return reach((value) => Array.isArray(value) && value.length === size, false);
  },
  $elemMatch: (operand, reach) => reach(withElement(operand), false),
  $all(operand, reach) {
    const values = asArray('$all', operand);
    if (values.length === 0) return () => false;
    if (!values.some(hasOperator)) return allOf(values.map((value) => reach(like(value))));
    if (!values.every((value) => isObject(value) && '$elemMatch' in value))
      fail('$all takes only values, or only $elemMatch conditions.');
    return allOf(values.map((value) => compileOperators(value as Document, reach)));
  },
  $not(operand, reach) {
    if (operand instanceof RegExp) return not(reach(like(operand)));
    return hasOperator(operand)
      ? not(compileOperators(operand, reach))
      : wrongValue('$not', 'a RegExp or operators, as in { $gt: 1 }', operand);
  },
};

function compileOperators(condition: Document, reach: Reach): Matcher {
  return allOf(
    Object.entries(condition).map(([name, operand]) =>
      lookUp('query operator', FIELD_OPERATORS, name)(operand, reach, condition),
    ),
  );
}

/** The paths to which a filter allows only one value. */
export function equalitiesOf(filter: Document): [path: string, value: unknown][] {
  return Object.entries(filter).flatMap(([path, condition]): [string, unknown][] => {
    const isOnly = (list: unknown): list is unknown[] => Array.isArray(list) && list.length === 1;
    if (path === '$and' || (path === '$or' && isOnly(condition)))
      return (condition as Document[]).flatMap(equalitiesOf);
    if (path.startsWith('$') || condition instanceof RegExp) return [];
    if (!hasOperator(condition)) return [[path, condition]];
    const { $eq, $in, $all } = condition;
    const listed = [...(isOnly($in) ? $in : []), ...(($all ?? []) as unknown[])];
    const values = listed.filter((value) => !(value instanceof RegExp) && !hasOperator(value));
    return ($eq === undefined ? values : [$eq, ...values]).map((value) => [path, value]);
  });
}

function clausesOf(name: string, operand: unknown): Document[] {
  const clauses = asArray(name, operand).map((clause) => asObject(`Each part of ${name}`, clause));
  return clauses.length > 0 ? clauses : fail(`${name} needs at least one filter.`);
}

/** Files each clause under its rarest equality, so that a document is tested only against those that it might meet. */
function anyOf(clauses: Document[], scope: Scope | null): Matcher {
  const parts = clauses.map((clause) => ({ matches: compileFilter(clause, scope), equalities: equalitiesOf(clause) }));
  const uses = new Multimap<unknown>();
  for (const part of parts) for (const equality of part.equalities) uses.add(equality, part);
  const byPath = new Map<string, Multimap<Matcher>>();
  const tests: Matcher[] = [];
  for (const { matches, equalities } of parts) {
    const [rarest] = equalities.sort((a, b) => uses.get(a).length - uses.get(b).length);
    if (!rarest) tests.push(matches);
    else {
      if (!byPath.has(rarest[0])) byPath.set(rarest[0], new Multimap());
      byPath.get(rarest[0])!.add(rarest[1], matches);
    }
  }
  for (const [path, index] of byPath) {
    const names = path.split('.');
    tests.push((subject) =>
      someAt(subject, names, true, (value = null) => index.get(value).some((matches) => matches(subject))),
    );
  }
  return (subject) => tests.some((matches) => matches(subject));
}

export const FILTER_OPERATORS: Record<string, (operand: unknown, scope: Scope | null) => Matcher> = {
  $and: (operand, scope) => allOf(clausesOf('$and', operand).map((clause) => compileFilter(clause, scope))),
  $or(operand, scope) {
    const clauses = clausesOf('$or', operand);
    return clauses.length === 1 ? compileFilter(clauses[0], scope) : anyOf(clauses, scope);
  },
  $nor: (operand, scope) => not(anyOf(clausesOf('$nor', operand), scope)),
  $comment: () => () => true,
  $expr(operand, scope) {
    const evaluate = compileExpression(operand, scope ?? fail('$expr applies only to a whole document.'));
    return (subject) => isTruthy(evaluate(subject as Document));
  },
  $where(operand, scope) {
    if (!scope) fail('$where applies only to a whole document.');
    if (typeof operand !== 'function') throw new UnsupportedError('text in $where', 'Give it a function.');
    return (subject) => {
      const copy = structuredClone(subject);
      return Boolean(operand.call(copy, copy));
    };
  },
};

/** `scope` is null for a filter on an array's elements, where no expression may be used. */
export function compileFilter(filter: Document, scope: Scope | null): Matcher {
  return allOf(
    Object.entries(filter).map(([path, condition]) => {
      if (path.startsWith('$')) return lookUp('query operator', FILTER_OPERATORS, path)(condition, scope);
      return hasOperator(condition) ? compileOperators(condition, atPath(path)) : atPath(path)(like(condition));
    }),
  );
}

/** The index that `$` stands for in a document that the filter matches. */
export function positionIn(document: Document, matches: Matcher): number {
  const positions: number[] = [];
  matches(document, positions);
  if (positions.length === 0) fail('The positional $ needs the filter to match an element of the array.');
  if (new Set(positions).size === 1) return positions[0];
  throw new UnsupportedError(
    'the positional $ after conditions that match at different positions',
    'Use $elemMatch, or arrayFilters.',
  );
}
