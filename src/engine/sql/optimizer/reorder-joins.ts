import { isSafe, usesOnly, type Bound } from '../bound.ts';
import { mapChildren, outputOf, type Logical, type LogicalOf } from '../logical.ts';

// In `FROM movies, users, ratings WHERE ...` nothing links the first two tables, and joining them first would pair all
// their rows. Tables listed with commas are joined in an order in which each has a condition on those before it.

function isCommaJoin(node: Logical): node is LogicalOf<'join'> {
  return node.kind === 'join' && node.isCommaJoin === true;
}

/** The chain of comma joins that ends in `last`, the innermost first. */
function commaJoins(last: Logical): LogicalOf<'join'>[] {
  return isCommaJoin(last) ? [...commaJoins(last.left), last] : [];
}

function conditionsOn(conditions: Bound[], tables: Logical[]): Bound[] {
  const columns = tables.flatMap(outputOf);
  return conditions.filter((condition) => isSafe(condition) && usesOnly(condition, columns));
}

/** Runs after the filters have been pushed into the joins. */
export function reorderJoins(node: Logical): Logical {
  const joins = commaJoins(node);
  if (joins.every((join) => join === node || join.conditions.length > 0)) return mapChildren(node, reorderJoins);
  let joined = reorderJoins(joins[0].left);
  let tables = joins.map((join) => reorderJoins(join.right));
  let waiting = joins.flatMap((join) => join.conditions);
  while (tables.length > 0) {
    const left = joined;
    const right = tables.find((table) => conditionsOn(waiting, [left, table]).length > 0) ?? tables[0];
    // A condition that may fail stays on the last join, so that it sees no more rows than it did before.
    const conditions = tables.length === 1 ? waiting : conditionsOn(waiting, [left, right]);
    joined = { kind: 'join', type: 'inner', left, right, conditions };
    tables = tables.filter((table) => table !== right);
    waiting = waiting.filter((condition) => !conditions.includes(condition));
  }
  return joined;
}
