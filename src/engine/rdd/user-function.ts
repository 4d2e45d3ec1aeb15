import { fromErrorData, KindlingError, toErrorData } from '../core/common/errors.ts';
import type { Site } from '../core/common/site.ts';
import type { TaskContext } from '../core/executor/task.ts';
import { reviveClosure, type ShippedClosure } from '../data/closures/closure.ts';
import { recordsOf, type Records } from './records.ts';

/** The call in a cell that a step came from. */
export interface Call {
  method: string;
  site: Site | undefined;
}

export interface UserFunction extends Call {
  closure: ShippedClosure;
}

const MAX_CHARACTERS_SHOWN = 200;
const MAX_MEMBERS_SHOWN = 12;
const MAX_DEPTH_SHOWN = 3;

function showMembers<T>(members: T[], show: (member: T) => string): string {
  const shown = members.slice(0, MAX_MEMBERS_SHOWN).map(show);
  return [...shown, ...(members.length > shown.length ? ['…'] : [])].join(', ');
}

export function showRecord(record: unknown, depth = 0): string {
  if (typeof record === 'string') {
    return JSON.stringify(record.slice(0, MAX_CHARACTERS_SHOWN)) + (record.length > MAX_CHARACTERS_SHOWN ? '…' : '');
  }
  if (typeof record === 'function') return 'a function';
  if (typeof record !== 'object' || record === null) return String(record as string);
  if (record instanceof Date) return record.toJSON();
  if (depth >= MAX_DEPTH_SHOWN) return '…';
  const show = (member: unknown): string => showRecord(member, depth + 1);
  if (Array.isArray(record)) return `[${showMembers(record, show)}]`;
  if (record instanceof Map || record instanceof Set) return record.constructor.name + showRecord([...record], depth);
  return `{ ${showMembers(Object.entries(record), ([name, value]) => `${name}: ${show(value)}`)} }`;
}

/** Errors that already name their call, so that later steps pass them on unchanged. */
const errorsWithContext = new WeakSet<object>();

/** Adds to an error the call in which it was thrown, and that call's input. */
export function addCallContext(thrown: unknown, { method, site }: Call, describeInput: () => string): unknown {
  const data = toErrorData(thrown instanceof Error || typeof thrown === 'string' ? thrown : showRecord(thrown));
  if (errorsWithContext.has(thrown as object) || ['CancelledError', 'OutOfMemoryError'].includes(data.name))
    return thrown;
  // A reader's error already names the file and line, which say more than a record would.
  if (data.details.file) return thrown;
  const message = `${data.message}\nIn ${method}, on ${describeInput()}`;
  const error = fromErrorData({ ...data, message, details: { ...data.details, site: data.details.site ?? site } });
  errorsWithContext.add(error);
  return error;
}

/** Wraps `work` so that its errors show the record that it was given. */
export function withRecordContext<T>(call: Call, work: (record: unknown) => T): (record: unknown) => T {
  return (record) => {
    try {
      return work(record);
    } catch (error) {
      throw addCallContext(error, call, () => `the record ${showRecord(record)}`);
    }
  };
}

export type Revived = (a?: unknown, b?: unknown) => unknown;

/** `partition` seeds `Math.random` and identifies accumulator updates. */
export function revive(task: TaskContext, { closure }: UserFunction, partition: number | string): Revived {
  return reviveClosure<Revived>(task, closure, partition);
}

/** Revives a function of two values, such as the one given to `reduce`, so that its errors show both. */
export function reviveCombining(task: TaskContext, fn: UserFunction, partition: number | string): Revived {
  const combine = revive(task, fn, partition);
  return (a, b) => {
    try {
      return combine(a, b);
    } catch (error) {
      throw addCallContext(error, fn, () => `${showRecord(a)} and ${showRecord(b)}`);
    }
  };
}

export type Pair = [key: unknown, value: unknown];

export function asPair(record: unknown, call: Call): Pair {
  if (Array.isArray(record) && record.length === 2) return record as Pair;
  const error = new KindlingError(
    'This needs [key, value] pairs. Make them first, with map(x => [key, value]) or keyBy.',
  );
  throw addCallContext(error, call, () => `the record ${showRecord(record)}`);
}

/** Reads the iterable that a user's function returned. Throws if it is not one. */
export function returnedRecords(returned: unknown): Records {
  if (typeof (returned as Iterable<unknown> | undefined)?.[Symbol.iterator] === 'function') {
    return recordsOf(returned as Iterable<unknown>);
  }
  throw new KindlingError(
    `The function must return an array or another iterable ([] for nothing), but it returned ${showRecord(returned)}.`,
  );
}
