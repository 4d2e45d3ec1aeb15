import { NOT_NULL } from '../../data/columns/annotations.ts';
import { KindlingError, withSite } from '../../core/common/errors.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { LONG } from '../../data/columns/data-types.ts';
import { constant } from '../bound.ts';
import { filter, numberRows } from '../logical.ts';
import { rangeTable } from '../physical/local-table.ts';
import { locate, siteInQuery } from '../sites.ts';
import type { Call, Expression, Query, QueryOf, Select } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { filtered } from './filters.ts';
import { bindGenerator, explode, isGenerator, unpack } from './generators.ts';
import { join } from './joins.ts';
import { aliased, sameName, type Relation } from './relation.ts';
import { keepsOuterRows, usesOuterColumns } from './outer-plans.ts';
import { analysePivot } from './pivot.ts';
import { analyseRecursion } from './recursion.ts';
import { addColumns } from './select-list.ts';
import { select } from './select.ts';
import { combine, combineCorrelated } from './set-operations.ts';
import { itemOf } from './stars.ts';
import { analyseSubquery } from './subqueries.ts';
import { apply, tuple } from './typing.ts';
import { analyseUnpivot } from './unpivot.ts';

/** What a SELECT without FROM reads. */
export function oneRow({ analysis }: Environment): Relation {
  return {
    ...analysis.scan('one row', rangeTable(analysis.job, { start: 0, end: 1, step: 1, partitions: 1 })),
    columns: [],
  };
}

/** In a correlated subquery, pairs each row with each row of the domain. */
function withDomain(relation: Relation, { isDirect, outer }: Environment): Relation {
  if (!isDirect || !outer!.domain) return relation;
  return {
    ...relation,
    node: { kind: 'join', type: 'inner', left: relation.node, right: outer!.domain, conditions: [] },
  };
}

async function analyseFrom(from: Query | undefined, environment: Environment): Promise<Relation> {
  if (from && environment.outer?.reachesIntoFrom) return analyseQuery(from, environment);
  const relation = from ? await analyseQuery(from, { ...environment, isDirect: false }) : oneRow(environment);
  return withDomain(relation, environment);
}

/** A `t.*` whose table is the outer query's stands for that table's columns. */
function expandOuterStar(item: Expression, { columns }: Relation, { outer }: Environment): Expression[] {
  if (!outer || item.kind !== 'star' || item.qualifier.length !== 1 || item.except) return [item];
  const [alias] = item.qualifier;
  const isOwn = columns.some(({ name, qualifier = name }) => sameName(qualifier, alias) || sameName(name, alias));
  const references = isOwn ? [] : outer.columnsOf(alias);
  return references.length > 0 ? references : [item];
}

async function analyseSelect(query: Select, environment: Environment): Promise<Relation> {
  const from = await analyseFrom(query.from, environment);
  const input = query.where ? await filtered(from, query.where, environment, false) : from;
  const items = query.items.flatMap((item) => expandOuterStar(item, input, environment));
  const { columns, node } = await select(input, { ...query, items, hasOrdinals: true }, environment);
  return { node, columns, hidden: [] };
}

async function analyseValues({ rows, place }: QueryOf<'values'>, environment: Environment): Promise<Relation> {
  if (rows.some((row) => row.length !== rows[0].length))
    throw errorAt(place, 'The rows of VALUES must all have as many columns.');
  const binder = new Binder(environment, oneRow(environment), { clause: 'VALUES' });
  const tuples = [];
  for (const row of rows) tuples.push(tuple(await binder.bindAll(row)));
  const [, row] = explode(binder, apply('array', tuples, place));
  const names = rows[0].map((_, i) => `col${i + 1}`);
  const columns = addColumns(binder, unpack(row, names));
  return { node: binder.node, columns, hidden: [] };
}

function checkTableFunction({ name, place }: Call): void {
  if (!isGenerator(name))
    throw errorAt(place, `The table function ${name} is not supported. There are range and explode.`);
}

async function analyseLateralView(
  { input, generator, name, columns }: Omit<QueryOf<'lateral'>, 'kind'>,
  environment: Environment,
): Promise<Relation> {
  const relation = await analyseQuery(input, environment);
  const binder = new Binder(environment, relation, { clause: 'LATERAL VIEW' });
  if (!isGenerator(generator.name))
    throw errorAt(
      generator.place,
      `LATERAL VIEW ${generator.name} is not supported. There are explode and posexplode.`,
    );
  const added = addColumns(binder, await bindGenerator(binder, generator, columns));
  return {
    ...relation,
    node: binder.node,
    columns: [...relation.columns, ...added.map((column) => ({ ...column, qualifier: name?.toLowerCase() }))],
  };
}

async function analyseJoin({ left, right, criteria }: QueryOf<'join'>, environment: Environment): Promise<Relation> {
  if (!criteria.isLateral)
    return join(await analyseQuery(left, environment), await analyseQuery(right, environment), criteria, environment);
  const { input, name, columns = [] } = right.kind === 'named' ? right : { input: right };
  // A generator needs only its own row, so it needs no join.
  if (input.kind === 'select' && input.isTableFunction && !criteria.on && criteria.type !== 'left')
    return analyseLateralView({ input: left, generator: input.items[0] as Call, name, columns }, environment);
  const binder = new Binder(environment, await analyseQuery(left, environment));
  const [subquery, { conditions }] = await analyseSubquery(binder, right);
  return join({ ...binder.input, node: binder.node }, subquery, criteria, environment, conditions);
}

