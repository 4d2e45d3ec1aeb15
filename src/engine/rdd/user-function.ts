import { reviveClosure, type ShippedClosure } from '../data/closures/index.ts';
import { fromErrorData, KindlingError, toErrorData } from '../core/common/errors.ts';
import type { TaskContext } from '../core/executor/task.ts';
import type { Site } from '../core/common/site.ts';
import { recordsOf, type Records } from './records.ts';

/** The call in a cell that a step came from. */
export interface Call {
  method: string;
  site: Site | undefined;
}

export interface UserFunction extends Call {
  closure: ShippedClosure;
}

const LONGEST_SHOWN = 200;
const MAX_MEMBERS_SHOWN = 12;
const DEEPEST_SHOWN = 3;

function showMembers<T>(members: T[], show: (member: T) => string): string {
  const shown = members.slice(0, MAX_MEMBERS_SHOWN).map(show);
  return [...shown, ...(members.length > shown.length ? ['…'] : [])].join(', ');
}

export function showRecord(record: unknown, depth = 0): string {
  if (typeof record === 'string') {
    return JSON.stringify(record.slice(0, LONGEST_SHOWN)) + (record.length > LONGEST_SHOWN ? '…' : '');
  }
  if (typeof record === 'function') return 'a function';
  if (typeof record !== 'object' || record === null) return String(record as string);
  if (record instanceof Date) return record.toJSON();
  if (depth >= DEEPEST_SHOWN) return '…';
  const show = (member: unknown): string => showRecord(member, depth + 1);
  if (Array.isArray(record)) return `[${showMembers(record, show)}]`;
  if (record instanceof Map || record instanceof Set) return record.constructor.name + showRecord([...record], depth);
  return `{ ${showMembers(Object.entries(record), ([name, value]) => `${name}: ${show(value)}`)} }`;
}

/** Errors that need nothing added as they pass back through later steps. */
const blamed = new WeakSet<object>();

/** Adds to an error the call that met it, and what that call was working on. */
export function blameCall(thrown: unknown, { method, site }: Call, describeInput: () => string): unknown {
  const data = toErrorData(thrown instanceof Error || typeof thrown === 'string' ? thrown : showRecord(thrown));
  if (blamed.has(thrown as object) || ['CancelledError', 'OutOfMemoryError'].includes(data.name)) return thrown;
  // A reader's error already names the file and line, which say more than a record would.
  if (data.details.file) return thrown;
  const message = `${data.message}\nIn ${method}, on ${describeInput()}`;
  const error = fromErrorData({ ...data, message, details: { ...data.details, site: data.details.site ?? site } });
  blamed.add(error);
  return error;
}

/** `work`, with its errors showing the record that it was given. */
export function showingRecord<T>(call: Call, work: (record: unknown) => T): (record: unknown) => T {
  return (record) => {
    try {
      return work(record);
    } catch (error) {
      throw blameCall(error, call, () => `the record ${showRecord(record)}`);
    }
  };
}

export type Revived = (a?: unknown, b?: unknown) => unknown;

/** `partition` names the run for `Math.random` and for accumulators. */
export function revive(task: TaskContext, { closure }: UserFunction, partition: number | string): Revived {
  return reviveClosure<Revived>(task, closure, partition);
}

/** A function of two values, such as the one given to `reduce`, with its errors showing both. */
export function reviveCombining(task: TaskContext, fn: UserFunction, partition: number | string): Revived {
  const combine = revive(task, fn, partition);
  return (a, b) => {
    try {
      return combine(a, b);
    } catch (error) {
      throw blameCall(error, fn, () => `${showRecord(a)} and ${showRecord(b)}`);
    }
  };
}

export type Pair = [key: unknown, value: unknown];

export function asPair(record: unknown, call: Call): Pair {
  if (Array.isArray(record) && record.length === 2) return record as Pair;
  const error = new KindlingError(
    'This needs [key, value] pairs. Make them first, with map(x => [key, value]) or keyBy.',
  );
  throw blameCall(error, call, () => `the record ${showRecord(record)}`);
}

/** The records in what a user's function returned. */
export function returnedRecords(returned: unknown): Records {
  if (typeof (returned as Iterable<unknown> | undefined)?.[Symbol.iterator] === 'function') {
    return recordsOf(returned as Iterable<unknown>);
  }
  throw new KindlingError(
    `The function must return an array or another iterable ([] for nothing), but it returned ${showRecord(returned)}.`,
  );
}
