import type { Bound } from '../bound.ts';
import type { Logical, LogicalJoinType } from '../logical.ts';
import type { Expression, JoinCriteria } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { applyCondition, conjunctsIn, hasSubquery } from './filters.ts';
import { columnNamed, findColumn, newColumn, sameName, type Relation, type ScopeColumn } from './relation.ts';
import { apply, coerceJoinKeys } from './typing.ts';

function asSide(relation: Relation, { analysis }: Environment): Relation {
  const table = analysis.newId();
  const columns = relation.columns.map((column) => ({ ...column, table: column.table ?? table }));
  return { ...relation, columns, hidden: relation.hidden.filter((column) => column.isMergedKey) };
}

function outputsLeftOnly(type: LogicalJoinType): boolean {
  return type === 'semi' || type === 'anti';
}

/** A join with USING or NATURAL. Each key appears once in the output, before the other columns. */
function joinUsing(
  left: Relation,
  right: Relation,
  type: LogicalJoinType,
  { using, place }: JoinCriteria,
  environment: Environment,
): Relation {
  const isShared = ({ name }: ScopeColumn): boolean => right.columns.some((column) => sameName(column.name, name));
  const names = using === 'natural' ? left.columns.filter(isShared).map(({ name }) => name) : using!;
  const pairs = names.map((name) => [left, right].map((side) => columnNamed(side.columns, name, place)));
  const keyPairs = pairs.map(([a, b]) =>
    coerceJoinKeys({ ...a.attribute, name: a.name }, { ...b.attribute, name: b.name }, environment),
  );
  const conditions = keyPairs.map((pair) => apply('=', pair, place));
  const binder = new Binder(environment, {
    ...left,
    node: { kind: 'join', type, left: left.node, right: right.node, conditions },
  });
  const keys = pairs.map(([a, b], i) => {
    if (type === 'full') return newColumn(binder.materialise(apply('coalesce', keyPairs[i], place), a.name), a.name);
    return type === 'right' ? b : a;
  });
  const sides = outputsLeftOnly(type) ? [left] : [left, right];
  const all = sides.flatMap((side) => side.columns);
  const isKey = (column: ScopeColumn): boolean => pairs.some((pair) => pair.includes(column));
  const merged = all
    .filter((column) => isKey(column) && !keys.includes(column))
    .map((column) => ({ ...column, isMergedKey: true }));
  return {
    node: binder.node,
    columns: [...keys, ...all.filter((column) => !isKey(column))],
    hidden: [...merged, ...sides.flatMap((side) => side.hidden)],
  };
}

/** In a join of a DataFrame with itself, Spark takes `df.a == df.a` to compare one side's column with the other's. */
function asSelfEquality(
  condition: Expression,
  left: Relation,
  right: Relation,
  { followsSpark }: Environment,
): Bound | undefined {
  if (!followsSpark || condition.kind !== 'call' || !['=', '<=>'].includes(condition.name)) return undefined;
  const [a, b] = condition.args;
  if (a.kind !== 'column' || b.kind !== 'column' || a.origin === undefined) return undefined;
  if (a.origin !== b.origin || !sameName(a.path.join('.'), b.path.join('.'))) return undefined;
  const found = [left, right].map((side) => findColumn(side, a, false));
  const keys = found.flatMap((one) => (one?.fields.length === 0 ? one.column.attribute : []));
  return keys.length === 2 ? apply(condition.name, keys, condition.place) : undefined;
}

/** `correlation` has the conditions that pair the rows of a lateral subquery with their outer rows. */
export async function join(
  leftInput: Relation,
  rightInput: Relation,
  criteria: JoinCriteria,
  environment: Environment,
  correlation: Bound[] = [],
): Promise<Relation> {
  const [left, right] = [asSide(leftInput, environment), asSide(rightInput, environment)];
  const type = criteria.type === 'cross' ? 'inner' : criteria.type;
  if (criteria.using) return joinUsing(left, right, type, criteria, environment);

  const everyPair: Logical = {
    kind: 'join',
    type: 'inner',
    left: left.node,
    right: right.node,
    conditions: correlation,
  };
  const both: Relation = {
    node: everyPair,
    columns: [...left.columns, ...right.columns],
    hidden: [...left.hidden, ...right.hidden],
  };
  const binder = new Binder(environment, both, { clause: 'a join condition', isJoinCondition: true });
  const { on } = criteria;
  if (on && hasSubquery(on)) {
    if (type !== 'inner')
      throw errorAt(on.place, `A subquery in the condition of a ${type} join is not supported. Filter a side first.`);
    await applyCondition(binder, on);
    return { ...both, node: binder.node };
  }
  const conditions = [...correlation];
  for (const conjunct of on ? conjunctsIn(on) : [])
    conditions.push(asSelfEquality(conjunct, left, right, environment) ?? (await binder.bindCondition(conjunct)));
  return {
    ...(outputsLeftOnly(type) ? left : both),
    node: { ...everyPair, type, conditions, isCommaJoin: criteria.isCommaJoin },
  };
}
