import type { Expression, Select } from './ast.ts';
import { checkSetCount, productOf, setsOf, type GroupingSets } from './grouping-sets.ts';
import { parseExpression } from './parse-expression.ts';
import type { TokenReader } from './tokens.ts';

/** A key, a list of keys in parentheses, or `()`. Adds them to `keys`, and gives their positions. */
function parseSet(reader: TokenReader, keys: Expression[]): number[] {
  if (reader.accept('( )')) return [];
  const isList = reader.sees('(') && !reader.seesQuery(1) && [',', ')'].includes(reader.keywordAfterParentheses());
  const parsed = isList ? reader.inParentheses(() => reader.list(parseExpression)) : [parseExpression(reader)];
  return parsed.map((key) => keys.push(key) - 1);
}

/** ROLLUP, CUBE or GROUPING SETS, if one comes next. */
function parseSets(reader: TokenReader, keys: Expression[]): GroupingSets | undefined {
  const { place } = reader;
  if (reader.accept('GROUPING SETS')) {
    const lists = reader.inParentheses(() => reader.list(() => parseSets(reader, keys) ?? [parseSet(reader, keys)]));
    checkSetCount(lists.flat().length, place);
    return lists.flat();
  }
  if (!reader.sees('ROLLUP (') && !reader.sees('CUBE (')) return undefined;
  const form = reader.next().text.toLowerCase() as 'rollup' | 'cube';
  const elements = reader.inParentheses(() => reader.list(() => parseSet(reader, keys)));
  return setsOf(form, elements, place);
}

/** What follows GROUP BY. */
export function parseGroupBy(reader: TokenReader): Pick<Select, 'groupBy' | 'groupingSets'> {
  if (reader.accept('ALL')) return { groupBy: 'all' };
  const { place } = reader;
  const keys: Expression[] = [];
  const parts = reader.list(() => parseSets(reader, keys) ?? keys.push(parseExpression(reader)) - 1);
  if (!parts.every((part) => typeof part === 'number')) {
    const lists = parts.map((part) => (typeof part === 'number' ? [[part]] : part));
    return { groupBy: keys, groupingSets: productOf(lists, place) };
  }
  const form = reader.accept('WITH ROLLUP') ? 'rollup' : reader.accept('WITH CUBE') ? 'cube' : undefined;
  const elements = parts.map((position) => [position]);
  if (form) return { groupBy: keys, groupingSets: setsOf(form, elements, place) };
  return { groupBy: keys, groupingSets: reader.sees('GROUPING SETS') ? parseSets(reader, keys) : undefined };
}
