import { is, type Rule } from '../../engine/options.ts';

export const isId: Rule = {
  expected: 'a vertex id (a whole number or text)',
  accepts: (value) => typeof value === 'string' || typeof value === 'bigint' || Number.isSafeInteger(value),
};

export const isPositive: Rule = {
  expected: 'a number above 0',
  accepts: (value) => typeof value === 'number' && value > 0 && value < Infinity,
};

/** A count of rounds or hops. Infinity sets no limit. */
export function isLimit(least: number): Rule {
  const whole = is.integer(least);
  return { expected: whole.expected, accepts: (value) => value === Infinity || whole.accepts(value) };
}
