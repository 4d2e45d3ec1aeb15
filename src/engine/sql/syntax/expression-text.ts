import { isTemporal, typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { toHex } from '../values/binary-text.ts';
import { valueText } from '../values/value-text.ts';
import type { Call, Expression, SortKey, WindowDefinition, WindowFrame } from './ast.ts';

/** Writes the parts of an expression. */
export type TextOf = (expression: Expression) => string;

const INFIX = new Set('+ - * / % div = <=> < <= > >= & | ^ << >> >>>'.split(' '));

function caseText(args: string[]): string {
  const parts = args.map((arg, i) =>
    i % 2 === 1 ? `THEN ${arg}` : `${i === args.length - 1 ? 'ELSE' : 'WHEN'} ${arg}`,
  );
  return `CASE ${parts.join(' ')} END`;
}

/** A function or an operator applied to arguments that are already text, as Spark prints it. */
export function callText(name: string, args: string[]): string {
  const [first, ...rest] = args;
  if (INFIX.has(name)) return `(${args.join(` ${name} `)})`;
  switch (name) {
    case 'and':
    case 'or':
      return args.reduce((left, right) => `(${left} ${name.toUpperCase()} ${right})`);
    case '$chain':
      return args.reduce((previous, segment) => segment.replace('$previous()', () => previous));
    case '!=':
      return `(NOT (${args.join(' = ')}))`;
    case 'not':
      return `(NOT ${first})`;
    case 'negative':
      return `(- ${first})`;
    case 'positive':
      return `(+ ${first})`;
    case '~':
      return `~${first}`;
    case 'isnull':
      return `(${first} IS NULL)`;
    case 'isnotnull':
      return `(${first} IS NOT NULL)`;
    case 'in':
      return `(${first} IN (${rest.join(', ')}))`;
    case 'like':
      return `${first} LIKE ${rest[0]}`;
    case '[]':
      return `${first}[${rest[0]}]`;
    case 'case':
      return caseText(args);
    default:
      return `${name}(${args.join(', ')})`;
  }
}

export function castText(operand: string, target: DataType, orNull: boolean): string {
  return `${orNull ? 'TRY_CAST' : 'CAST'}(${operand} AS ${typeName(target).toUpperCase()})`;
}

export function sortKeyText<E>(
  { expression, descending, nullsFirst }: SortKey<E>,
  textOf: (expression: E) => string,
): string {
  return `${textOf(expression)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
}

function boundaryText(offset: number, { interval }: WindowFrame): string {
  if (offset === 0) return 'CURRENT ROW';
  const size = Math.abs(offset);
  const distance = size === Infinity ? 'UNBOUNDED' : interval ? valueText(size, interval) : size;
  return `${distance} ${offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
}

/** The frame that Spark writes into a column's name, which is the function's own if none was given. */
function frameText({ name, args }: Call, { orderBy, frame }: WindowDefinition): string {
  if (name === 'lag' || name === 'lead') {
    const offset = Number(args[1] ? expressionText(args[1]) : 1) * (name === 'lag' ? -1 : 1);
    return `ROWS BETWEEN ${offset} FOLLOWING AND ${offset} FOLLOWING`;
  }
  const isOrdered = orderBy.length > 0;
  const countsRows = !isOrdered || /rank$|^row_number$|^ntile$/.test(name);
  const shown = frame ?? { unit: countsRows ? 'rows' : 'range', start: -Infinity, end: isOrdered ? 0 : Infinity };
  return `${shown.unit.toUpperCase()} BETWEEN ${boundaryText(shown.start, shown)} AND ${boundaryText(shown.end, shown)}`;
}

function orderText(keys: SortKey[], textOf: TextOf): string {
  return `ORDER BY ${keys.map((key) => sortKeyText(key, textOf)).join(', ')}`;
}

function windowText(call: Call, window: WindowDefinition, textOf: TextOf): string {
  const { partitionBy, orderBy } = window;
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map(textOf).join(', ')}`,
    orderBy.length > 0 && orderText(orderBy, textOf),
    frameText(call, window),
  ];
  return `(${clauses.filter(Boolean).join(' ')})`;
}

function withinGroupText({ name, withinGroup }: Call, textOf: TextOf): string {
  if (!withinGroup) return '';
  if (name === 'listagg' || name === 'string_agg') return ` WITHIN GROUP (${orderText(withinGroup, textOf)})`;
  const [{ expression, descending }] = withinGroup;
  // Spark's name for `mode` has the opposite direction.
  return ` WITHIN GROUP (ORDER BY ${textOf(expression)}${descending === (name === 'mode') ? '' : ' DESC'})`;
}

const VARIABLE_TEXT = 'namedlambdavariable()';

/** The functions that Spark prints under another name. */
const PRINTED_NAMES = new Map(
  Object.entries({
    array_agg: 'collect_list',
    string_agg: 'listagg',
    rank: 'RANK',
    dense_rank: 'DENSE_RANK',
    percent_rank: 'PERCENT_RANK',
  }),
);

/** Spark's column name has no more arguments than this. */
const NAMED_ARGUMENTS = new Map(
  Object.entries({
    first: 1,
    last: 1,
    first_value: 1,
    last_value: 1,
    any_value: 1,
    approx_count_distinct: 1,
    mode: 1,
    shuffle: 1,
    uuid: 0,
    rank: 0,
    dense_rank: 0,
    percent_rank: 0,
  }),
);

/** Spark's column name includes these defaults, which start at the given position. */
const NAMED_DEFAULTS = new Map(
  Object.entries<[number, ...string[]]>({
    round: [1, '0'],
    bround: [1, '0'],
    substring: [2, '2147483647'],
    substr: [2, '2147483647'],
    lpad: [2, ' '],
    rpad: [2, ' '],
    locate: [2, '1'],
    position: [2, '1'],
    replace: [2, ''],
    overlay: [3, '-1'],
    mask: [1, 'X', 'x', 'n', 'NULL'],
    split: [2, '-1'],
    regexp_extract: [2, '1'],
    regexp_extract_all: [2, '1'],
    regexp_instr: [2, '0'],
    regexp_replace: [3, '1'],
    sort_array: [1, 'true'],
    str_to_map: [1, ',', ':'],
    aggregate: [3, `lambdafunction(${VARIABLE_TEXT}, ${VARIABLE_TEXT})`],
    reduce: [3, `lambdafunction(${VARIABLE_TEXT}, ${VARIABLE_TEXT})`],
    percentile: [2, '1'],
    percentile_approx: [2, '10000'],
    approx_percentile: [2, '10000'],
    listagg: [1, 'NULL'],
    string_agg: [1, 'NULL'],
    lag: [1, '1', 'NULL'],
    lead: [1, '1', 'NULL'],
  }),
);

/** `write` joins the function's name and the texts of its arguments. */
export function functionText(call: Call, textOf: TextOf, write = callText): string {
  const { name, args, distinct, filter, ignoreNulls, over } = call;
  const texts = name === 'count' && args[0]?.kind === 'star' ? ['1'] : args.map(textOf);
  if (distinct) texts[0] = `DISTINCT ${texts[0]}`;
  const [firstOptional, ...defaults] = NAMED_DEFAULTS.get(name) ?? [0];
  texts.push(...defaults.slice(Math.max(0, args.length - firstOptional)));
  if (/^(from|to)_(json|csv)$/.test(name)) texts.length = 1;
  texts.splice(NAMED_ARGUMENTS.get(name) ?? texts.length);
  const nullsText = name === 'nth_value' && ignoreNulls ? ' ignore nulls' : '';
  const filterText = filter ? ` FILTER (WHERE ${textOf(filter)})` : '';
  const overText = over ? ` OVER ${typeof over === 'string' ? over : windowText(call, over, textOf)}` : '';
  return (
    write(PRINTED_NAMES.get(name) ?? name, texts) + withinGroupText(call, textOf) + nullsText + filterText + overText
  );
}

/** The name of a column that was given none, such as `avg(rating)`. */
export function expressionText(expression: Expression): string {
  return textWith(expression, expressionText);
}

export function textWith(expression: Expression, textOf: TextOf): string {
  switch (expression.kind) {
    case 'literal':
      if (expression.value === null) return 'NULL';
      if (expression.value instanceof Uint8Array) return `X'${toHex(expression.value)}'`;
      return isTemporal(expression.type)
        ? `${expression.type.kind.toUpperCase()} '${valueText(expression.local ?? expression.value, expression.type)}'`
        : valueText(expression.value, expression.type);
    case 'column':
      return expression.path.at(-1)!;
    case 'star':
      return '*';
    case 'alias':
      return expression.names[0];
    case 'cast':
      return castText(textOf(expression.operand), expression.target, expression.orNull);
    case 'call':
      return functionText(expression, textOf);
    case 'udf': {
      const { name, args, closure } = expression;
      const labels = 'python' in closure ? closure.keywords.map((keyword) => `${keyword} => `) : [];
      return callText(
        name,
        args.map((arg, i) => (labels.at(i - args.length) ?? '') + textOf(arg)),
      );
    }
    case 'lambda':
      return callText('lambdafunction', [textOf(expression.body), ...expression.parameters.map(() => VARIABLE_TEXT)]);
    case 'variable':
      return VARIABLE_TEXT;
    case 'subquery':
      return { scalar: 'scalarsubquery()', exists: 'exists()', in: 'listquery()' }[expression.form];
  }
}