/** In a correlated subquery the limit applies to each outer row, so it becomes a filter on `row_number()`. */
export function limit(
  input: Relation,
  { count, offset }: { count: number; offset: number },
  { analysis, outer, isDirect }: Environment,
): Relation {
  if (!isDirect || !outer?.domain) return { ...input, node: { kind: 'limit', child: input.node, count, offset } };
  const [child, orderBy] = input.node.kind === 'sort' ? [input.node.child, input.node.keys] : [input.node, []];
  const attribute = analysis.newAttribute('row_number()', LONG);
  const node = numberRows(child, attribute, outer.columns, orderBy);
  const last = Math.min(Number.MAX_SAFE_INTEGER, offset + count);
  return {
    ...input,
    node: filter(node, [
      apply('>', [attribute, constant(offset, LONG)]),
      apply('<=', [attribute, constant(last, LONG)]),
    ]),
  };
}

/** ORDER BY after a set operation or parentheses. */
async function analyseSort({ input, keys }: QueryOf<'sort'>, environment: Environment): Promise<Relation> {
  const relation = await analyseQuery(input, environment);
  return {
    ...(await select(relation, { items: relation.columns.map(itemOf), orderBy: keys }, environment)),
    hidden: [],
  };
}

/** The environment of the query that follows a definition of WITH. */
export function withDefinition(environment: Environment, query: QueryOf<'with'>): Environment {
  const inner = { ...environment, isDirect: false };
  const analyse = (): Promise<Relation> =>
    query.recursion ? analyseRecursion(query, inner) : analyseQuery(query.definition, inner);
  return { ...environment, definitions: new Map(environment.definitions).set(query.name.toLowerCase(), analyse) };
}

export async function analyseQuery(query: Query, environment: Environment): Promise<Relation> {
  environment.analysis.countStep();
  const relation = await analyseByKind(query, environment);
  locate(relation.node, siteInQuery(query));
  environment.analysis.observer?.query(query, relation);
  return relation;
}

/** A view, or a DataFrame that is a subquery. */
async function analysePlan(plan: Plan, environment: Environment): Promise<Relation> {
  const { analysis, outer, isDirect } = environment;
  if (!outer || !isDirect || !usesOuterColumns(plan)) return withDomain(await analysis.relationOf(plan), environment);
  if (keepsOuterRows(plan))
    return analysis.expand(plan, { outer, relationOf: (input) => analysePlan(input, environment) });
  const message = `${plan.operator} is not supported at or after a subquery's use of an outer column. Do it before that use.`;
  throw withSite(new KindlingError(message), plan.site);
}

/** These kinds of query may use outer columns, and keep the rows of different outer rows apart. */
async function analyseByKind(query: Query, environment: Environment): Promise<Relation> {
  switch (query.kind) {
    case 'select':
      if (query.isTableFunction) checkTableFunction(query.items[0] as Call);
      return analyseSelect(query, environment);
    case 'with':
      return analyseQuery(query.body, withDefinition(environment, query));
    case 'named':
      return aliased(await analyseQuery(query.input, environment), query.name, query.columns, query.place);
    case 'lateral':
      return analyseLateralView(query, environment);
    case 'set': {
      const sides = [await analyseQuery(query.left, environment), await analyseQuery(query.right, environment)];
      return (environment.isDirect && environment.outer!.domain ? combineCorrelated : combine)(
        sides,
        query,
        environment,
      );
    }
    case 'view':
      return analysePlan(environment.inputs[query.input!], environment);
    case 'sort':
      return analyseSort(query, environment);
    case 'limit':
      return limit(await analyseQuery(query.input, environment), query, environment);
    default:
      return withDomain(await analyseUncorrelated(query, { ...environment, isDirect: false }), environment);
  }
}

async function analyseUncorrelated(
  query: QueryOf<'cte' | 'values' | 'range' | 'join' | 'sample' | 'pivot' | 'unpivot'>,
  environment: Environment,
): Promise<Relation> {
  const { analysis, definitions } = environment;
  switch (query.kind) {
    case 'cte':
      return definitions.get(query.name.toLowerCase())!();
    case 'values':
      return analyseValues(query, environment);
    case 'range':
      return analysis.scan('range', rangeTable(analysis.job, query), [NOT_NULL]);
    case 'join':
      return analyseJoin(query, environment);
    case 'sample': {
      const input = await analyseQuery(query.input, environment);
      const { low, high, seed } = query.draw;
      const sampling = { low, high, seed: seed!, withReplacement: false };
      return { ...input, node: { kind: 'sample', child: input.node, by: [], sampling } };
    }
    case 'pivot':
      return analysePivot(await analyseQuery(query.input, environment), query, environment);
    case 'unpivot':
      return analyseUnpivot(await analyseQuery(query.input, environment), query, environment);
  }
}
