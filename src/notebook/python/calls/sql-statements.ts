// SQL as `spark.sql` runs it in PySpark: a query is analysed at the call, and any other statement is carried out there.
import { queryPlan } from '../../../api/dataframe/build-plan.ts';
import { defineView } from '../../../api/dataframe/catalog.ts';
import type { Column } from '../../../api/dataframe/column/column.ts';
import { expressionOf } from '../../../api/dataframe/column/expressions.ts';
import { createDataFrame } from '../../../api/dataframe/create.ts';
import { DataFrame } from '../../../api/dataframe/dataframe.ts';
import { runStatement } from '../../../api/dataframe/sql.ts';
import { replaceAll } from '../../../engine/core/common/nested-values.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Table } from '../../../engine/data/columns/types.ts';
import { savedNames } from '../../../io/tables/operators/catalog.ts';
import { explainPlan } from '../../../engine/sql/operators/actions.ts';
import { emptyTable } from '../../../engine/sql/physical/local-table.ts';
import { GLOBAL_VIEWS, type QueryOf } from '../../../engine/sql/syntax/ast.ts';
import { matchesPattern } from '../../../engine/sql/syntax/name-pattern.ts';
import type { Statement, StatementOf } from '../../../engine/sql/syntax/parse-statement.ts';
import { parseSql } from '../../../engine/sql/syntax/parse.ts';
import { placeError } from '../../../engine/sql/syntax/place.ts';
import type { FrameBuilder, Own } from './frame-builder.ts';
import { getSetting, setSetting } from './spark-settings.ts';

export interface SqlRequest {
  text: string;
  parameters: [name: string, value: Column][];
  /** The DataFrames that were formatted into the text, by the names that stand for them there. */
  frames: [name: string, frame: DataFrame][];
  own: Own;
}

/** The names of the temporary views, or of the global ones, in order. */
export function viewNames(builder: FrameBuilder, own: Own, areGlobal = false): string[] {
  const names = builder.asSpark(() => Array.from(builder.session.views.entries(), ([name]) => name), own);
  return names
    .filter((name) => name.startsWith(GLOBAL_VIEWS) === areGlobal)
    .map((name) => name.replace(GLOBAL_VIEWS, ''))
    .sort();
}

function withFrames(statement: Statement, frames: ReadonlyMap<string, DataFrame>): Statement {
  const isFrame = (part: object): part is QueryOf<'view'> =>
    (part as QueryOf<'view'>).kind === 'view' && frames.has((part as QueryOf<'view'>).name);
  return replaceAll(statement, isFrame, (view) => ({ ...view, frame: frames.get(view.name) })) as Statement;
}

function runSet({ session }: FrameBuilder, { key, value }: StatementOf<'set'>): DataFrame {
  const { settings } = session;
  if (value !== undefined) setSetting(settings, key ?? '', value);
  const keys = key === undefined ? Array.from(settings.values.entries(), ([name]) => name).sort() : [key];
  const rows = keys.map((name) => [name, getSetting(settings, name) ?? '<undefined>']);
  return createDataFrame(session, rows, 'key STRING, value STRING');
}

async function showTables(builder: FrameBuilder, pattern: string | undefined, own: Own): Promise<DataFrame> {
  const saved = (await builder.lookUp(savedNames([], null))).toSorted().map((name) => ['default', name, false]);
  const rows = [...saved, ...viewNames(builder, own).map((name) => ['', name, true])];
  const listed = rows.filter(([, name]) => matchesPattern(name as string, pattern));
  return createDataFrame(builder.session, listed, 'namespace STRING, tableName STRING, isTemporary BOOLEAN');
}

async function carryOut(builder: FrameBuilder, statement: Statement, own: Own): Promise<DataFrame | void> {
  const { session } = builder;
  const analysed = async (make: () => Plan<Table> | void): Promise<Plan<Table> | void> => {
    const plan = builder.asSpark(make, own);
    await session.statements.settled();
    if (plan) await builder.check(plan);
    return plan;
  };
  if (statement.kind === 'set') return builder.asSpark(() => runSet(builder, statement), own);
  if (statement.kind === 'reset') {
    const { values } = own?.settings ?? session.settings;
    for (const key of statement.key === undefined ? [...values.keys()] : [statement.key]) values.delete(key);
    return undefined;
  }
  if (statement.kind === 'show' && statement.what === 'tables') return showTables(builder, statement.pattern, own);
  if (statement.kind === 'explain') {
    const plan = (await analysed(() => queryPlan(session, statement.query)))!;
    return createDataFrame(session, [(await builder.lookUp(explainPlan([plan], null))).text], 'plan STRING');
  }
  if (statement.kind === 'create view') {
    const plan = (await analysed(() => queryPlan(session, statement.query)))!;
    return builder.asSpark(() => defineView(session, statement.name, plan, statement.replace, statement.place), own);
  }
  const plan = await analysed(() => runStatement(session, statement));
  return plan ? new DataFrame(session, plan) : undefined;
}

/** Gives the last statement's result, and whether that statement was a query. */
export async function runSqlAtOnce(builder: FrameBuilder, request: SqlRequest): Promise<[DataFrame, boolean]> {
  const parameters = new Map(request.parameters.map(([name, value]) => [name, expressionOf(value)]));
  const statements = parseSql(request.text, parameters, { allowsUnused: true });
  let result: DataFrame | void = undefined;
  for (const statement of statements) {
    const bound = withFrames(statement, new Map(request.frames));
    result = await carryOut(builder, bound, request.own).catch((error: unknown) => {
      throw placeError(error, statement.place);
    });
  }
  return [result ?? new DataFrame(builder.session, emptyTable([], [])), statements.at(-1)!.kind === 'query'];
}
