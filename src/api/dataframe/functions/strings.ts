import { withMaxArguments } from '../../guard/arity.ts';
import { callOf, type Column, type ColumnOrName, type Columns } from '../column/column.ts';
import { argumentOf, expressionOf, operandOf, patternOf } from '../column/expressions.ts';
import { ofColumn, ofColumnAnd, ofColumns, ofTwo } from './signatures.ts';

/** A regular expression: a RegExp, or text in Java's syntax. */
type Pattern = string | RegExp;

function ofPattern<Rest extends unknown[]>(
  name: string,
  count: Required<Rest>['length'],
): (column: ColumnOrName, pattern: Pattern, ...rest: Rest) => Column {
  return withMaxArguments(2 + count, (column, pattern, ...rest) =>
    callOf(name, [expressionOf(column), patternOf(pattern), ...rest.map(operandOf)]),
  );
}

function ofTextAndColumns(name: string): (text: string, ...columns: Columns) => Column {
  return (text, ...columns) => callOf(name, [operandOf(text), ...columns.flat().map(argumentOf)]);
}

/** The text in capitals. */
export const upper = ofColumn('upper');
/** The text in small letters. */
export const lower = ofColumn('lower');
/** Gives each word a capital. */
export const initcap = ofColumn('initcap');
/** The length of the text, in characters. */
export const length = ofColumn('length');
/** Removes spaces from both ends. */
export const trim = ofColumn('trim');
/** The text without the spaces at its start. */
export const ltrim = ofColumn('ltrim');
/** The text without the spaces at its end. */
export const rtrim = ofColumn('rtrim');
/** The code point of the first character. */
export const ascii = ofColumn('ascii');
/** Reverses a text or an array. */
export const reverse = ofColumn('reverse');
/** Joins texts or arrays. It is null if any of them is. */
export const concat = ofColumns('concat');
/** Joins texts with a separator, leaving out nulls. */
export const concat_ws = ofTextAndColumns('concat_ws');
/** Fills in `%s`, `%d` and `%f`, as in `'%s: %.2f'`. */
export const format_string = ofTextAndColumns('format_string');
/** Formats a number with this many decimals, and commas between thousands. */
export const format_number = ofColumnAnd<[decimals: number]>('format_number', 1);
/** A part of the text. `start` counts from 1, or from -1 at the end. */
export const substring = ofColumnAnd<[start: number | Column, length?: number | Column]>('substring', 2);
/** The text before the `count`th delimiter, or for a negative count, after it from the end. */
export const substring_index = ofColumnAnd<[delimiter: string, count: number]>('substring_index', 2);
/** One part of the text between separators, counting from 1, or from the end if negative. */
export const split_part = ofColumnAnd<[delimiter: string | Column, part: number | Column]>('split_part', 2);
/** The first characters of the text. */
export const left = ofColumnAnd<[length: number | Column]>('left', 1);
/** The last characters of the text. */
export const right = ofColumnAnd<[length: number | Column]>('right', 1);
/** The text padded at its start, or cut, to this length. */
export const lpad = ofColumnAnd<[length: number, filler?: string]>('lpad', 2);
/** The text padded at its end, or cut, to this length. */
export const rpad = ofColumnAnd<[length: number, filler?: string]>('rpad', 2);
/** The text, that many times. */
export const repeat = ofColumnAnd<[times: number | Column]>('repeat', 1);
/** Replaces plain text, not a pattern. */
export const replace = ofColumnAnd<[old: string | Column, replacement?: string | Column]>('replace', 2);
/** Replaces each character of `from` by the one at its place in `to`. */
export const translate = ofColumnAnd<[from: string, to: string]>('translate', 2);
/** The position of a part, counting from 1, or 0 if it is not there. */
export const instr = ofColumnAnd<[part: string | Column]>('instr', 1);
/** Like `instr`, with the part first. */
export const locate = (part: string, column: ColumnOrName, from = 1): Column =>
  callOf('locate', [operandOf(part), expressionOf(column), operandOf(from)]);
/** The edit distance. */
export const levenshtein = ofTwo('levenshtein');
/** Splits at a regular expression, so a bar must be escaped: `F.split('genres', /\|/)`. */
export const split = ofPattern<[limit?: number]>('split', 1);
/** A group of the first match, by default group 1, or empty text. */
export const regexp_extract = ofPattern<[group?: number]>('regexp_extract', 1);
/** An array with a group of every match. */
export const regexp_extract_all = ofPattern<[group?: number]>('regexp_extract_all', 1);
/** Replaces every match. `$1` stands for a group. */
export const regexp_replace = ofPattern<[replacement: string | Column]>('regexp_replace', 1);
/** How many times the pattern matches. */
export const regexp_count = ofPattern<[]>('regexp_count', 0);
