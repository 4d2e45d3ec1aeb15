import { BOOLEAN, LONG } from '../../data/columns/data-types.ts';
import { argsOf, constant, TRUE, type Attribute, type Bound } from '../bound.ts';
import type { Logical } from '../logical.ts';
import type { ExpressionOf, Query } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import type { Binder } from './binder.ts';
import { Correlation, matchingKeys, NewOuterColumn, type DirectJoin } from './correlation.ts';
import { analyseQuery } from './query.ts';
import { visibleAttributes, type Relation } from './relation.ts';
import { apply, coerceJoinKeys } from './typing.ts';

export async function analyseSubquery(binder: Binder, query: Query): Promise<[Relation, Correlation]> {
  const outer = new Correlation(binder);
  for (;;) {
    try {
      return [await analyseQuery(query, { ...binder.environment, outer, isDirect: true }), outer];
    } catch (error) {
      if (!(error instanceof NewOuterColumn && error.correlation === outer)) throw error;
    }
  }
}

/** Adds a column that says whether a row has a match in `right`. */
function markMatches(binder: Binder, right: Logical, conditions: Bound[]): Attribute {
  const mark = binder.environment.analysis.newAttribute('exists', BOOLEAN);
  binder.node = { kind: 'join', type: 'mark', left: binder.node, right, conditions, mark };
  return mark;
}

/** `mightMatch` for any join. Only a row with a null is compared with the rows of the other side. */
function mightMatchByNulls(binder: Binder, { node, conditions }: DirectJoin, pairs: Bound[][]): Bound {
  const tests = [...conditions, ...pairs.map((pair) => apply('coalesce', [apply('=', pair), TRUE]))];
  const hasNull = (side: number): Bound =>
    pairs.map((pair) => apply('isnull', [pair[side]])).reduce((a, b) => apply('or', [a, b]));
  return apply(
    'or',
    [0, 1].map((side) => markMatches(binder, node, [...tests, hasNull(side)])),
  );
}

/** Whether a row of the subquery could equal the operands, with nulls as unknowns. `IN` is then null, not false. */
function mightMatch(binder: Binder, node: Logical, correlation: Correlation, pairs: Bound[][]): Bound {
  // For one column it is enough to know whether the subquery has any row, and any null.
  const { analysis } = binder.environment;
  const [[operand, value]] = pairs;
  const [rows, values] = ['rows', 'values'].map((name) => analysis.newAttribute(name, LONG));
  const [keys] = matchingKeys(analysis, correlation.columns);
  const calls = [rows, values].map((attribute) => ({
    attribute,
    primitive: 'count' as const,
    args: attribute === rows ? [] : [value],
    distinct: false,
  }));
  const conditions = correlation.conditions.map((condition, i) =>
    apply('<=>', [argsOf(condition)[0], keys[i].attribute]),
  );
  binder.node = {
    kind: 'join',
    type: 'left',
    left: binder.node,
    right: { kind: 'aggregate', child: node, keys, calls },
    conditions,
  };
  return apply('and', [
    apply('>', [rows, constant(0, LONG)]),
    apply('or', [apply('isnull', [operand]), apply('>', [rows, values])]),
  ]);
}

/** Joins a subquery to the binder's plan, and gives its value. With `isPredicate`, false may stand for null. */
export async function bindSubquery(
  binder: Binder,
  subquery: ExpressionOf<'subquery'>,
  isPredicate: boolean,
): Promise<Bound> {
  const { form, query, place } = subquery;
  const operands = await binder.bindAll(subquery.operands);
  const [relation, correlation] = await analyseSubquery(binder, query);
  const columns = visibleAttributes(relation);
  const direct = form === 'scalar' ? undefined : correlation.asJoin(relation.node, form === 'exists' ? [] : columns);
  const joined = direct ?? { node: relation.node, conditions: correlation.conditions, values: columns };
  const { node, conditions, values } = joined;
  if (form === 'exists')
    return markMatches(
      binder,
      correlation.domain ? node : { kind: 'limit', child: node, count: 1, offset: 0 },
      conditions,
    );

  const wanted = Math.max(1, operands.length);
  if (columns.length !== wanted)
    throw errorAt(
      place,
      `This subquery must select ${wanted === 1 ? 'one column' : `${wanted} columns`}, but it selects ${columns.length}.`,
    );
  if (form === 'scalar') {
    // Two rows are enough to find that there is more than one.
    const right: Logical = correlation.domain ? node : { kind: 'limit', child: node, count: 2, offset: 0 };
    binder.node = { kind: 'join', type: 'single', left: binder.node, right, conditions };
    return columns[0];
  }
  const pairs = operands.map((operand, i) =>
    coerceJoinKeys(binder.materialise(operand), values[i], binder.environment),
  );
  const equalities = pairs.map((pair) => apply('=', pair, place));
  // A selected value that may fail is computed only for the rows that pass the subquery's own conditions.
  const isFound = markMatches(binder, node, direct ? [...conditions, ...equalities] : [...equalities, ...conditions]);
  if (isPredicate) return isFound;
  return apply('case', [
    isFound,
    TRUE,
    direct || pairs.length > 1
      ? mightMatchByNulls(binder, joined, pairs)
      : mightMatch(binder, node, correlation, pairs),
    constant(null, BOOLEAN),
    constant(false, BOOLEAN),
  ]);
}
