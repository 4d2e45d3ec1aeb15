import type { Table } from '../../engine/data/columns/types.ts';
import { checkArgument, is } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { errorAt, type Place } from '../../engine/sql/syntax/place.ts';
import type { Session } from '../session/session.ts';

export function defineView(session: Session, name: string, plan: Plan<Table>, replace: boolean, place?: Place): void {
  checkArgument('The name of a view', name, is.text);
  if (!replace && session.views.has(name.toLowerCase())) {
    throw errorAt(
      place,
      `There is already a view "${name}". Use createOrReplaceTempView, or CREATE OR REPLACE TEMP VIEW.`,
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
    return Array.from(this.#session.views.keys(), (name) => ({ name }));
  }

  /** Whether there is a temporary view of this name. */
  tableExists(name: string): boolean {
    checkArgument('The name of a view', name, is.text);
    return this.#session.views.has(name.toLowerCase());
  }

  /** Says whether there was such a view. */
  dropTempView(name: string): boolean {
    return this.tableExists(name) && this.#session.views.delete(name.toLowerCase());
  }
}
