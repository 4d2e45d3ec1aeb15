import { isAtomic, isNumeric, isTemporal } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import type { Bound, Risk } from '../bound.ts';
import type { Family } from './entry.ts';

export type Run = (...args: never[]) => Value;

/** A function resolved for the types of its arguments. */
export interface Overload {
  /** What the arguments are cast to. Resolving the function again with these types must give the same overload. */
  params: DataType[];
  returns: DataType;
  /** Absent for special forms, which the emitter generates itself because they do not evaluate all their arguments. */
  run?: Run;
  /** An operator that generated code may use in place of `run`. */
  operator?: string;
  /** By default a null argument gives null, and `run` is not called. */
  takesNulls?: boolean;
  /** Whether the last argument is evaluated first, so that where it is null the others cannot fail. */
  startsAtLast?: boolean;
  /** Whether `run` never gives null, which spares the loop a test. */
  neverNull?: boolean;
  /** `safe` by default. A `volatile` function gets its partition and row before its arguments. */
  risk?: Risk;
}

/** Gives undefined if the arguments do not fit. It also runs on the driver, so it must not run a user's pattern. */
export type Definition = (types: DataType[], args: readonly Bound[]) => Overload | undefined;

/** A family of scalar functions. */
export type Definitions = Family<Definition>;

export type Traits = Pick<Overload, 'takesNulls' | 'neverNull' | 'risk' | 'operator'> & {
  /** How many of the last parameters may be left out. */
  optional?: number;
};

export const MAY_FAIL = { risk: 'may fail' } as const;

/** Whether an argument is cast implicitly, by the rules of Spark's ANSI mode. */
export function canCastImplicitly(from: DataType, to: DataType): boolean {
  if (from.kind === to.kind || from.kind === 'null') return true;
  if (from.kind === 'string' || to.kind === 'string') return isAtomic(from) && isAtomic(to);
  return (isNumeric(from) && isNumeric(to)) || (isTemporal(from) && isTemporal(to));
}

/** A function with a fixed list of parameters. */
export function fixed(
  params: DataType[],
  returns: DataType,
  run: Run,
  { optional = 0, ...traits }: Traits = {},
): Definition {
  return (types) => {
    const countFits = types.length <= params.length && types.length >= params.length - optional;
    if (!countFits || !types.every((type, i) => canCastImplicitly(type, params[i]))) return undefined;
    return { params: params.slice(0, types.length), returns, run, ...traits };
  };
}

export function isText({ kind }: DataType): boolean {
  return kind === 'string';
}

/** For the few functions to which Spark casts no argument implicitly, but for null. */
export function onlyFor(accepts: (type: DataType) => boolean, definition: Definition): Definition {
  return (types, args) =>
    types.every((type) => type.kind === 'null' || accepts(type)) ? definition(types, args) : undefined;
}

/** The first of the definitions that fits. */
export function either(...definitions: Definition[]): Definition {
  return (types, args) => definitions.map((definition) => definition(types, args)).find(Boolean);
}

/** A definition that applies only if the first argument is of this kind, and is built from its type. */
export function ofKind<Kind extends DataType['kind']>(
  kind: Kind,
  define: (type: DataType & { kind: Kind }, others: DataType[]) => Definition | undefined,
): Definition {
  return (types, args) =>
    types[0]?.kind === kind ? define(types[0] as DataType & { kind: Kind }, types.slice(1))?.(types, args) : undefined;
}

/** Caches the last result, for a pattern or a format that is nearly always a constant. */
export function memoizeLast<T>(prepare: (text: string) => T): (text: string) => T {
  let last: { text: string; result: T } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: prepare(text) };
    return last.result;
  };
}
