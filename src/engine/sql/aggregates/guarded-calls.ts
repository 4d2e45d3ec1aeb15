// A pivot has a call for each value, whose arguments are null unless a column has that value. The rows are split by
// that column once, so that each call reads only its own.
import { groupBy } from '../../core/common/group-by.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { Value } from '../../data/columns/values.ts';
import { argsOf, isVolatile, semanticKey, type Bound } from '../bound.ts';
import { evaluate } from '../codegen/evaluate.ts';
import type { AggregateCall } from '../logical.ts';
import { lookupKey } from '../values/ordering.ts';
import { orderByGroup } from '../vectors/numbering.ts';
import type { Rows } from '../vectors/rows.ts';
import { newInts, type Workspace } from '../vectors/workspace.ts';

/** With fewer calls, testing every row for each costs less than splitting the rows. */
const MIN_CALLS_TO_SPLIT = 8;

/** For a call whose arguments are all `CASE WHEN selector = value THEN ... END`. */
function guardOf({ args }: AggregateCall): { selector: Bound; value: Value } | undefined {
  const [test] = args.length > 0 ? argsOf(args[0]) : [];
  if (test?.kind !== 'call' || (test.name !== '=' && test.name !== '<=>')) return undefined;
  const isGuarded = (arg: Bound): boolean =>
    arg.kind === 'call' &&
    arg.name === 'case' &&
    arg.args.length === 2 &&
    semanticKey(arg.args[0]) === semanticKey(test);
  const [selector, value] = test.args;
  if (value.kind !== 'constant' || (value.value === null && test.name === '=')) return undefined;
  return args.every(isGuarded) && !args.some(isVolatile) ? { selector, value: value.value } : undefined;
}

/** The positions of the rows that have each of the values. */
function splitRows(space: Workspace, rows: Rows, selector: Bound, values: Value[]): Int32Array[] {
  const parts = new Map(values.map((value, part) => [lookupKey(value), part]));
  const valueAt = valueReader(space.heap, evaluate(space, rows, selector), selector.type);
  const [ids, offsets] = [newInts(space, rows.count), newInts(space, values.length + 1)];
  for (let row = 0; row < ids.length; row++) ids[row] = parts.get(lookupKey(valueAt(row))) ?? -1;
  const order = orderByGroup(space, { ids, count: values.length }, offsets);
  return values
    .map((value) => parts.get(lookupKey(value))!)
    .map((part) => order.subarray(offsets[part], offsets[part + 1]));
}

/** For each call that needs only some of the rows: their positions, and its arguments there. */
export function guardedInputs(
  space: Workspace,
  rows: Rows,
  calls: AggregateCall[],
): Map<AggregateCall, { positions: Int32Array; args: Bound[] }> {
  const guarded = calls.flatMap((call) => {
    const guard = guardOf(call);
    return guard ? { call, ...guard } : [];
  });
  const inputs = new Map<AggregateCall, { positions: Int32Array; args: Bound[] }>();
  for (const alike of groupBy(guarded, ({ selector }) => semanticKey(selector)).values()) {
    if (alike.length < MIN_CALLS_TO_SPLIT) continue;
    const parts = splitRows(
      space,
      rows,
      alike[0].selector,
      alike.map(({ value }) => value),
    );
    alike.forEach(({ call }, i) =>
      inputs.set(call, { positions: parts[i], args: call.args.map((arg) => argsOf(arg)[1]) }),
    );
  }
  return inputs;
}
