// The statements that change or cache saved tables. Each change is the action that the writer or `spark.storage` runs,
// so the sample dial, the export and staleness treat the two alike.
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { countRows, schemaOf } from '../../engine/sql/operators/actions.ts';
import { assignColumns, checkNewTable } from '../../engine/sql/operators/assignment.ts';
import { emptyTable } from '../../engine/sql/physical/local-table.ts';
import type { Reference } from '../../engine/sql/syntax/ast.ts';
import type { StatementOf } from '../../engine/sql/syntax/parse-statement.ts';
import { errorAt } from '../../engine/sql/syntax/place.ts';
import { checkName } from '../../io/tables/catalog/file-names.ts';
import { emptyCopy } from '../../io/tables/operators/catalog.ts';
import { dropTable } from '../../io/tables/operators/maintenance.ts';
import { saveTable } from '../../io/tables/operators/save.ts';
import type { Session } from '../session/session.ts';
import { buildPlan, queryPlan } from './build-plan.ts';
import { defineView, findTable } from './catalog.ts';

function isView(session: Session, { name, isSaved }: Reference): boolean {
  return !isSaved && session.views.has(name.toLowerCase());
}

function savedName({ name }: Reference): string {
  checkName('The name of a table', name);
  return name;
}

function columnsOf(session: Session, table: Reference): Plan<Table> {
  if (!isView(session, table)) return emptyCopy([], { name: savedName(table), place: table.place });
  throw errorAt(
    table.place,
    `"${table.name}" is a temporary view, and only a saved table can be changed. Save it with CREATE TABLE ... AS.`,
  );
}

function release(session: Session, name: string): void {
  const plan = session.cachedTables.get(name.toLowerCase());
  if (plan) session.unpersist(plan);
  session.cachedTables.delete(name.toLowerCase());
}

export function createTable(session: Session, { table, mode, contents, place }: StatementOf<'create table'>): void {
  const rows = Array.isArray(contents) ? emptyTable([], contents) : queryPlan(session, contents);
  const checked = buildPlan(session, checkNewTable, [rows], { place });
  session.runStatement(saveTable([checked], { name: savedName(table), mode }));
}

export function insert(session: Session, { table, overwrite, columns, query, place }: StatementOf<'insert'>): void {
  const inputs = [queryPlan(session, query), columnsOf(session, table)];
  const rows = buildPlan(session, assignColumns, inputs, { table: table.name, columns, place });
  session.runStatement(saveTable([rows], { name: table.name, mode: overwrite ? 'overwrite' : 'append' }));
}

export function truncate(session: Session, { table }: StatementOf<'truncate'>): void {
  session.runStatement(saveTable([columnsOf(session, table)], { name: table.name, mode: 'overwrite' }));
}

/** As in Spark, a temporary view of that name is dropped instead. */
export function drop(session: Session, { table, ifExists }: StatementOf<'drop table'>): void {
  if (isView(session, table)) return void session.views.delete(table.name.toLowerCase());
  release(session, table.name);
  session.runStatement(dropTable([], { name: savedName(table), ifExists }));
}

export function cache(session: Session, { table, isLazy, query }: StatementOf<'cache'>): void {
  if (query) defineView(session, table.name, queryPlan(session, query), false, table.place);
  const plan = findTable(session, table);
  session.cache(plan);
  if (!isView(session, table)) session.cachedTables.set(table.name.toLowerCase(), plan);
  // An export needs only the mark on the plan.
  if (!session.dryRun) session.runStatement(isLazy ? schemaOf([plan], null) : countRows([plan], null));
}

export function uncache(session: Session, { table, ifExists }: StatementOf<'uncache'>): void {
  if (isView(session, table)) return session.unpersist(findTable(session, table));
  release(session, table.name);
  if (!ifExists && !session.dryRun) session.runStatement(schemaOf([columnsOf(session, table)], null));
}

export function clearCache(session: Session): void {
  for (const [, plan] of session.views.entries()) if (plan.cached) session.unpersist(plan);
  for (const name of session.cachedTables.keys()) release(session, name);
}
