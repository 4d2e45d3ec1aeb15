import { suggest } from '../../core/common/errors.ts';
import { fingerprint } from '../../core/common/fingerprint.ts';
import { DOUBLE, INT, isIntegral, isNumeric, LONG, NULL, typeName } from '../../data/columns/data-types.ts';
import { MICROS_PER_DAY } from '../../data/columns/values.ts';
import { boundText, constant, usesOnly, type Attribute, type Bound } from '../bound.ts';
import { byName, entry, type Entry } from '../functions/entry.ts';
import { outputOf, type LogicalOf, type Ranking, type WindowCall } from '../logical.ts';
import { locate, siteInQuery } from '../sites.ts';
import type { Call, SortKey, WindowDefinition, WindowFrame } from '../syntax/ast.ts';
import { callText } from '../syntax/expression-text.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import type { AnsiInterval } from '../values/intervals.ts';
import type { Reduction } from './aggregate-builder.ts';
import { AGGREGATE_FUNCTIONS, nullFilterOf, rewriteAggregate } from './aggregate-functions.ts';
import type { Binder } from './binder.ts';
import { sameName } from './relation.ts';
import { castTo, checkOrderable, mismatch, integerConstant } from './typing.ts';

type Keys = Pick<LogicalOf<'window'>, 'partitionBy' | 'orderBy'>;

function definitionOf(binder: Binder, { over, place }: Call): WindowDefinition {
  if (typeof over === 'object') return over;
  const windows = binder.options.windows ?? [];
  const found = windows.find(({ name }) => sameName(name, over!));
  if (found) return found.definition;
  const names = windows.map(({ name }) => name);
  throw errorAt(place, `There is no window "${over}". ${suggest(over!, names)}`);
}

/** The kernel moves a date or a timestamp by an interval. Any other distance is a count in the key's own unit. */
function intervalFrame(
  frame: WindowFrame,
  interval: AnsiInterval,
  orderBy: SortKey<Attribute>[],
  place?: Place,
): WindowFrame {
  const kind = orderBy.length === 1 && orderBy[0].expression.type.kind;
  const { unit, start, end } = frame;
  if (kind === interval.kind) return { unit, start, end };
  if (kind === 'date' && interval.end === 'day')
    return { unit, start: start / MICROS_PER_DAY, end: end / MICROS_PER_DAY };
  if (kind === 'timestamp' || kind === 'timestamp_ntz' || (kind === 'date' && interval.kind === 'year_month_interval'))
    return frame;
  throw errorAt(
    place,
    `A frame with an ${typeName(interval)} needs one ORDER BY column of timestamps or such intervals, or for whole days, of dates.`,
  );
}

function frameOf({ frame }: WindowDefinition, orderBy: SortKey<Attribute>[], { place }: Call): WindowFrame {
  if (!frame) return { unit: 'range', start: -Infinity, end: orderBy.length > 0 ? 0 : Infinity };
  const { unit, start, end } = frame;
  if (start > end || start === Infinity || end === -Infinity)
    throw errorAt(place, 'This window frame starts after it ends.');
  if (frame.interval) return intervalFrame(frame, frame.interval, orderBy, place);
  const offsets = [start, end].filter((offset) => Number.isFinite(offset) && offset !== 0);
  const type = unit === 'rows' ? LONG : orderBy.length === 1 ? orderBy[0].expression.type : NULL;
  if (offsets.length > 0 && !isNumeric(type) && type.kind !== 'date') {
    throw errorAt(
      place,
      'A RANGE frame with a distance needs one ORDER BY column, of numbers or dates. For timestamps, write an INTERVAL.',
    );
  }
  if ((isIntegral(type) || type.kind === 'date') && !offsets.every(Number.isInteger))
    throw errorAt(place, 'The bounds of this frame must be whole numbers.');
  return frame;
}

/** Functions over the same window share one shuffle and one sort. */
function addCall(binder: Binder, { place, ...keys }: Keys & Pick<Call, 'place'>, call: WindowCall): Attribute {
  const { node } = binder;
  const sharesWindow =
    node.kind === 'window' &&
    fingerprint([node.partitionBy, node.orderBy]) === fingerprint([keys.partitionBy, keys.orderBy]) &&
    call.args.every((arg) => usesOnly(arg, outputOf(node.child)));
  binder.node = sharesWindow
    ? { ...node, calls: [...node.calls, call] }
    : { kind: 'window', child: node, ...keys, calls: [call] };
  locate(binder.node, siteInQuery({ place }));
  return call.attribute;
}

function rankingCall(binder: Binder, { name, place }: Call, args: Bound[]): WindowCall {
  // Spark lets the ranks take arguments, and ranks by the window's order all the same.
  if (!name.endsWith('rank') && args.length !== (name === 'ntile' ? 1 : 0)) throw mismatch(name, args, place);
  const type = name === 'percent_rank' || name === 'cume_dist' ? DOUBLE : INT;
  const attribute = binder.environment.analysis.newAttribute(callText(name, args.map(boundText)), type);
  const buckets = name === 'ntile' ? integerConstant(args[0], 1, 'The number of tiles', place) : 0;
  return { kind: 'ranking', attribute, name: name as Ranking, buckets, args: [] };
}

