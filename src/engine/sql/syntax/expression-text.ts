import { isTemporal, typeName } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { toHex } from '../values/binary-text.ts';
import { valueText } from '../values/value-text.ts';
import type { Call, Expression, SortKey, WindowDefinition } from './ast.ts';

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

function windowText({ partitionBy, orderBy }: WindowDefinition): string {
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map(expressionText).join(', ')}`,
    orderBy.length > 0 && `ORDER BY ${orderBy.map((key) => sortKeyText(key, expressionText)).join(', ')}`,
  ];
  return `(${clauses.filter(Boolean).join(' ')})`;
}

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
  }),
);

function functionText({ name, args, distinct, filter, over }: Call): string {
  const texts = name === 'count' && args[0]?.kind === 'star' ? ['1'] : args.map(expressionText);
  if (distinct) texts[0] = `DISTINCT ${texts[0]}`;
  const [firstOptional, ...defaults] = NAMED_DEFAULTS.get(name) ?? [0];
  texts.push(...defaults.slice(Math.max(0, args.length - firstOptional)));
  if (/^(from|to)_(json|csv)$/.test(name)) texts.length = 1;
  const filterText = filter ? ` FILTER (WHERE ${expressionText(filter)})` : '';
  const overText = over ? ` OVER ${typeof over === 'string' ? over : windowText(over)}` : '';
  return callText(name, texts) + filterText + overText;
}

/** The name of a column that was given none, such as `avg(rating)`. */
export function expressionText(expression: Expression): string {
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
      return castText(expressionText(expression.operand), expression.target, expression.orNull);
    case 'call':
      return functionText(expression);
    case 'udf':
      return callText(expression.name, expression.args.map(expressionText));
    case 'subquery':
      return { scalar: 'scalarsubquery()', exists: 'exists()', in: 'listquery()' }[expression.form];
  }
}
