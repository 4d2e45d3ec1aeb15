import { toErrorData } from '../../core/common/errors.ts';
import { showRecord } from '../../rdd/user-function.ts';

/** The events that a stream passed over. */
export interface Malformed {
  count: number;
  /** Of the first few: the event and what was wrong with it. */
  examples: string[];
}

export const MAX_EXAMPLES = 5;
const LONGEST_REASON = 300;

export function noneMalformed(): Malformed {
  return { count: 0, examples: [] };
}

/** Counts an event that made a step throw. A stop or a lack of memory is no fault of the event, and is thrown on. */
export function noteMalformed(malformed: Malformed, event: unknown, thrown: unknown): void {
  if (['CancelledError', 'OutOfMemoryError'].includes((thrown as Error | undefined)?.name ?? '')) throw thrown;
  if (malformed.count++ >= MAX_EXAMPLES) return;
  const { message, details } = toErrorData(thrown);
  const where = details.site ? ` (line ${details.site.line})` : '';
  malformed.examples.push(`${showRecord(event)}: ${message.slice(0, LONGEST_REASON)}${where}`);
}

export function addMalformed(total: Malformed, { count, examples }: Malformed): Malformed {
  return { count: total.count + count, examples: [...total.examples, ...examples].slice(0, MAX_EXAMPLES) };
}
