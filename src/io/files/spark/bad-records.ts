// What Spark's modes do with a record that does not fit the schema.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { TaskContext } from '../../../engine/core/executor/task.ts';
import { typeName } from '../../../engine/data/columns/data-types.ts';
import type { Field } from '../../../engine/data/columns/types.ts';
import { excerpt, fileError } from '../input/errors.ts';
import type { BadRowMode } from '../rows/read-options.ts';
import { lineAt } from '../text/lines.ts';
import type { Remark } from './notes.ts';
import type { Records, RecordSplit } from './records.ts';

/** What is wrong with a record, and what keeping it loses. */
export type Fault = readonly [finding: string, loss: string];

export function misfit({ name, type }: Field): Fault {
  return [`has a value in column ${excerpt(name)} that is no ${typeName(type)}`, 'so that became null'];
}

/** For a record that a query of all the columns would drop or fail on. */
export const UNCHECKED: Remark = [
  'is malformed, but was kept',
  'As in Spark, the mode looks only at the columns that a query uses. Call cache() on what was read to check all.',
];

class BadRecord extends Error {
  constructor(
    cause: string,
    readonly line: number,
  ) {
    super(cause);
  }
}

export function keepsBadRecord(records: Records, mode: BadRowMode, text: string, [finding, loss]: Fault): boolean {
  if (mode === 'failfast') throw new BadRecord(`${finding}: ${excerpt(text)}`, records.line);
  records.note([`${finding}, ${mode === 'permissive' ? loss : 'so it was dropped'}`], text);
  return mode === 'permissive';
}

/** Adds the file and the line to the error of the mode FAILFAST. */
export async function failingFast<T>(task: TaskContext, split: RecordSplit, read: () => T): Promise<T> {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof BadRecord)) throw error;
    const message = `a record ${error.message}. Correct it, or leave out the mode FAILFAST to get nulls.`;
    const failure =
      'strings' in split
        ? new KindlingError(`In the RDD, ${message}`)
        : fileError(split.source.name, message, (await lineAt(task, split.source, split.from)) + error.line);
    failure.details.condition = 'MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION';
    throw failure;
  }
}