/** `lag`, `lead` or `nth_value`. */
function otherRowCall(binder: Binder, call: Call, args: Bound[], frame: WindowFrame): WindowCall {
  const { name, ignoreNulls = false, place } = call;
  const [minArgs, maxArgs] = name === 'nth_value' ? [2, 2] : [1, 3];
  if (args.length < minArgs || args.length > maxArgs) throw mismatch(name, args, place);
  const { type } = args[0];
  const attribute = binder.environment.analysis.newAttribute(callText(name, args.map(boundText)), type);
  const [value, count = constant(1, LONG), fallback = constant(null, NULL)] = args;
  const nullFilter = nullFilterOf([value], ignoreNulls);
  if (name === 'nth_value')
    return {
      kind: 'nth',
      attribute,
      position: integerConstant(count, 1, 'The position', place),
      frame,
      args: [value, nullFilter],
    };
  const offset = integerConstant(count, -Infinity, 'The offset', place) * (name === 'lag' ? -1 : 1);
  return { kind: 'offset', attribute, offset, args: [value, nullFilter, castTo(fallback, type, place)] };
}

type WindowFunction = (binder: Binder, call: Call, args: Bound[], frame: WindowFrame) => WindowCall;

/** The functions that work only over a window. */
export const WINDOW_FUNCTIONS = byName<Entry<WindowFunction>>({
  row_number: entry('', 'Over a window: 1, 2, 3 and so on.', rankingCall),
  rank: entry('', 'Over a window: rows that tie share a rank, and leave a gap after it.', rankingCall),
  dense_rank: entry('', 'Over a window: like `rank`, without gaps.', rankingCall),
  percent_rank: entry('', 'Over a window: the rank, scaled from 0 to 1.', rankingCall),
  cume_dist: entry('', 'Over a window: the share of rows up to this one and its ties.', rankingCall),
  ntile: entry('tiles: number', 'Over a window: which of `tiles` equal parts the row is in, from 1.', rankingCall),
  lag: entry(
    'column, offset: number = 1, fallback: value = null',
    'Over a window: the value `offset` rows earlier.',
    otherRowCall,
  ),
  lead: entry(
    'column, offset: number = 1, fallback: value = null',
    'Over a window: the value `offset` rows later.',
    otherRowCall,
  ),
  nth_value: entry(
    'column, position: number',
    "Over a window: the value in the frame's row at this position, from 1.",
    otherRowCall,
  ),
});

/** Adds a window function to the binder's plan, and gives its value. */
export async function bindWindow(binder: Binder, call: Call): Promise<Bound> {
  const { name, place } = call;
  const { analysis } = binder.environment;
  const definition = definitionOf(binder, call);
  const partitionBy = (await binder.bindAll(definition.partitionBy)).map((key) => binder.materialise(key));
  for (const key of partitionBy) checkOrderable(key, place);
  const keys = {
    partitionBy: [...partitionBy, ...binder.outerColumns],
    orderBy: await binder.bindSortKeys(definition.orderBy),
    place,
  };
  const frame = frameOf(definition, keys.orderBy, call);
  if (call.distinct)
    throw errorAt(
      place,
      'DISTINCT is not supported over a window. Use size(collect_set(...)) to count distinct values.',
    );
  if (WINDOW_FUNCTIONS.has(name)) {
    if (keys.orderBy.length === 0)
      throw errorAt(place, `${name} needs a window with an order. Add ORDER BY, or orderBy(...).`);
    if (call.filter || call.withinGroup) throw errorAt(place, `${name} takes no FILTER or WITHIN GROUP.`);
    const args = await binder.bindAll(call.args);
    return addCall(binder, keys, WINDOW_FUNCTIONS.get(name)!.definition(binder, call, args, frame));
  }
  if (!AGGREGATE_FUNCTIONS.has(name))
    throw errorAt(place, `${name} is no aggregate or window function, so it takes no window.`);
  const register = ({ name: label, type, ...reduction }: Reduction): Bound => {
    const attribute = analysis.newAttribute(label, type);
    const { primitive, args } = reduction;
    if (primitive !== 'first' && primitive !== 'last')
      return addCall(binder, keys, { kind: 'aggregate', attribute, frame, ...reduction });
    return addCall(binder, keys, {
      kind: 'nth',
      attribute,
      position: primitive === 'first' ? 1 : -1,
      frame,
      args: [args[0], args[1]],
    });
  };
  return rewriteAggregate(await binder.bindAggregateUse(call), register, true);
}

/** For `size(collect_set(x) OVER w)`, Spark's way to count distinct values in a window: a count that lists no set. */
export function countInPlaceOf({ name, args }: Call): Call | undefined {
  const [set] = args;
  if (name !== 'size' || args.length !== 1 || set.kind !== 'call' || !set.over) return undefined;
  return set.name === 'collect_set' ? { ...set, name: 'approx_count_distinct' } : undefined;
}
