// The formats of `to_number` and `to_char`, such as `S$9,990.00`.
import { KindlingError } from '../../core/common/errors.ts';
import { decimalOf, MAX_PRECISION } from '../../data/columns/data-types.ts';
import { decimalText, parseDecimal } from '../../data/columns/decimals.ts';
import type { DecimalType } from '../../data/columns/types.ts';
import type { Long } from '../../data/columns/values.ts';

export interface NumberTemplate {
  /** The marks `S`, `MI` and `$` in front of the digits, and `S` and `MI` after them. `PR` is `<` and `>` among them. */
  before: string[];
  after: string[];
  /** The runs of `0` and `9` between the commas. */
  groups: string[];
  hasPoint: boolean;
  type: DecimalType;
}

const TEMPLATE = /^((?:S|MI)*\$?)((?:[09]+(?:[,G][09]+)*)?)(?:([.D])([09]*))?((?:S|MI)*)(PR)?$/;

export function parseNumberTemplate(format: string): NumberTemplate {
  const [match, lead = '', whole = '', point, fraction = '', trail = '', brackets] =
    TEMPLATE.exec(format.toUpperCase()) ?? [];
  const [before, after] = [lead, trail].map((marks) => [...(marks.match(/S|MI|\$/g) ?? [])]);
  const groups = whole === '' ? [] : whole.split(/[,G]/);
  const precision = groups.join('').length + fraction.length;
  const repeatsMark = new Set([...before, ...after]).size < before.length + after.length;
  if (match === undefined || repeatsMark || precision === 0 || precision > MAX_PRECISION) {
    throw new KindlingError(
      `The number format '${format}' is not valid. It takes up to ${MAX_PRECISION} digits, each 0 or 9, with commas and a point, ` +
        "$ in front, and S, MI or a final PR for the sign, as in 'S$9,990.00'.",
    );
  }
  return {
    before: brackets ? ['<', ...before] : before,
    after: brackets ? [...after, '>'] : after,
    groups,
    hasPoint: point !== undefined,
    type: decimalOf(precision, fraction.length),
  };
}

const MARK_PATTERNS: Record<string, string> = { S: '[+-]?', MI: '-?', $: '\\$', '<': '<?', '>': '>?' };

/** Gives the function that reads text, which gives undefined for text that does not fit the template. */
export function numberReader(template: NumberTemplate): (text: string) => Long | undefined {
  const { before, after, groups, hasPoint, type } = template;
  const marks = (list: string[]): string => list.map((mark) => MARK_PATTERNS[mark]).join('');
  const [wholePattern, fractionPattern] = [groups.length > 0 ? '[\\d,\\s]*' : '', type.scale > 0 ? '[\\d\\s]*' : ''];
  const pattern = new RegExp(
    `^${marks(before)}(${wholePattern})${hasPoint ? `(?:\\.(${fractionPattern}))?` : ''}${marks(after)}$`,
  );
  return (text) => {
    const [match, ...parts] = pattern.exec(text) ?? [];
    if (match === undefined || text.startsWith('<') !== text.endsWith('>')) return undefined;
    const [whole, fraction = ''] = parts.map((part) => part?.replace(/\s/g, ''));
    const found = whole.split(',');
    // A group that starts with 0 must have all its digits.
    const fits = groups.every((group, i) => {
      const { length } = found[found.length - groups.length + i] ?? '';
      return group[0] === '0' ? length === group.length : length <= group.length;
    });
    if (!fits || found.length > Math.max(1, groups.length) || fraction.length > type.scale) return undefined;
    const isNegative = (text.match(/[-<]/g) ?? []).length % 2 === 1;
    return parseDecimal(`${isNegative ? '-' : ''}${found.join('')}.${fraction}`, type);
  };
}

/** A value with more digits than the template, on either side of the point, is written as a row of `#`. */
export function writeNumber(unscaled: Long, scale: number, template: NumberTemplate): string {
  const { before, after, groups, hasPoint, type } = template;
  const isNegative = unscaled < 0;
  const [digits, decimals = ''] = decimalText(isNegative ? -unscaled : unscaled, scale).split('.');
  const [whole, fraction] = [digits.replace(/^0/, ''), decimals.replace(/0+$/, '')];
  const width = type.precision - type.scale;
  const overflows = whole.length > width || fraction.length > type.scale;
  const padded = overflows ? '#'.repeat(width) : whole.padStart(width);
  let text = '';
  // Blanks go in front of a sign, which so stays beside the digits.
  const addBlank = (): void => void (text = text.replace(/[+<-]*$/, ' $&'));
  const addMark = (mark: string): void => {
    const sign = { S: isNegative ? '-' : '+', MI: isNegative && '-', '>': isNegative && '>' }[mark];
    if (sign || mark === '>') text = text.replace(/\.( *)$/, ' $1');
    if (sign) text = text.replace(/ *$/, `${sign}$&`);
    else text += { $: '$', MI: ' ', '<': isNegative ? '<' : '', '>': '  ' }[mark];
  };
  before.forEach(addMark);
  let position = 0;
  groups.forEach((group, i) => {
    if (i > 0 && /\d$/.test(text)) text += ',';
    else if (i > 0) addBlank();
    for (const digit of padded.slice(position, (position += group.length))) {
      if (digit !== ' ') text += digit;
      else if (group[0] === '0') text += '0';
      else addBlank();
    }
  });
  if (hasPoint)
    text = `${text.replace(/ $/, '0')}.${overflows ? '#'.repeat(type.scale) : fraction.padEnd(type.scale, '0')}`;
  after.forEach(addMark);
  text = text.replace(/\.( *)$/, ' $1');
  return ['', '+', '-'].includes(text) ? '0' : text;
}
