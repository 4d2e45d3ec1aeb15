// `window` and `session_window`. As in Spark, each adds a column of its own name below the SELECT that calls it.
import { formatCount } from '../../core/common/format.ts';
import { CALENDAR_INTERVAL, INT, isIntegral, LONG, STRING, TIMESTAMP } from '../../data/columns/data-types.ts';
import type { Long } from '../../data/columns/values.ts';
import { boundText, constant, type Attribute, type Bound } from '../bound.ts';
import { timeOfWindow } from '../functions/time-windows.ts';
import { filter, type WindowCall } from '../logical.ts';
import { isTimeWindow, operandsOf, type Call, type Expression } from '../syntax/ast.ts';
import { expressionText } from '../syntax/expression-text.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import { parseUnits } from '../values/interval-text.ts';
import { microsIn } from '../values/intervals.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { newColumn, sameName, type Relation } from './relation.ts';
import { apply, castTo, mismatch } from './typing.ts';

/** A row is copied into each window that holds it. */
const MAX_OVERLAP = 100_000;

function timeWindowsIn(expressions: readonly Expression[]): Call[] {
  const [found, pending]: [Call[], Expression[]] = [[], [...expressions]];
  for (const expression of pending) {
    if (isTimeWindow(expression)) found.push(expression);
    else pending.push(...operandsOf(expression));
  }
  return found;
}

function microsOfConstant(arg: Bound): Long | undefined {
  if (arg.kind !== 'constant' || arg.value === null) return undefined;
  if (isIntegral(arg.type)) return arg.value as Long;
  const interval = arg.type.kind === 'string' ? parseUnits(arg.value as string)?.interval : undefined;
  return interval?.[0] === 0 ? microsIn(interval) : undefined;
}

function durationOf(arg: Bound, place: Place | undefined): number {
  const micros = microsOfConstant(arg);
  if (typeof micros === 'number') return micros;
  throw errorAt(
    place,
    `The durations of a window are constant texts such as '10 minutes', with no months and under 285 years, but one is ${boundText(arg)}. For months, use date_trunc.`,
  );
}

function addFixedWindow(binder: Binder, time: Attribute, lengths: Bound[], place: Place | undefined): Attribute {
  const [duration, slide = duration, offset = 0] = lengths.map((arg) => durationOf(arg, place));
  if (!(slide > 0 && slide <= duration && Math.abs(offset) < slide))
    throw errorAt(
      place,
      'A window must slide by more than nothing and at most its duration, and its start must be less than the slide.',
    );
  if (duration / slide > MAX_OVERLAP)
    throw errorAt(place, `Each row would be in over ${formatCount(MAX_OVERLAP)} windows. Make the slide longer.`);
  const args = [time, ...[duration, slide, offset].map((micros) => constant(micros, LONG))];
  binder.node = filter(binder.node, [apply('isnotnull', [time])]);
  const last = apply('$tumbling_window', args, place);
  if (slide === duration) return binder.materialise(last, 'window');
  const { analysis } = binder.environment;
  const [position, element] = [analysis.newAttribute('pos', INT), analysis.newAttribute('window', last.type)];
  const list = apply('$sliding_windows', args, place);
  binder.node = { kind: 'explode', child: binder.node, list, outer: false, position, element };
  return element;
}

/** The greatest value so far, up to the row at offset `end`. */
function addMaximum(binder: Binder, value: Bound, partitionBy: Attribute[], time: Attribute, end: number): Attribute {
  const attribute = binder.environment.analysis.newAttribute(`max(${boundText(value)})`, value.type);
  const frame = { unit: 'rows', start: -Infinity, end } as const;
  const call: WindowCall = {
    kind: 'aggregate',
    attribute,
    frame,
    primitive: 'max_by',
    args: [value, value],
    distinct: false,
  };
  const orderBy = [{ expression: time, descending: false, nullsFirst: true }];
  binder.node = { kind: 'window', child: binder.node, partitionBy, orderBy, calls: [call] };
  return attribute;
}

/** Among rows with the same `keys`, a session goes on while a row comes no later than the end of an earlier one's gap. */
function addSession(
  binder: Binder,
  time: Attribute,
  gap: Bound,
  keys: Attribute[] | undefined,
  place?: Place,
): Attribute {
  const length = gap.type.kind === 'string' ? castTo(gap, CALENDAR_INTERVAL, place) : gap;
  let [start, end] = [time, binder.materialise(apply('+', [time, length], place))];
  binder.node = filter(binder.node, [apply('>', [end, start], place)]);
  if (keys) {
    const continues = apply('<=', [time, addMaximum(binder, end, keys, time, -1)]);
    start = addMaximum(binder, apply('case', [continues, constant(null, time.type), time]), keys, time, 0);
    end = addMaximum(binder, end, [...keys, start], time, Infinity);
  }
  const session = apply('named_struct', [constant('start', STRING), start, constant('end', STRING), end]);
  return binder.materialise(session, 'session_window');
}

/** The input with the column of the time window that the expressions call, if they call one, and where to bind them. */
export async function withTimeWindow(
  input: Relation,
  expressions: readonly Expression[],
  groupBy: readonly Expression[],
  environment: Environment,
): Promise<[Relation, Environment]> {
  const calls = timeWindowsIn([...groupBy, ...expressions]);
  if (calls.length === 0) return [input, environment];
  const [call] = calls;
  const { name, place } = call;
  const other = calls.find((another) => expressionText(another).toLowerCase() !== expressionText(call).toLowerCase());
  if (other)
    throw errorAt(other.place, 'One SELECT can have only one time window. Select the other in a further step.');
  const binder = new Binder(environment, input, { clause: 'a time window' });
  const args = await binder.bindAll(call.args);
  if (args.length < 2 || args.length > (name === 'window' ? 4 : 2)) throw mismatch(name, args, place);
  const given = timeOfWindow(args[0].type) ? apply('window_time', [args[0]]) : args[0];
  if (!['date', 'timestamp', 'timestamp_ntz', 'string', 'null'].includes(given.type.kind))
    throw mismatch(name, args, place);
  const time = binder.materialise(given.type.kind === 'timestamp_ntz' ? given : castTo(given, TIMESTAMP, place));
  const otherKeys = groupBy.filter((key) => timeWindowsIn([key]).length === 0);
  const keys =
    name === 'session_window' && otherKeys.length < groupBy.length
      ? [...(await binder.bindAll(otherKeys)).map((key) => binder.materialise(key)), ...binder.outerColumns]
      : undefined;
  const attribute =
    name === 'window'
      ? addFixedWindow(binder, time, args.slice(1), place)
      : addSession(binder, time, args[1], keys, place);
  const columns = [...input.columns.filter((column) => !sameName(column.name, name)), newColumn(attribute)];
  const timeWindows = new Map(calls.map((each) => [each, attribute]));
  return [
    { ...input, node: binder.node, columns },
    { ...environment, timeWindows },
  ];
}
