import { suggest } from '../../core/common/errors.ts';
import { fingerprint } from '../../core/common/fingerprint.ts';
import { DOUBLE, LONG, NULL } from '../../data/columns/data-types.ts';
import { boundText, constant, usesOnly, type Attribute, type Bound } from '../bound.ts';
import { outputOf, type LogicalOf, type Ranking, type WindowCall } from '../logical.ts';
import { locate, siteInQuery } from '../sites.ts';
import type { Call, SortKey, WindowDefinition, WindowFrame } from '../syntax/ast.ts';
import { callText } from '../syntax/expression-text.ts';
import { errorAt } from '../syntax/place.ts';
import { AGGREGATE_FUNCTIONS, nullFilterOf, rewriteAggregate, type Reduction } from './aggregate-functions.ts';
import type { Binder } from './binder.ts';
import { sameName } from './relation.ts';
import { castTo, checkOrderable, mismatch, integerConstant } from './typing.ts';

const RANKINGS = ['row_number', 'rank', 'dense_rank', 'percent_rank', 'cume_dist', 'ntile'];

/** The functions that work only over a window. */
export const WINDOW_FUNCTIONS = [...RANKINGS, 'lag', 'lead', 'nth_value'];

type Keys = Pick<LogicalOf<'window'>, 'partitionBy' | 'orderBy'>;

function definitionOf(binder: Binder, { over, place }: Call): WindowDefinition {
  if (typeof over === 'object') return over;
  const windows = binder.options.windows ?? [];
  const found = windows.find(({ name }) => sameName(name, over!));
  if (found) return found.definition;
  const names = windows.map(({ name }) => name);
  throw errorAt(place, `There is no window "${over}". ${suggest(over!, names)}`);
}

function frameOf({ frame }: WindowDefinition, orderBy: SortKey<Attribute>[], { place }: Call): WindowFrame {
  if (!frame) return { unit: 'range', start: -Infinity, end: orderBy.length > 0 ? 0 : Infinity };
  const { unit, start, end } = frame;
  if (start > end || start === Infinity || end === -Infinity)
    throw errorAt(place, 'This window frame starts after it ends.');
  const offsets = [start, end].filter((offset) => Number.isFinite(offset) && offset !== 0);
  const kind = unit === 'rows' ? 'long' : orderBy.length === 1 && orderBy[0].expression.type.kind;
  if (offsets.length > 0 && kind !== 'long' && kind !== 'double' && kind !== 'date') {
    throw errorAt(place, 'A RANGE frame with a distance needs one ORDER BY column, of numbers or dates.');
  }
  if (kind !== 'double' && !offsets.every(Number.isInteger))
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
  if (args.length !== (name === 'ntile' ? 1 : 0)) throw mismatch(name, args, place);
  const type = name === 'percent_rank' || name === 'cume_dist' ? DOUBLE : LONG;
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
  if (WINDOW_FUNCTIONS.includes(name)) {
    if (keys.orderBy.length === 0)
      throw errorAt(place, `${name} needs a window with an order. Add ORDER BY, or orderBy(...).`);
    if (call.filter) throw errorAt(place, `${name} takes no FILTER.`);
    const args = await binder.bindAll(call.args);
    const bound = RANKINGS.includes(name) ? rankingCall(binder, call, args) : otherRowCall(binder, call, args, frame);
    return addCall(binder, keys, bound);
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
