import { findAll } from '../../core/common/nested-values.ts';
import { sameType, typeName } from '../../data/columns/data-types.ts';
import type { Table } from '../../data/columns/types.ts';
import type { Attribute } from '../bound.ts';
import { commonType } from '../functions/casts.ts';
import type { LogicalOf, Recursion } from '../logical.ts';
import { operandsOf, refersTo, type Expression, type Query, type QueryOf } from '../syntax/ast.ts';
import { errorAt, type Place } from '../syntax/place.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { analyseQuery, withDefinition } from './query.ts';
import { aliased, visibleAttributes, type Relation } from './relation.ts';
import { aggregateCallsIn } from './select-list.ts';
import { castTo } from './typing.ts';

function hasWindow(expression: Expression): boolean {
  return (expression.kind === 'call' && expression.over !== undefined) || operandsOf(expression).some(hasWindow);
}

/** A step sees only the rows of the level before, so it may do nothing that depends on which others there are. */
function checkPlacement(name: string, step: Query): void {
  const isMisplaced = (part: object): part is Query => {
    const query = part as Query;
    if (query.kind === 'select') {
      const readsOtherRows = (item: Expression): boolean => aggregateCallsIn(item).length > 0 || hasWindow(item);
      return Boolean(query.groupBy ?? query.having ?? query.items.some(readsOtherRows)) && refersTo(name, query.from);
    }
    if (query.kind !== 'join') return false;
    const { type } = query.criteria;
    return (
      (['left', 'semi', 'anti', 'full'].includes(type) && refersTo(name, query.right)) ||
      (['right', 'full'].includes(type) && refersTo(name, query.left))
    );
  };
  const [misplaced] = findAll(step, isMisplaced);
  if (!misplaced) return;
  const where = misplaced.kind === 'join' ? 'on this side of an outer, semi or anti join' : 'in an aggregate or window';
  throw errorAt(misplaced.place, `"${name}" cannot use itself ${where}. Do that in the query that follows WITH.`);
}

/** The step's columns, cast to the types of the anchor's. */
function fitStep(step: Relation, anchor: Attribute[], environment: Environment, place?: Place): Recursion['step'] {
  if (step.columns.length !== anchor.length) {
    throw errorAt(
      place,
      `Both sides of union need as many columns, but the first has ${anchor.length} and the second has ${step.columns.length}.`,
    );
  }
  const binder = new Binder(environment, step);
  const columns = visibleAttributes(step).map((column, i) => {
    const { name, type } = anchor[i];
    const common = commonType([type, column.type]);
    if (common && sameType(common, type)) return binder.materialise(castTo(column, type, place), name);
    throw errorAt(
      place,
      `The recursive column "${name}" starts as ${typeName(type)}, but goes on as ${typeName(column.type)}. Cast both to one type.`,
    );
  });
  return { node: binder.node, columns };
}

/** A definition of WITH RECURSIVE that refers to itself, as a scan of a table that is computed when the query runs. */
export async function analyseRecursion(query: QueryOf<'with'>, scope: Environment): Promise<Relation> {
  const { name, definition, place } = query;
  const { analysis } = scope;
  let [union, environment] = [definition.input, scope];
  for (; union.kind === 'with'; union = union.body) environment = withDefinition(environment, union);
  const isLocallyRecursive = (inner: Query): boolean =>
    inner.kind === 'with' && (refersTo(name, inner.definition) || isLocallyRecursive(inner.body));
  if (union.kind === 'set' && union.operator === 'union' && !union.all)
    throw errorAt(union.place, 'UNION is not supported in a recursive query. Write UNION ALL.');
  if (
    union.kind !== 'set' ||
    union.operator !== 'union' ||
    refersTo(name, union.left) ||
    isLocallyRecursive(definition.input)
  ) {
    throw errorAt(
      place,
      `"${name}" uses itself, so it must be a query that does not, then UNION ALL, then one query that does.`,
    );
  }
  checkPlacement(name, union.right);

  const first = aliased(await analyseQuery(union.left, environment), name, definition.columns, place);
  const anchor = { node: first.node, columns: visibleAttributes(first) };
  const newScan = (more: (columns: Attribute[]) => Partial<LogicalOf<'scan'>>): Relation => {
    const relation = analysis.scan(name, { schema: anchor.columns, partitions: [] });
    return { ...relation, node: { ...(relation.node as LogicalOf<'scan'>), ...more(visibleAttributes(relation)) } };
  };
  const previous: Table = { schema: [], partitions: [] };
  // Until a level takes its place, the anchor supplies the rows, from which a function's type may be inferred.
  const readPrevious = (): Relation =>
    newScan((columns) => ({ table: previous, origin: { kind: 'union', inputs: [anchor], columns } }));
  const definitions = new Map(environment.definitions).set(name.toLowerCase(), readPrevious);
  const next = await analyseQuery(union.right, { ...environment, definitions });
  const step = fitStep(next, anchor.columns, environment, union.place);
  const { maxLevels, maxRows } = query.recursion!;
  return newScan(() => ({ recursion: { anchor, step, previous, maxLevels: maxLevels!, maxRows: maxRows!, place } }));
}
