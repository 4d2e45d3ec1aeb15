import { checkArgument, is } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { explainAsTable } from '../../engine/sql/operators/actions.ts';
import { sql } from '../../engine/sql/operators/combining.ts';
import type { Statement } from '../../engine/sql/syntax/ast.ts';
import { parseSql } from '../../engine/sql/syntax/parse.ts';
import { placeError } from '../../engine/sql/syntax/place.ts';
import { planOf } from '../session/plan-handle.ts';
import type { Session } from '../session/session.ts';
import { TIME_ZONE } from '../session/settings.ts';
import { entriesOf } from './arguments.ts';
import { buildPlan } from './build-plan.ts';
import { findView, defineView } from './catalog.ts';
import { literalOf } from './column/expressions.ts';
import { createDataFrame } from './create.ts';
import { DataFrame } from './dataframe.ts';

function runStatement(session: Session, statement: Statement): Plan<Table> {
  if (statement.kind === 'set time zone') {
    try {
      session.settings.set(TIME_ZONE, statement.zone);
    } catch (error) {
      throw placeError(error, statement.place);
    }
    return planOf(createDataFrame(session, [{ key: TIME_ZONE, value: statement.zone }]));
  }
  if (statement.kind === 'drop view') {
    if (!statement.ifExists) findView(session, statement.name, statement.place);
    session.views.delete(statement.name.toLowerCase());
    return planOf(createDataFrame(session, []));
  }
  const plan = buildPlan(session, sql, [], { query: statement.query });
  if (statement.kind === 'create view') defineView(session, statement.name, plan, statement.replace, statement.place);
  return statement.kind === 'explain' ? explainAsTable([plan], null) : plan;
}

/** Runs the statements, and returns the result of the last. The result of CREATE VIEW is the view. */
export function runSql(session: Session, text: string, parameters: Record<string, unknown>): DataFrame {
  checkArgument('A query', text, is.text);
  const values = new Map(
    entriesOf('The parameters of a query', parameters).map(([name, value]) => [name, literalOf(value)]),
  );
  let plan: Plan<Table> | undefined;
  for (const statement of parseSql(text, values)) plan = runStatement(session, statement);
  return new DataFrame(session, plan!);
}
