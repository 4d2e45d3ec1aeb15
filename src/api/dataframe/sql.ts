import { checkArgument, is } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { explainAsTable } from '../../engine/sql/operators/actions.ts';
import { describeColumns, showColumns } from '../../engine/sql/operators/describe-columns.ts';
import { emptyTable } from '../../engine/sql/physical/local-table.ts';
import type { Statement } from '../../engine/sql/syntax/parse-statement.ts';
import { parseSql } from '../../engine/sql/syntax/parse.ts';
import { placeError } from '../../engine/sql/syntax/place.ts';
import type { Session } from '../session/session.ts';
import { SETTINGS, TIME_ZONE } from '../session/settings.ts';
import { entriesOf } from './arguments.ts';
import { queryPlan } from './build-plan.ts';
import { findView, defineView } from './catalog.ts';
import { literalOf } from './column/expressions.ts';
import { DataFrame } from './dataframe.ts';
import { describeFunction, listSettings, show } from './listing-statements.ts';
import { cache, clearCache, createTable, drop, insert, truncate, uncache } from './table-statements.ts';

/** Gives the statement's result, if it has one. */
export function runStatement(session: Session, statement: Statement): Plan<Table> | void {
  const { settings } = session;
  switch (statement.kind) {
    case 'query':
      return queryPlan(session, statement.query);
    case 'explain':
      return explainAsTable([queryPlan(session, statement.query)], null);
    case 'describe':
      return describeColumns([queryPlan(session, statement.query)], { column: statement.column });
    case 'show columns':
      return showColumns([queryPlan(session, statement.query)], null);
    case 'show':
      return show(session, statement);
    case 'describe function':
      return describeFunction(session, statement);
    case 'set time zone':
      settings.set(TIME_ZONE, statement.zone);
      return listSettings(session, [TIME_ZONE]);
    case 'set': {
      const { key, value } = statement;
      if (value !== undefined) settings.set(key ?? '', value);
      return listSettings(session, key === undefined ? [...SETTINGS.keys()] : [key]);
    }
    case 'reset':
      for (const key of statement.key === undefined ? SETTINGS.keys() : [statement.key]) settings.unset(key);
      return undefined;
    case 'create view': {
      const plan = queryPlan(session, statement.query);
      defineView(session, statement.name, plan, statement.replace, statement.place);
      return plan;
    }
    case 'drop view':
      if (!statement.ifExists) findView(session, statement.name, statement.place);
      return void session.views.delete(statement.name.toLowerCase());
    case 'create table':
      return createTable(session, statement);
    case 'insert':
      return insert(session, statement);
    case 'truncate':
      return truncate(session, statement);
    case 'drop table':
      return drop(session, statement);
    case 'cache':
      return cache(session, statement);
    case 'uncache':
      return uncache(session, statement);
    case 'clear cache':
      return clearCache(session);
  }
}

const MAY_START_JOB: Statement['kind'][] = ['create table', 'insert', 'truncate', 'drop table', 'cache', 'uncache'];

/** A DataFrame that can also be awaited, to learn there and then whether the statements before it succeeded. */
function awaitable(session: Session, plan: Plan<Table>): DataFrame {
  const then: PromiseLike<DataFrame>['then'] = (resolve, reject) =>
    session.statements
      .settled()
      .then(() => new DataFrame(session, plan))
      .then(resolve, reject);
  // oxlint-disable-next-line unicorn/no-thenable -- it is meant to be awaited
  return Object.defineProperty(new DataFrame(session, plan), 'then', { value: then });
}

/** Runs the statements, and returns the result of the last. The result of CREATE VIEW is the view. */
export function runSql(session: Session, text: string, parameters: Record<string, unknown>): DataFrame {
  checkArgument('A query', text, is.text);
  const values = new Map(
    entriesOf('The parameters of a query', parameters).map(([name, value]) => [name, literalOf(value)]),
  );
  const statements = parseSql(text, values);
  const results = statements.map((statement) => {
    try {
      return runStatement(session, statement);
    } catch (error) {
      throw placeError(error, statement.place);
    }
  });
  const plan = results.at(-1) ?? emptyTable([], []);
  return statements.some(({ kind }) => MAY_START_JOB.includes(kind))
    ? awaitable(session, plan)
    : new DataFrame(session, plan);
}
