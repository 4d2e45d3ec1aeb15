import { INT, isFloating, isNumeric, STRING, DOUBLE } from '../../data/columns/data-types.ts';
import type { Long } from '../../data/columns/values.ts';
import { formatDecimal, formatDouble, parseDecimalFormat, type DecimalFormat } from '../values/decimal-format.ts';
import { ValueError } from '../values/longs.ts';
import { numberReader, parseNumberTemplate, writeNumber, type NumberTemplate } from '../values/number-template.ts';
import { fixed, MAY_FAIL, memoizeLast, type Definition, type Definitions } from './definition.ts';
import { entry, unlisted } from './entry.ts';
import { implicitDecimal } from './rounding.ts';

/** As many as Java writes for a double. */
const MAX_PLACES = 340;
const WITH_COMMAS = parseDecimalFormat('#,##0');

const formatNumber: Definition = (types, args) => {
  if (types.length !== 2 || types[0].kind === 'string') return undefined;
  const type = isNumeric(types[0]) ? types[0] : DOUBLE;
  const write = (value: Long, format: DecimalFormat): string =>
    isFloating(type)
      ? formatDouble(value as number, format)
      : formatDecimal(value, 'scale' in type ? type.scale : 0, format);
  if (types[1].kind === 'string') {
    const formatOf = memoizeLast(parseDecimalFormat);
    const run = (value: Long, pattern: string): string => write(value, formatOf(pattern));
    return fixed([type, STRING], STRING, run, MAY_FAIL)(types, args);
  }
  const run = (value: Long, count: number): string | null => {
    const places = Math.min(count, MAX_PLACES);
    return places < 0 ? null : write(value, { ...WITH_COMMAS, minPlaces: places, maxPlaces: places });
  };
  return fixed([type, INT], STRING, run)(types, args);
};

/** For a function whose second argument is a constant template. */
function withTemplate(define: (template: NumberTemplate, format: string) => Definition): Definition {
  return (types, args) => {
    const format = args.length === 2 && args[1].kind === 'constant' && args[1].value;
    if (format !== null && typeof format !== 'string') return undefined;
    return define(parseNumberTemplate(format ?? '9'), format ?? '')(types, args);
  };
}

function toNumber(orNull: boolean): Definition {
  return withTemplate((template, format) => {
    const read = numberReader(template);
    const run = (text: string): Long | null => {
      const value = read(text);
      if (value !== undefined || orNull) return value ?? null;
      throw new ValueError(
        `'${text.slice(0, 100)}' is no number of the format '${format}'. Correct it, or use try_to_number to get null instead.`,
      );
    };
    return fixed([STRING, STRING], template.type, run, orNull ? {} : MAY_FAIL);
  });
}

const numberText = withTemplate((template) => (types, args) => {
  const type = implicitDecimal(types[0]);
  return fixed([type, STRING], STRING, (value: Long) => writeNumber(value, type.scale, template))(types, args);
});

export const NUMBER_FORMAT_FUNCTIONS: Definitions = {
  format_number: entry(
    'column, decimals: value',
    "A number with this many decimals and commas between thousands, or in a pattern such as `'0.0%'`.",
    formatNumber,
  ),
  to_number: entry(
    'column, format: string',
    "The decimal that text stands for, in a format such as `'$9,999.99'`.",
    toNumber(false),
  ),
  try_to_number: entry(
    'column, format: string',
    'Like `to_number`, with null for text that does not fit.',
    toNumber(true),
  ),
  $number_text: unlisted(numberText),
};
