import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is, refuseUnused, type Rule } from '../../engine/core/common/options.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';

/** As Spark does, accepts an option's name in any letter case, and `'true'` for true. */
function checkFileOptions<T extends object>(call: string, options: object, rules: Record<keyof T, Rule>): T {
  if (!isPlainObject(options)) return checkOptions(call, options as T, rules);
  const known = Object.keys(rules) as (keyof T & string)[];
  const respelled = Object.entries(options).map(([given, value]) => {
    const name = known.find((candidate) => candidate.toLowerCase() === given.toLowerCase());
    const isFlagAsText =
      name && rules[name] === is.boolean && typeof value === 'string' && /^(true|false)$/i.test(value);
    return [name ?? given, isFlagAsText ? value.toLowerCase() === 'true' : value];
  });
  return checkOptions(call, Object.fromEntries(respelled) as T, rules);
}

/** Checks a reader's or a writer's arguments, and merges the options that setters gave with those of the call. */
export function checkCall<T extends object>(
  call: string,
  name: string,
  [set, given]: [object, T],
  rules: Record<keyof T, Rule>,
): T {
  checkArgument(`The file name given to ${call}`, name, is.text);
  const merged = { ...checkFileOptions<T>(call, set, rules), ...checkFileOptions<T>(call, given, rules) };
  const { sep, delimiter } = merged as { sep?: string; delimiter?: string };
  if (sep !== undefined && sep !== delimiter) refuseUnused(call, { delimiter }, ['delimiter'], 'with sep');
  return merged;
}

/** Refuses a `format(...)` before a method that reads or writes something else. */
export function checkFormat(call: string, format: string | undefined, method: string): void {
  if (format === undefined || format === method) return;
  throw new KindlingError(`format('${format}') has no effect on ${call}. Leave it out.`);
}
