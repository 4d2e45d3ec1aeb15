// Where the exported job finds a reader's files, and the columns that their folders add.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { isHidden, lastSegmentOf, namesInList, parentOf } from '../../../engine/core/host/file-names.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { keyColumnsOf } from '../../../io/files/folders/key-columns.ts';
import type { Input } from '../../../io/files/input/open.ts';
import type { ReadSettings } from '../../../io/files/rows/read-options.ts';
import { scalaCall, scalaSeq, scalaString } from '../../text/scala.ts';
import { sqlType } from '../../text/sql.ts';
import type { TranslationContext } from './step.ts';

/** Any depth, a range such as `{1..9}`, a class such as `[[:digit:]]`, or a hidden name. */
const UNLIKE_HADOOP = /(^|\/)\*\*(\/|$)|\{[^,{}]*\}|\[\[:|(^|[/{,])[_.][^=/]*([/,}]|$)/;

export function unreadable(
  { name }: Pick<Input, 'name'>,
  why: string,
  advice = 'Write it as Parquet in another notebook, and read that',
): KindlingError {
  return new KindlingError(`Spark cannot read "${name}" as Kindling does: ${why}. ${advice}.`);
}

/** Whether Spark, given the name alone, reads just these files and infers nothing from their folders. */
function isPlain({ pattern, parts }: FileRef, input: Input): boolean {
  if (!parts) return true;
  const read = new Set(input.parts.map(({ name }) => name));
  return !pattern && parts.every(({ name, root, size }) => parentOf(name) === root && (size === 0 || read.has(name)));
}

/** The Scala for the `Location` of the input's files. */
export async function locationCode(
  input: Input,
  { pathGlobFilter }: ReadSettings,
  context: TranslationContext,
): Promise<string> {
  const names = namesInList(input.given);
  const opened = await Promise.all(names.map((name) => context.job.openFile(name)));
  const misnamed = input.parts.find(({ name, isGzip }) => isGzip !== name.endsWith('.gz'));
  if (misnamed) throw unreadable(misnamed, 'Spark tells gzip by the ending .gz alone', 'Rename the file');
  const hidden = opened.find(
    ({ name, pattern }) => !pattern && isHidden(lastSegmentOf(name)) && !/(^|\/)\.\.?$/.test(name),
  );
  if (hidden) throw unreadable(hidden, 'Spark skips a name that starts with _ or a dot', 'Rename the file');
  const odd = [...opened.map(({ pattern }) => pattern), pathGlobFilter].find((one) => one && UNLIKE_HADOOP.test(one));
  if (odd) {
    throw unreadable(
      input,
      `"${odd}" would match other files there`,
      'Use only *, ?, [a-z] and {a,b}, with the options recursiveFileLookup and pathGlobFilter in place of **',
    );
  }
  for (const name of names) context.inputs.add(name);
  if (names.length === 1 && !pathGlobFilter && isPlain(opened[0], input)) return `job.input(${scalaString(names[0])})`;
  context.helpers.add('InputFiles');
  return scalaCall('InputFiles.find', ['job', scalaSeq(names.map(scalaString))], {
    pathGlobFilter: pathGlobFilter && scalaString(pathGlobFilter),
  });
}

/** Adds the keys to the rows that `reader` gives. `isSparksOwn` is false for a reader that goes through Hadoop. */
export function withKeysCode(
  reader: string,
  input: Input,
  settings: ReadSettings,
  isSparksOwn: boolean,
  { helpers }: TranslationContext,
): string {
  const keys = keyColumnsOf(input, settings);
  if (keys.length === 0) return reader;
  helpers.add('InputFiles');
  const fields = keys.map(({ name, type }, i) =>
    scalaCall('Field', [scalaString(name), String(keys.length - 1 - i), scalaString(sqlType(type))], {
      dateOrder: settings.dateOrder && scalaString(settings.dateOrder),
      timeZone: settings.timeZone && scalaString(settings.timeZone),
    }),
  );
  return scalaCall('InputFiles.withKeys', [reader, `namesAreUris = ${isSparksOwn}`, ...fields]);
}
