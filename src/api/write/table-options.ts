import type { Rule } from '../../engine/core/common/options.ts';
import type { SaveMode } from '../../io/tables/operators/save.ts';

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
