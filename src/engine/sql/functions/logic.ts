import { KindlingError } from '../../core/common/errors.ts';
import { BOOLEAN, NULL, STRING } from '../../data/columns/data-types.ts';
import { storageType } from '../../data/columns/storage.ts';
import type { DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { operandTypes } from '../casts/coercion.ts';
import { isOrderable, lookupKey, nonNullComparator, type Comparator } from '../values/ordering.ts';
import { commonType } from './casts.ts';
import { fixed, canCastImplicitly, isText, onlyFor } from './definition.ts';
import type { Definition, Definitions, Overload } from './definition.ts';
import { entry, unlisted } from './entry.ts';

/** Casts every argument to one type, which must have an order. */
function comparing(
  accepts: (count: number) => boolean,
  define: (type: DataType, compare: Comparator) => Omit<Overload, 'params'>,
): Definition {
  return (types) => {
    const type = commonType(types);
    if (!type || !isOrderable(type) || !accepts(types.length)) return undefined;
    return { params: types.map(() => type), ...define(type, nonNullComparator(type)) };
  };
}

function comparison(operator: string, holds: (order: number) => boolean): Definition {
  const isEquality = operator.endsWith('==');
  const definition = comparing(
    (count) => count === 2,
    (type, compare) => {
      const { kind } = type;
      const isNative =
        storageType(type).kind === 'long' ||
        kind === 'decimal' ||
        kind === 'boolean' ||
        (kind === 'string' && isEquality);
      return {
        returns: BOOLEAN,
        run: (a: Value, b: Value) => holds(compare(a, b)),
        operator: isNative ? operator : undefined,
      };
    },
  );
  return (_, args) => definition(operandTypes(args), args);
}

/** Unlike a comparison, it does not read text as another type. */
function extreme(sign: number): Definition {
  const definition = comparing(
    (count) => count >= 2,
    (returns, compare) => {
      const better = (best: Value, value: Value): Value =>
        best === null || (value !== null && sign * compare(value, best) > 0) ? value : best;
      return { returns, takesNulls: true, run: (...values: Value[]) => values.reduce(better) };
    },
  );
  return (types, args) => (types.some(isText) ? onlyFor(isText, definition) : definition)(types, args);
}

const isIn = comparing(
  (count) => count >= 1,
  (_, compare) => {
    const run = (value: Value, ...list: Value[]): Value => {
      if (list.some((item) => value !== null && item !== null && compare(value, item) === 0)) return true;
      return list.length > 0 && (value === null || list.includes(null)) ? null : false;
    };
    return { returns: BOOLEAN, run, takesNulls: true };
  },
);

/** `in` over a list of constants, given as one array. */
const isInSet: Definition = (types) => {
  let members: Set<unknown> | undefined;
  const run = (value: Value, list: Value[]): Value => {
    members ??= new Set(list.map(lookupKey));
    return members.has(lookupKey(value)) || (members.has(null) ? null : false);
  };
  return { params: types, returns: BOOLEAN, run };
};

const connective: Definition = (types) =>
  types.every((type) => canCastImplicitly(type, BOOLEAN))
    ? { params: types.map(() => BOOLEAN), returns: BOOLEAN }
    : undefined;

/** Conditions and results alternate, and an odd last argument is the ELSE. */
const caseWhen: Definition = (types) => {
  const isCondition = (i: number): boolean => i % 2 === 0 && i < types.length - 1;
  const returns = commonType(types.filter((_, i) => !isCondition(i)));
  const conditionsFit = types.every((type, i) => !isCondition(i) || type.kind === 'boolean' || type.kind === 'null');
  if (!returns || !conditionsFit || types.length < 2) return undefined;
  return { params: types.map((_, i) => (isCondition(i) ? BOOLEAN : returns)), returns };
};

const nullTest: Definition = (types) => (types.length === 1 ? { params: types, returns: BOOLEAN } : undefined);

function raise(_partition: number, _row: number, message: string | null): never {
  throw new KindlingError(message ?? 'raise_error was reached, with null for its message.', {
    condition: 'USER_RAISED_EXCEPTION',
  });
}

export const LOGIC_FUNCTIONS: Definitions = {
  '=': unlisted(comparison('===', (order) => order === 0)),
  '!=': unlisted(comparison('!==', (order) => order !== 0)),
  '<': unlisted(comparison('<', (order) => order < 0)),
  '<=': unlisted(comparison('<=', (order) => order <= 0)),
  '>': unlisted(comparison('>', (order) => order > 0)),
  '>=': unlisted(comparison('>=', (order) => order >= 0)),
  '<=> equal_null': entry(
    'a, b',
    'Whether the values are equal, where null equals null.',
    comparing(
      (count) => count === 2,
      (_, compare) => ({
        returns: BOOLEAN,
        takesNulls: true,
        run: (a: Value, b: Value) => (a === null || b === null ? a === b : compare(a, b) === 0),
      }),
    ),
  ),
  in: unlisted(isIn),
  $in_set: unlisted(isInSet),
  greatest: entry('...columns', 'The greatest of the columns in each row, leaving out nulls.', extreme(1)),
  least: entry('...columns', 'The least of the columns in each row, leaving out nulls.', extreme(-1)),
  'and or': unlisted(connective),
  not: entry(
    'condition',
    'The opposite of a condition. Null stays null.',
    fixed([BOOLEAN], BOOLEAN, (value: boolean) => !value),
  ),
  isnull: entry('column', 'Whether the value is null.', nullTest),
  isnotnull: entry('column', 'Whether there is a value.', nullTest),
  // As a volatile function, it is never moved to rows that the query as written would not give it.
  raise_error: entry(
    'message: string',
    'Fails the query with this message.',
    fixed([STRING], NULL, raise, { risk: 'volatile', takesNulls: true }),
  ),
  case: unlisted(caseWhen),
  $try: unlisted((types) => ({ params: types, returns: types[0] })),
  coalesce: entry('...columns', 'The first of the columns that is not null.', (types) => {
    const returns = commonType(types);
    return returns && types.length > 0 ? { params: types.map(() => returns), returns } : undefined;
  }),
};
