import { tokenizer, tokTypes } from 'acorn';

export type ApiFunction = (...args: never[]) => unknown;

const OPENING = new Set([tokTypes.parenL, tokTypes.bracketL, tokTypes.braceL, tokTypes.dollarBraceL]);
const CLOSING = new Set([tokTypes.parenR, tokTypes.bracketR, tokTypes.braceR]);

const limits = new WeakMap<ApiFunction, number>();

/** States the limit of a function that gathers a bounded number of arguments in a rest parameter. */
export function withMaxArguments<Fn extends ApiFunction>(limit: number, fn: Fn): Fn {
  limits.set(fn, limit);
  return fn;
}

/** `length` stops at the first default value and leaves out a rest parameter, so this reads the function's source. */
function countParameters(fn: ApiFunction): number {
  let [depth, count, startsParameter] = [0, 0, true];
  for (const { type } of tokenizer(Function.prototype.toString.call(fn), { ecmaVersion: 'latest' })) {
    if (depth === 0 && type === tokTypes.arrow) return 1;
    if (CLOSING.has(type) && --depth === 0) break;
    if (depth === 1) {
      if (type === tokTypes.ellipsis) return Infinity;
      if (startsParameter) count++;
      startsParameter = type === tokTypes.comma;
    }
    if (OPENING.has(type)) depth++;
  }
  return count;
}

export function maxArgumentsOf(fn: ApiFunction): number {
  if (!limits.has(fn)) limits.set(fn, countParameters(fn));
  return limits.get(fn)!;
}

export function usesThis(fn: ApiFunction): boolean {
  return /\bthis\b/.test(Function.prototype.toString.call(fn));
}
