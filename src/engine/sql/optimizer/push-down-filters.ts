import { isFloating } from '../../data/columns/data-types.ts';
import { conjunctsOf, isSafe, isVolatile, positionIn, rewrite, usesOnly } from '../bound.ts';
import type { Attribute, Bound } from '../bound.ts';
import { filter, mapChildren, outputOf, type Logical, type LogicalOf } from '../logical.ts';

// Moves each condition as near to the data as it can go. Only a safe condition moves past a join or another condition:
// one that may fail, or that runs the user's code, never sees a row that it would not have seen. Nothing moves past a
// step that depends on the positions of rows, so the order of the result, and any sample of it, stays the same.

function split(conditions: Bound[], canMove: (condition: Bound) => boolean): [moving: Bound[], staying: Bound[]] {
  const moves = conditions.map((condition) => isSafe(condition) && canMove(condition));
  return [conditions.filter((_, i) => moves[i]), conditions.filter((_, i) => !moves[i])];
}

async function pushIntoJoin(join: LogicalOf<'join'>, conditions: Bound[]): Promise<Logical> {
  const { type, left, right } = join;
  const own = join.conditions.flatMap(conjunctsOf);
  if (own.some(isVolatile) || type === 'full') return filter(await mapChildren(join, pushDownFilters), conditions);
  const onLeft = (condition: Bound): boolean => usesOnly(condition, outputOf(left));
  const onRight = (condition: Bound): boolean => usesOnly(condition, outputOf(right));
  if (type === 'inner') {
    const [toLeft, others] = split([...own, ...conditions], onLeft);
    const [toRight, rest] = split(others, onRight);
    return { ...join, left: await push(left, toLeft), right: await push(right, toRight), conditions: rest };
  }
  // A filter above may go to the side whose rows are all kept, and the join's own condition to the other side.
  const keepsRight = type === 'right';
  const [toKept, above] = split(conditions, keepsRight ? onRight : onLeft);
  const [toOther, rest] = split(own, keepsRight ? onLeft : onRight);
  const [toLeft, toRight] = keepsRight ? [toOther, toKept] : [toKept, toOther];
  return filter(
    { ...join, left: await push(left, toLeft), right: await push(right, toRight), conditions: rest },
    above,
  );
}

/** The inputs of a chain of unions, as those of one. */
function flatInputs(union: LogicalOf<'union'>): LogicalOf<'union'>['inputs'] {
  const [inputs, pending] = [union.inputs.slice(0, 0), union.inputs.toReversed()];
  for (let input = pending.pop(); input; input = pending.pop()) {
    const { node, columns } = input;
    const isWholeUnion =
      node.kind === 'union' &&
      node.columns.length === columns.length &&
      node.columns.every(({ id }, i) => id === columns[i].id);
    if (isWholeUnion) pending.push(...node.inputs.toReversed());
    else inputs.push(input);
  }
  return inputs;
}

async function pushIntoUnion(union: LogicalOf<'union'>, conditions: Bound[]): Promise<Logical> {
  const [moving, staying] = split(conditions, () => true);
  const inputs = flatInputs(union).map(async ({ node, columns }) => {
    const own = (part: Bound): Bound | undefined =>
      part.kind === 'attribute' ? columns[positionIn(union.columns, part)] : undefined;
    return {
      node: await push(
        node,
        moving.map((condition) => rewrite(condition, own)),
      ),
      columns,
    };
  });
  return filter({ ...union, inputs: await Promise.all(inputs) }, staying);
}

/** The input columns on which a filter can be moved below the node without changing the result. */
function passedThrough(node: Logical): Attribute[] | undefined {
  switch (node.kind) {
    case 'project':
      return node.computed.some(({ expression }) => isVolatile(expression)) ? undefined : node.kept;
    case 'explode':
      return isVolatile(node.list) ? undefined : outputOf(node.child);
    case 'aggregate': {
      const inputs = [...node.keys.map((key) => key.expression), ...node.calls.flatMap((call) => call.args)];
      // 0.0 and -0.0 are one group, but a filter on their text would drop only one of them, so doubles are excluded.
      const keys = node.keys.filter(
        ({ attribute, expression }) =>
          expression.kind === 'attribute' && expression.id === attribute.id && !isFloating(attribute.type),
      );
      return keys.length === 0 || inputs.some(isVolatile) ? undefined : keys.map((key) => key.attribute);
    }
    default:
      return undefined;
  }
}

async function push(node: Logical, conditions: Bound[]): Promise<Logical> {
  // Awaiting unwinds the stack, which a long chain of steps would otherwise overflow.
  await Promise.resolve();
  const chain = [conditions];
  let below = node;
  for (; below.kind === 'filter' && !below.conditions.some(isVolatile); below = below.child)
    chain.push(below.conditions.flatMap(conjunctsOf));
  if (below !== node) return push(below, chain.reverse().flat());
  if (node.kind === 'filter') {
    const own = node.conditions.flatMap(conjunctsOf);
    // Conditions before the first volatile one may still move, since they are evaluated first anyway.
    const end = own.findIndex(isVolatile);
    return filter(filter(await push(node.child, own.slice(0, end)), own.slice(end)), conditions);
  }
  if (node.kind === 'join') return pushIntoJoin(node, conditions);
  if (node.kind === 'union') return pushIntoUnion(node, conditions);
  const columns = passedThrough(node);
  const [moving, staying] = split(conditions, (condition) => columns !== undefined && usesOnly(condition, columns));
  return filter(await mapChildren(node, (child) => push(child, moving)), staying);
}

export function pushDownFilters(node: Logical): Promise<Logical> {
  return push(node, []);
}
