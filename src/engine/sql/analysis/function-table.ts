/**
 * The one table of functions. `F`, its types in the editor, the reference and SQL's completion are made from it.
 *
 * To add a function, add one entry to the file of its family:
 *
 *   'lpad other_name': entry('column, length, filler?: string', 'What it gives, in one line.', definition),
 *
 * The key has its names. The parameters are in SQL's order, and `functions/entry.ts` lists their kinds, which say how `F`
 * reads an argument: with no kind, text is the name of a column. The definition depends on the part of the table:
 *
 *   SCALAR_FUNCTIONS     gives an overload for the arguments' types. List a new family in `functions/registry.ts`.
 *   SHORTHANDS           writes the call in terms of other functions.
 *   AGGREGATE_FUNCTIONS  writes it in terms of the primitive aggregates.
 *   WINDOW_FUNCTIONS     gives the call for the window kernel.
 *   GENERATORS           adds rows to the plan.
 *
 * Where PySpark's call differs from SQL's in name or order, `api/dataframe/functions/spellings.ts` has it. The export calls
 * Spark's function of the same name, unless `spark-export/translator/sql/functions.ts` rewrites it.
 */
import type { Entry } from '../functions/entry.ts';
import { SCALAR_FUNCTIONS } from '../functions/registry.ts';
import { AGGREGATE_FUNCTIONS } from './aggregate-functions.ts';
import { GENERATORS } from './generators.ts';
import { SHORTHANDS } from './shorthands.ts';
import { WINDOW_FUNCTIONS } from './windows.ts';

export const FUNCTIONS: ReadonlyMap<string, Entry<unknown>> = new Map<string, Entry<unknown>>([
  ...SCALAR_FUNCTIONS,
  ...SHORTHANDS,
  ...AGGREGATE_FUNCTIONS,
  ...WINDOW_FUNCTIONS,
  ...GENERATORS,
]);

/** Those that users call by name. */
export const LISTED_FUNCTIONS: ReadonlyMap<string, Entry<unknown>> = new Map(
  [...FUNCTIONS].filter(([name, { description }]) => description !== undefined && /^[a-z]/.test(name)),
);
