import { KindlingError } from '../../core/common/errors.ts';
import { formatCount } from '../../core/common/format.ts';
import { describeKind, pathTo, remedyFor } from '../values/paths.ts';
import { providedNames } from './origin.ts';

/** The variable by which a capture reached a value, and how it reached the function that uses that variable. */
export interface CapturePath {
  name: string;
  value: unknown;
  outer: CapturePath | undefined;
}

/** What a capture is of, such as "This function", and the path from there. */
export interface CaptureContext {
  subject: string;
  path: CapturePath | undefined;
}

const USE_RESULTS =
  'Only data, and the functions and classes that cells declare, can be sent. Tasks cannot use spark, an RDD or a ' +
  'DataFrame: collect or join the data first. Make other objects inside the function.';

/** `problem` is worded to follow the name of the value, as in "is a promise". */
export function cannotSend({ subject, path }: CaptureContext, value: unknown, problem: string): KindlingError {
  const opening = `${subject} cannot be sent to the executors:`;
  if (!path) return new KindlingError(`${opening} it ${problem}`);
  const helpers: string[] = [];
  for (let outer = path.outer; outer; outer = outer.outer) helpers.unshift(`"${outer.name}"`);
  const through = helpers.length > 0 ? ` (through ${helpers.join(', then ')})` : '';
  const expression = path.name + (pathTo(path.value, value) ?? '');
  return new KindlingError(`${opening} it uses "${expression}"${through}, which ${problem}`);
}

/** For a value that is neither data nor a cell's code. */
export function notSendable(context: CaptureContext, value: unknown): KindlingError {
  if (providedNames.has(value as object)) {
    return cannotSend(context, value, `works only in the notebook. ${USE_RESULTS}`);
  }
  if (typeof value !== 'function') {
    return cannotSend(context, value, `is ${describeKind(value)}. ${remedyFor(value) ?? USE_RESULTS}`);
  }
  return value.name.startsWith('bound ')
    ? cannotSend(context, value, 'was made by bind(). Write an arrow function instead, such as x => object.method(x).')
    : cannotSend(context, value, `is a function that no cell declares. ${USE_RESULTS}`);
}

/** Every executor holds its own copy on the JavaScript heap, and a tab dies when that runs out. */
export const MAX_OBJECTS = 2_000_000;

export function tooLarge(context: CaptureContext): KindlingError {
  const problem =
    `brings it to over ${formatCount(MAX_OBJECTS)} objects and arrays, too many for each executor to hold. ` +
    'Put the data in an RDD or a DataFrame and join with it, or pack it into typed arrays.';
  return cannotSend(context, context.path?.value, problem);
}

const USE_ACCUMULATOR = 'To count or gather across tasks, use an accumulator (sc.accumulator), or reduce or collect.';

export function assignmentMessage(name: string): string {
  return (
    `A task cannot assign to "${name}": it has only a copy of the variable, so the notebook would never see the ` +
    `change. ${USE_ACCUMULATOR}`
  );
}

export function mutationMessage(path: string): string {
  return (
    `A task changed "${path}", but it has only a copy, so the notebook would never see the change. ` +
    `${USE_ACCUMULATOR} For working space, make or copy the object inside the function.`
  );
}

export function broadcastMutationMessage(path: string): string {
  return `A task changed "${path}" of a broadcast, which is read-only. Copy what you need to change. ${USE_ACCUMULATOR}`;
}
