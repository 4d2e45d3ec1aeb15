import type { Table } from '../../engine/data/columns/types.ts';
import type { Rule } from '../../engine/core/common/options.ts';
import type { Plan } from '../../engine/core/plan/plan.ts';
import { saveTable, type SaveMode } from '../../io/tables/operators/save.ts';
import type { Session } from '../session/session.ts';

export interface SaveTableOptions {
  /** If the table exists: `'overwrite'` replaces it, `'append'` adds the rows and `'ignore'` leaves it. By default that is an error. */
  mode?: SaveMode | 'errorifexists';
}

export const SAVE_TABLE_RULES: Record<keyof SaveTableOptions, Rule> = {
  mode: {
    expected: '"error", "overwrite", "append" or "ignore"',
    accepts: (value) => typeof value === 'string' && /^(error|errorifexists|overwrite|append|ignore)$/i.test(value),
  },
};

export function saveAsTable(
  session: Session,
  table: Plan<Table>,
  name: string,
  { mode = 'error' }: SaveTableOptions,
): Promise<void> {
  return session.run(saveTable([table], { name, mode: mode.toLowerCase().replace('ifexists', '') as SaveMode }));
}
