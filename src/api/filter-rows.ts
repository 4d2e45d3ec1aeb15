import { checkArgument, is, type Rule } from '../engine/core/common/options.ts';
import { passingRows } from '../engine/sql/browse/array-browser.ts';
import { filterTable } from '../engine/sql/browse/dataframe-browser.ts';
import { parseFilter } from '../engine/sql/browse/filter-syntax.ts';
import { DataFrame, isDataFrame } from './dataframe/dataframe.ts';
import { isArrayOfRows, rowSourceOf } from './outputs/array-rows.ts';
import { planOf, sessionOf } from './session/plan-handle.ts';

const ROWS: Rule = { expected: 'an array of objects', accepts: isArrayOfRows };

export function filterRows(table: DataFrame | Record<string, unknown>[], text: string): typeof table {
  checkArgument('The table given to filterRows', table, is.either(isDataFrame, ROWS));
  checkArgument('The filter given to filterRows', text, is.text);
  if (table instanceof DataFrame) {
    const session = sessionOf(table);
    return new DataFrame(session, filterTable([planOf(table)], { filter: text, timeZone: session.settings.timeZone }));
  }
  const source = rowSourceOf(table);
  return source ? passingRows(source, parseFilter(text, source.columns)).map((row) => table[row]) : [];
}
