import { attributesIn, isSafe, isVolatile, usesOnly, type Attribute, type Bound } from './bound.ts';

/** A condition that compares an expression of one side of a join with an expression of the other. */
export interface Comparison {
  name: string;
  left: Bound;
  right: Bound;
  /** 1 if the right is to be the greater, -1 if it is to be the lesser, and 0 for an equality. */
  sign: number;
  isStrict: boolean;
}

const SIGNS = new Map(Object.entries({ '=': 0, '<=>': 0, '<': 1, '<=': 1, '>': -1, '>=': -1 }));

export function asComparison(condition: Bound, left: Attribute[], right: Attribute[]): Comparison | undefined {
  if (condition.kind !== 'call' || !SIGNS.has(condition.name)) return undefined;
  const { name, args } = condition;
  const isOf = (expression: Bound, side: Attribute[]): boolean =>
    attributesIn([expression]).size > 0 && usesOnly(expression, side);
  const [[a, b], sign, isStrict] = [args, SIGNS.get(name)!, name === '<' || name === '>'];
  if (isOf(a, left) && isOf(b, right)) return { name, left: a, right: b, sign, isStrict };
  return isOf(b, left) && isOf(a, right) ? { name, left: b, right: a, sign: -sign, isStrict } : undefined;
}

export function failsOnlyByOverflow(expression: Bound): boolean {
  if (isSafe(expression)) return true;
  if (!('args' in expression) || isVolatile(expression)) return false;
  const isArithmetic = expression.kind === 'call' && ['+', '-', '*'].includes(expression.name);
  return (isArithmetic || expression.risk === 'safe') && expression.args.every(failsOnlyByOverflow);
}
