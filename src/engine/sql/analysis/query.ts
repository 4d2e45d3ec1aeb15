import { LONG } from '../../data/columns/data-types.ts';
import { constant } from '../bound.ts';
import { filter, numberRows, type Logical } from '../logical.ts';
import { rangeTable } from '../physical/local-table.ts';
import { locate, siteInQuery } from '../sites.ts';
import type { Call, Query, Select } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { filtered } from './filters.ts';
import { bindGenerator, explode, isGenerator, unpack } from './generators.ts';
import { join } from './joins.ts';
import { aliased, type Relation } from './relation.ts';
import { addColumns } from './select-list.ts';
import { select } from './select.ts';
import { combine } from './set-operations.ts';
import { itemOf } from './stars.ts';
import { tuple, apply } from './typing.ts';

type QueryOf<Kind extends Query['kind']> = Extract<Query, { kind: Kind }>;

/** What a SELECT without FROM reads. */
function oneRow({ analysis }: Environment): Relation {
  return {
    ...analysis.scan('one row', rangeTable(analysis.job, { start: 0, end: 1, step: 1, partitions: 1 })),
    columns: [],
  };
}

async function analyseSelect(query: Select, environment: Environment): Promise<Relation> {
  const from = query.from ? await analyseQuery(query.from, { ...environment, isDirect: false }) : oneRow(environment);
  const domain = environment.isDirect ? environment.outer!.domain : undefined;
  const node: Logical = domain
    ? { kind: 'join', type: 'inner', left: from.node, right: domain, conditions: [] }
    : from.node;
  const input = query.where ? await filtered({ ...from, node }, query.where, environment, false) : { ...from, node };
  const { columns, node: result } = await select(input, { ...query, hasOrdinals: true }, environment);
  return { node: result, columns, hidden: [] };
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
  { input, generator, name, columns }: QueryOf<'lateral'>,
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

/** In a correlated subquery the limit applies to each outer row, so it becomes a filter on `row_number()`. */
function limit(
  input: Relation,
  { count, offset }: QueryOf<'limit'>,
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

export async function analyseQuery(query: Query, environment: Environment): Promise<Relation> {
  const relation = await analyseByKind(query, environment);
  locate(relation.node, siteInQuery(query));
  environment.analysis.observer?.query(query, relation);
  return relation;
}

async function analyseByKind(query: Query, environment: Environment): Promise<Relation> {
  const { analysis, definitions } = environment;
  const inner = { ...environment, isDirect: false };
  analysis.countStep();
  switch (query.kind) {
    case 'select':
      if (query.isTableFunction) checkTableFunction(query.items[0] as Call);
      return analyseSelect(query, environment);
    case 'view':
      return analysis.relationOf(environment.inputs[query.input!]);
    case 'cte': {
      const definition = definitions.get(query.name.toLowerCase())!;
      return analyseQuery(definition.query, definition.environment);
    }
    case 'with': {
      const definition = { query: query.definition, environment: inner };
      return analyseQuery(query.body, {
        ...environment,
        definitions: new Map(definitions).set(query.name.toLowerCase(), definition),
      });
    }
    case 'values':
      return analyseValues(query, inner);
    case 'range':
      return analysis.scan('range', rangeTable(analysis.job, query));
    case 'named':
      return aliased(await analyseQuery(query.input, inner), query.name, query.columns, query.place);
    case 'join':
      return join(await analyseQuery(query.left, inner), await analyseQuery(query.right, inner), query.criteria, inner);
    case 'lateral':
      return analyseLateralView(query, inner);
    case 'set':
      return combine([await analyseQuery(query.left, inner), await analyseQuery(query.right, inner)], query, inner);
    case 'sort':
      return analyseSort(query, inner);
    case 'limit':
      return limit(await analyseQuery(query.input, environment), query, environment);
  }
}
