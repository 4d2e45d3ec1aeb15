import { suggest } from '../../core/common/errors.ts';
import { arrayOf, isIntegral, isNumeric, LONG, sameType, STRING, typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { attributesIn, boundText, constant, isSafe, isVolatile, type Bound } from '../bound.ts';
import { castUsesZone } from '../casts/times.ts';
import { canCast, caster, castMayFail } from '../functions/casts.ts';
import { findOverload } from '../functions/registry.ts';
import { errorAt, placeError, type Place } from '../syntax/place.ts';
import { isOrderable } from '../values/ordering.ts';

/** Constant folding. A cast that fails is left unfolded, so that the error comes only if a row needs the value. */
function foldedCast(operand: Bound, type: DataType): Bound | undefined {
  if (operand.kind !== 'constant') return undefined;
  if (operand.value === null) return constant(null, type);
  if (castUsesZone(operand.type, type)) return undefined;
  const value = Array.isArray(operand.value) ? null : caster(operand.type, type, true)(operand.value);
  return value === null ? undefined : { kind: 'constant', value, type, isComputed: true, castFrom: operand.type };
}

/** Folds arithmetic on constants, for a function whose type depends on an argument's value. */
function foldedNumber(expression: Bound): Bound {
  if ((expression.kind !== 'call' && expression.kind !== 'cast') || isVolatile(expression)) return expression;
  const args = expression.args.map(foldedNumber);
  const values = args.flatMap((arg) => (arg.kind === 'constant' && isNumeric(arg.type) ? (arg.value ?? []) : []));
  if (values.length < args.length || !isNumeric(expression.type)) return expression;
  if (expression.kind !== 'call') return foldedCast(args[0], expression.type) ?? expression;
  const value = findOverload(expression.name, args)?.run?.(...(values as never[]));
  return value === undefined ? expression : { kind: 'constant', value, type: expression.type, isComputed: true };
}

export function cast(operand: Bound, target: DataType, orNull: boolean, place?: Place): Bound {
  const from = operand.type;
  if (sameType(from, target)) return foldedCast(operand, target) ?? operand;
  if (!canCast(from, target)) {
    throw errorAt(
      place,
      `${boundText(operand)} is of type ${typeName(from)}, which cannot be cast to ${typeName(target)}.`,
      { condition: 'DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION' },
    );
  }
  const risk = !orNull && castMayFail(from, target) ? 'may fail' : 'safe';
  return foldedCast(operand, target) ?? { kind: 'cast', args: [operand], orNull, type: target, risk, place };
}

export function castTo(operand: Bound, type: DataType, place?: Place): Bound {
  return sameType(operand.type, type) ? operand : cast(operand, type, false, place);
}

const ADVICE: Record<string, (types: string[]) => string | false> = {
  '+': (types) => types.includes('string') && 'To join texts, use concat or ||.',
  case: () => 'Its conditions must be true or false, and its results of one type.',
};

const UNTYPED_ADVICE =
  'A column with no values has no type, so cast it. If it comes from F.udf, the function failed or gave null for every ' +
  "row: state its type, as in F.udf(fn, 'array<string>'), to see its error.";

export function mismatch(name: string, args: readonly Bound[], place: Place | undefined): Error {
  const types = args.map((arg) => typeName(arg.type));
  const given = args.map((arg, i) => `${boundText(arg).slice(0, 60)} (${types[i]})`).join(', ');
  const advice =
    (args.some((arg) => arg.type.kind === 'null' && arg.kind !== 'constant') && UNTYPED_ADVICE) ||
    (Object.hasOwn(ADVICE, name) && ADVICE[name](types)) ||
    'Check the number of arguments, or cast them.';
  return errorAt(
    place,
    `${/^[a-z]/.test(name) ? name : `The operator ${name}`} cannot take ${given || 'no arguments'}. ${advice}`,
  );
}

/** In Spark, `try_add` and its relatives also give null for an operand that fails, unless both are numbers. */
function hidesOperandErrors(name: string, operands: Bound[]): boolean {
  return (
    /^try_(add|subtract|multiply|divide|mod|to_binary)$/.test(name) && !operands.every(({ type }) => isNumeric(type))
  );
}

/** Binds a scalar function, with the implicit casts that its arguments need. */
export function apply(name: string, given: Bound[], place?: Place): Bound {
  try {
    let args = given;
    const overload = findOverload(name, args) ?? findOverload(name, (args = given.map(foldedNumber)));
    if (!overload) throw mismatch(name, given, place);
    const castArgs = args.map((arg, i) => castTo(arg, overload.params[i], place));
    const call: Bound = {
      kind: 'call',
      name,
      args: castArgs,
      type: overload.returns,
      risk: overload.risk ?? 'safe',
      place,
    };
    return hidesOperandErrors(name, given) ? apply('$try', [call]) : call;
  } catch (error) {
    throw placeError(error, place);
  }
}

export function getField(struct: Bound, name: string, place?: Place): Bound {
  return apply('[]', [struct, constant(name, STRING)], place);
}

/** A struct whose fields are known by position. */
export function tuple(values: readonly Bound[]): Bound {
  return apply(
    'named_struct',
    values.flatMap((value, i) => [constant(`col${i + 1}`, STRING), value]),
  );
}

export function unknownFunction(name: string, known: string[], place: Place | undefined): Error {
  const nearest = suggest(name, known);
  const advice = nearest.startsWith('Did') ? `${nearest} Otherwise` : 'You can';
  return errorAt(place, `The function ${name} is not supported. ${advice} write it in JavaScript, with F.udf.`, {
    condition: 'UNRESOLVED_ROUTINE',
  });
}

/** Binds `IN`. A list of constants becomes a set lookup. */
export function applyIn(args: Bound[], place?: Place): Bound {
  const general = apply('in', args, place);
  const [value, ...list] = 'args' in general ? general.args : [];
  // A column that may fail is evaluated only if nothing before it has matched.
  if (list.some((item) => !isSafe(item) && attributesIn([item]).size > 0))
    return apply(
      'or',
      list.map((item) => apply('=', [value, item], place)),
    );
  const values = list.flatMap((item) => (item.kind === 'constant' ? [item.value] : []));
  if (values.length === 0 || values.length < list.length) return general;
  return apply('$in_set', [value, constant(values, arrayOf(value.type))], place);
}

/**
 * An integer column and a text column are compared as text, with text that is an integer in its plain form. So 10 joins
 * to '10' and to '010', as in Spark, while other text matches nothing, where Spark fails. With `followsSpark`, it fails here too.
 */
export function coerceJoinKeys(a: Bound, b: Bound, { followsSpark }: { followsSpark?: boolean }): Bound[] {
  const keys = [a, b];
  const isTextAndInteger = keys.some(({ type }) => type.kind === 'string') && keys.some(({ type }) => isIntegral(type));
  if (!isTextAndInteger || keys.some(({ kind }) => kind === 'constant')) return keys;
  // Spark computes a key for every row of its side. Calling the cast safe lets the join hash it wherever it is written.
  if (followsSpark)
    return keys.map((key) =>
      isIntegral(key.type) ? castTo(key, LONG) : ({ ...cast(key, LONG, false), risk: 'safe' } as Bound),
    );
  return keys.map((key) =>
    isIntegral(key.type) ? castTo(key, STRING) : apply('coalesce', [castTo(cast(key, LONG, true), STRING), key]),
  );
}

export function checkOrderable(expression: Bound, place: Place | undefined): void {
  if (isOrderable(expression.type)) return;
  throw errorAt(
    place,
    `${boundText(expression)} is of type ${typeName(expression.type)}, which has no order. Use a part of it.`,
  );
}

export function integerConstant(arg: Bound, min: number, what: string, place: Place | undefined): number {
  if (arg.kind === 'constant' && isIntegral(arg.type) && Number(arg.value ?? NaN) >= min) return Number(arg.value);
  throw errorAt(
    place,
    `${what} must be a constant whole number${min > -Infinity ? ` of at least ${min}` : ''}, but it is ${boundText(arg)}.`,
  );
}
