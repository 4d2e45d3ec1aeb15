// The statements that list names and settings.
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { LISTED_FUNCTIONS } from '../../engine/sql/analysis/function-table.ts';
import { unknownFunction } from '../../engine/sql/analysis/typing.ts';
import { GLOBAL_VIEWS } from '../../engine/sql/syntax/ast.ts';
import { matchesPattern } from '../../engine/sql/syntax/name-pattern.ts';
import type { StatementOf } from '../../engine/sql/syntax/parse-statement.ts';
import { showTables } from '../../io/tables/operators/catalog.ts';
import { planOf } from '../session/plan-handle.ts';
import type { Session } from '../session/session.ts';
import { createDataFrame } from './create.ts';

function tableOf(session: Session, schema: string, rows: unknown[]): Plan<Table> {
  return planOf(createDataFrame(session, rows, schema));
}

export function show(session: Session, { what, pattern }: StatementOf<'show'>): Plan<Table> {
  const namesIn = (map: ReadonlyMap<string, unknown>): string[] =>
    Array.from(map.entries(), ([name]) => name)
      .filter((name) => !name.startsWith(GLOBAL_VIEWS) && matchesPattern(name, pattern))
      .sort();
  switch (what) {
    case 'tables':
      return showTables([], { views: namesIn(session.views), pattern });
    case 'views': {
      const rows = namesIn(session.views).map((name) => ['', name, true]);
      return tableOf(session, 'namespace STRING, viewName STRING, isTemporary BOOLEAN', rows);
    }
    case 'databases':
      return tableOf(session, 'namespace STRING', matchesPattern('default', pattern) ? ['default'] : []);
    default: {
      const own = what === 'system functions' ? [] : namesIn(session.functions);
      const builtIn = what === 'user functions' ? [] : namesIn(LISTED_FUNCTIONS);
      return tableOf(session, 'function STRING', [...new Set([...own, ...builtIn])].sort());
    }
  }
}

export function describeFunction(session: Session, { name, place }: StatementOf<'describe function'>): Plan<Table> {
  const builtIn = session.functions.has(name) ? undefined : LISTED_FUNCTIONS.get(name);
  if (!builtIn && !session.functions.has(name)) throw unknownFunction(name, [...LISTED_FUNCTIONS.keys()], place);
  const parameters = builtIn?.parameters.map(({ name: own, isRest, isOptional }) =>
    isRest ? `${own}...` : isOptional ? `[${own}]` : own,
  );
  const usage = builtIn ? `${name}(${parameters!.join(', ')}) - ${builtIn.description}` : 'A registered function.';
  return tableOf(session, 'function_desc STRING', [`Function: ${name}`, `Usage: ${usage}`]);
}

export function listSettings(session: Session, keys: string[]): Plan<Table> {
  const rows = keys.map((key) => [key, session.settings.get(key)]);
  return tableOf(session, 'key STRING, value STRING', rows);
}
