import { isVolatile } from '../bound.ts';
import { mapChildren, type Logical, type LogicalOf } from '../logical.ts';

// Moves a limit below the steps that only compute columns. If it then meets a sort, each partition need only find its
// own first rows, and there is no shuffle.

function pushLimit(limit: LogicalOf<'limit'>, child: Logical): Logical {
  if (child.kind === 'project' && !child.computed.some(({ expression }) => isVolatile(expression))) {
    return { ...child, child: pushLimit(limit, child.child) };
  }
  const top = limit.count + limit.offset;
  if (child.kind !== 'sort' || child.withinPartitions || top === Infinity) return { ...limit, child };
  const sort = { ...child, top: Math.min(top, child.top ?? Infinity) };
  return limit.offset === 0 ? sort : { ...limit, child: sort };
}

export function useTopK(node: Logical): Logical {
  const rewritten = mapChildren(node, useTopK);
  return rewritten.kind === 'limit' ? pushLimit(rewritten, rewritten.child) : rewritten;
}
