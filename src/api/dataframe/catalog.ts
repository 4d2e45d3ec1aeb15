import { suggest } from '../../engine/core/common/errors.ts';
import { checkArgument, is } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import type { Reference } from '../../engine/sql/syntax/ast.ts';
import { errorAt, type Place } from '../../engine/sql/syntax/place.ts';
import { openTable } from '../../io/tables/operators/open.ts';
import type { Session } from '../session/session.ts';

/** A temporary view or else, as in Spark, a saved table, which is not looked up until an action needs it. */
export function findTable(session: Session, { name, isSaved, place }: Reference): Plan<Table> {
  const key = name.toLowerCase();
  const known = (isSaved ? undefined : session.views.get(key)) ?? session.cachedTables.get(key);
  return (known as Plan<Table> | undefined) ?? openTable([], { name, views: [...session.views.keys()], place });
}

export function findView(session: Session, name: string, place?: Place): Plan<Table> {
  const plan = session.views.get(name.toLowerCase());
  if (plan) return plan as Plan<Table>;
  const known = [...session.views.keys()];
  const advice = known.length > 0 ? suggest(name, known) : `Make one with df.createOrReplaceTempView('${name}').`;
  throw errorAt(place, `There is no view "${name}". ${advice}`, { condition: 'TABLE_OR_VIEW_NOT_FOUND' });
}

export function defineView(session: Session, name: string, plan: Plan<Table>, replace: boolean, place?: Place): void {
  checkArgument('The name of a view', name, is.text);
  if (!replace && session.views.has(name.toLowerCase())) {
    throw errorAt(
      place,
      `There is already a view "${name}". Use createOrReplaceTempView, or CREATE OR REPLACE TEMP VIEW.`,
      { condition: 'TEMP_TABLE_OR_VIEW_ALREADY_EXISTS' },
    );
  }
  session.views.set(name.toLowerCase(), plan);
}

/** `spark.catalog`: the temporary views that this cell sees. */
export class Catalog {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /** The names of the views, in lower case. */
  listTables(): { name: string }[] {
    return Array.from(this.#session.views.entries(), ([name]) => ({ name }));
  }

  /** Whether there is a temporary view of this name. */
  tableExists(name: string): boolean {
    checkArgument('The name of a view', name, is.text);
    return this.#session.views.has(name.toLowerCase());
  }

  /** Drops a temporary view, and returns whether it existed. */
  dropTempView(name: string): boolean {
    return this.tableExists(name) && this.#session.views.delete(name.toLowerCase());
  }
}
