import { KindlingError, suggest } from './errors.ts';

/** What one option accepts: `expected` completes the sentence "It must be ...". */
export interface Rule {
  expected: string;
  accepts(value: unknown): boolean;
}

export function describeValue(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'function') return 'a function';
  if (Array.isArray(value)) return value.length <= 8 ? `[${value.map(describeValue).join(', ')}]` : 'a long array';
  if (value instanceof Promise) return 'a promise (is an `await` missing?)';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}

function describeRange(min: number, max: number): string {
  if (max < Infinity) return ` from ${min} to ${max}`;
  return min > -Infinity ? ` of at least ${min}` : '';
}

export const is = {
  boolean: { expected: 'true or false', accepts: (value) => typeof value === 'boolean' } as Rule,
  text: { expected: 'a string', accepts: (value) => typeof value === 'string' } as Rule,
  function: { expected: 'a function', accepts: (value) => typeof value === 'function' } as Rule,
  number: (min = -Infinity, max = Infinity): Rule => ({
    expected: `a number${describeRange(min, max)}`,
    accepts: (value) => typeof value === 'number' && value >= min && value <= max,
  }),
  integer: (min = -Infinity, max = Infinity): Rule => ({
    expected: `a whole number${describeRange(min, max)}`,
    accepts: (value) => Number.isSafeInteger(value) && (value as number) >= min && (value as number) <= max,
  }),
  oneOf: (choices: readonly string[]): Rule => ({
    expected: `one of ${choices.map((choice) => `"${choice}"`).join(', ')}`,
    accepts: (value) => choices.includes(value as string),
  }),
  arrayOf: (element: Rule): Rule => ({
    expected: `an array in which each is ${element.expected}`,
    accepts: (value) => Array.isArray(value) && value.every((item) => element.accepts(item)),
  }),
  instanceOf: (type: abstract new (...args: never[]) => unknown, expected: string): Rule => ({
    expected,
    accepts: (value) => value instanceof type,
  }),
  either: (...rules: Rule[]): Rule => ({
    expected: rules.map((rule) => rule.expected).join(' or '),
    accepts: (value) => rules.some((rule) => rule.accepts(value)),
  }),
};

/** `what` names it for the user, as in "The count given to take". */
export function checkArgument(what: string, value: unknown, rule: Rule): void {
  if (!rule.accepts(value))
    throw new KindlingError(`${what} must be ${rule.expected}, but it is ${describeValue(value)}.`, {
      category: 'argument',
    });
}

/** A column, a Map or a promise has no fields, and would pass for no options. */
function holdsOptions(value: unknown): boolean {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return false;
  return [Object.prototype, null].includes(Object.getPrototypeOf(value)) || Object.keys(value).length > 0;
}

/** Refuses any of `names` that is set, where it would have no effect. `when` says where that is, as in "without time". */
export function refuseUnused<T extends object>(
  call: string,
  options: T,
  names: readonly (keyof T & string)[],
  when: string,
): void {
  const name = names.find((candidate) => options[candidate] !== undefined);
  if (name) throw new KindlingError(`The option ${name} of ${call} has no effect ${when}. Leave it out.`);
}

/** Refuses unknown names and bad values. Gives the options without those set to undefined, ready to spread over defaults. */
export function checkOptions<T extends object>(call: string, options: T, rules: Record<keyof T, Rule>): T {
  if (!holdsOptions(options)) {
    throw new KindlingError(
      `${call} takes an object of options, but it was given ${describeValue(options).replace(/^an object$/, 'another kind of object')}.`,
    );
  }
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(rules, name)) {
      throw new KindlingError(`${call} has no option "${name}". ${suggest(name, Object.keys(rules))}`);
    }
    checkArgument(`The option ${name} of ${call}`, value, rules[name as keyof T]);
  }
  return Object.fromEntries(given) as T;
}
