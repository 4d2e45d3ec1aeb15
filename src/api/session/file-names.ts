import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, is, type Rule } from '../../engine/core/common/options.ts';
import { nameOfList } from '../../engine/core/host/file-names.ts';

/** A file, a folder, a pattern such as `'logs/2024-*.csv'`, or an array of these. */
export type FileNames = string | readonly string[];

const FILE_NAMES: Rule = {
  expected: 'a string, or an array of one or more strings',
  accepts: (value) => is.text.accepts(value) || (is.arrayOf(is.text).accepts(value) && (value as string[]).length > 0),
};

export function toName(names: FileNames): string {
  return nameOfList([names].flat());
}

/** `next` is the call's second argument, which in Spark may be another name. */
export function checkNames(call: string, names: FileNames, next: unknown): string {
  checkArgument(`The file name given to ${call}`, names, FILE_NAMES);
  if (typeof next === 'string')
    throw new KindlingError(
      `The options of ${call} must be an object. To read several files, put their names in an array.`,
    );
  return toName(names);
}
