import { ExpressionHolder } from '../../api/dataframe/column/expressions.ts';
import { KindlingError } from '../../engine/core/common/errors.ts';

// The run-time half of `column-operators.ts`. These are called in hot loops, so each is small enough to be inlined.

const ALWAYS_TRUE = 'JavaScript takes every column as true';
const TO_TEST_PRESENCE = 'To ask whether a column was given, write a != null.';
const TO_CHOOSE_ROWS = 'Keep rows with df.filter(a), or choose a value for each row with F.when(a, x).otherwise(y).';
const TO_COMPARE =
  'It compares the object, and not the rows. Write a.equalTo(b), a.notEqual(b) or a.isNull(). ' +
  "If a may be a column or a name, test typeof a === 'string' first. For the same object, write Object.is(a, b).";

const ADVICE = {
  '&&': `${ALWAYS_TRUE}, so the first would be dropped. Write a.and(b). ${TO_TEST_PRESENCE}`,
  '||': `${ALWAYS_TRUE}, so the second would be dropped. Write a.or(b), or F.coalesce(a, b) to replace nulls. If a may be missing, write a ?? b.`,
  '&&=': `${ALWAYS_TRUE}, so the first would be dropped. Write a = a.and(b).`,
  '||=': `${ALWAYS_TRUE}, so the second would be dropped. Write a = a.or(b). For a default, write a ??= b.`,
  '??': 'It tests the object, and not the rows. Write F.coalesce(a, b).',
  '!': `${ALWAYS_TRUE}. Write a.not(). To ask whether a column is missing, write a == null.`,
  '?:': `${ALWAYS_TRUE}. Write F.when(a, x).otherwise(y). ${TO_TEST_PRESENCE}`,
  if: `${ALWAYS_TRUE}. ${TO_CHOOSE_ROWS} ${TO_TEST_PRESENCE}`,
  while: `${ALWAYS_TRUE}. Test a result, such as await df.filter(a).count() > 0. ${TO_TEST_PRESENCE}`,
  for: `${ALWAYS_TRUE}. Test a result, such as await df.filter(a).count() > 0. ${TO_TEST_PRESENCE}`,
  switch: 'It compares the object, and not the rows. Write F.when(a.equalTo(b), x).otherwise(y).',
  '===': TO_COMPARE,
  '!==': TO_COMPARE,
  '==': TO_COMPARE,
  '!=': TO_COMPARE,
};

export type GuardedOperator = keyof typeof ADVICE;

function refuse(operator: GuardedOperator): never {
  throw new KindlingError(`"${operator}" does not work on a column. ${ADVICE[operator]}`);
}

/** Each throws if the operator would take a column for a value. */
export interface ColumnGuards {
  checkOperand(value: unknown, operator: GuardedOperator): void;
  /** A column may be compared only with `null` or `undefined`. */
  checkComparison(left: unknown, right: unknown, operator: GuardedOperator): void;
}

function createGuards(): ColumnGuards {
  // The bundler makes a module's constants variables. The optimiser inlines `instanceof` only for a real constant.
  const Column = ExpressionHolder;
  return {
    checkOperand(value, operator) {
      if (value instanceof Column) refuse(operator);
    },
    checkComparison(left, right, operator) {
      if (left === null || left === undefined || right === null || right === undefined) return;
      if (left instanceof Column || right instanceof Column) refuse(operator);
    },
  };
}

export const columnGuards = createGuards();
