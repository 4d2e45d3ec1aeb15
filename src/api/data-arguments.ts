// Checks for the calls that take a DataFrame.
import { checkArgument, type Rule } from '../engine/core/common/options.ts';
import { DataFrame } from './dataframe/dataframe.ts';

export const isDataFrame: Rule = { expected: 'a DataFrame', accepts: (value) => value instanceof DataFrame };

export function checkData(call: string, data: DataFrame): void {
  checkArgument(`The data given to ${call}`, data, isDataFrame);
}
