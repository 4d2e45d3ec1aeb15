import { KindlingError, toErrorData } from '../../core/common/errors.ts';
import { END, recordsOfArray, type Records } from '../../rdd/records.ts';
import type { ErrorPolicy } from '../../rdd/steps.ts';
import { showRecord } from '../../rdd/user-function.ts';

/** The events that a stream skipped. */
export interface Malformed {
  count: number;
  /** For the first few: the event and what was wrong with it. */
  examples: string[];
}

export const MAX_EXAMPLES = 5;
const MAX_REASON_CHARACTERS = 300;

export function noneMalformed(): Malformed {
  return { count: 0, examples: [] };
}

/** Counts an event that made a step throw. Cancellation and lack of memory are not its fault, and are rethrown. */
export function noteMalformed(malformed: Malformed, event: unknown, thrown: unknown): void {
  if (['CancelledError', 'OutOfMemoryError'].includes((thrown as Error | undefined)?.name ?? '')) throw thrown;
  if (malformed.count++ >= MAX_EXAMPLES) return;
  const { message, details } = toErrorData(thrown);
  const where = details.site ? ` (line ${details.site.line})` : '';
  malformed.examples.push(`${showRecord(event)}: ${message.slice(0, MAX_REASON_CHARACTERS)}${where}`);
}

export function addMalformed(total: Malformed, { count, examples }: Malformed): Malformed {
  return { count: total.count + count, examples: [...total.examples, ...examples].slice(0, MAX_EXAMPLES) };
}

/** Thrown through the later steps in place of a malformed event's error, once the event has been counted. */
const SKIPPED = new Error('A malformed event was skipped.');

/** Counts each event on which a step throws, and drops it. Read the steps' output with `forEachUnskipped`. */
export function skipMalformed(malformed: Malformed): ErrorPolicy {
  function guard<T>(work: (event: unknown) => T): (event: unknown) => T {
    return (event) => {
      try {
        return work(event);
      } catch (error) {
        noteMalformed(malformed, event, error);
        throw SKIPPED;
      }
    };
  }
  // The iterable is read to its end at once, so that an event yields all its results or none.
  return { guard, guardIterable: (work) => guard((event) => recordsOfArray(toArray(work(event)))) };
}

function toArray(returned: unknown): unknown[] {
  const iterable = returned as Iterable<unknown> | undefined;
  if (typeof iterable?.[Symbol.iterator] === 'function') return [...iterable];
  throw new KindlingError(`flatMap's function must return an array ([] for nothing), not ${showRecord(returned)}.`);
}

/** The steps have consumed an event by the time they throw on it, so reading again resumes with the next one. */
export function forEachUnskipped(next: Records, visit: (event: unknown) => void): void {
  for (;;) {
    try {
      for (let event = next(); event !== END; event = next()) visit(event);
      return;
    } catch (error) {
      if (error !== SKIPPED) throw error;
    }
  }
}
