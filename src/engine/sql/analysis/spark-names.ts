// The names that Spark gives to columns which were given none. A PySpark program prints them, and may refer to them.
import { isInterval, isTemporal } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
import { argsOf, type Bound } from '../bound.ts';
import { isTimeWindow, type Call, type Expression } from '../syntax/ast.ts';
import { callText, functionText, textWith } from '../syntax/expression-text.ts';

/** What expressions resolved to, since some names depend on that. */
export class Resolved {
  readonly values = new WeakMap<Expression, Bound>();
  /** The names of the columns that each `*` among a call's arguments stands for. */
  readonly stars = new WeakMap<Expression, string[]>();
}

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const IN_CAPITALS = words(`acos acosh asin asinh atan atan2 atanh cbrt cos cosh cot csc degrees e exp expm1 hypot log10
  log1p log2 pi power radians regexp regexp_like rlike sec signum sin sinh spark_partition_id sqrt tan tanh`);

const CASTS = words('bigint binary boolean date decimal double float int smallint string timestamp tinyint');

const RENAMED = new Map(
  Object.entries({
    current_database: 'current_schema',
    dateadd: 'date_add',
    timestamp_add: 'timestampadd',
    timestamp_diff: 'timestampdiff',
    to_varchar: 'to_char',
  }),
);

const TIME_PATTERN = 'yyyy-MM-dd HH:mm:ss';

/** How `array_sort` compares by default. */
const ASCENDING = `lambdafunction((IF(((? IS NULL) AND (? IS NULL)), 0, (IF((? IS NULL), 1, (IF((? IS NULL), -1, \
(IF((? < ?), -1, (IF((? > ?), 1, 0)))))))))), ?, ?)`.replaceAll('?', 'namedlambdavariable()');

/** The argument that Spark adds to a call with this many. */
const LAST_DEFAULTS = new Map(
  Object.entries<[count: number, text: string]>({
    array_sort: [1, ASCENDING],
    from_unixtime: [1, TIME_PATTERN],
    months_between: [2, 'true'],
    to_unix_timestamp: [1, TIME_PATTERN],
    unix_timestamp: [1, TIME_PATTERN],
  }),
);

const TRIMMED_ENDS: Record<string, string> = { trim: 'BOTH', ltrim: 'LEADING', rtrim: 'TRAILING' };

function updatedFields(struct: string, change: string): string {
  return struct.startsWith('update_fields(')
    ? `${struct.slice(0, -1)}, ${change})`
    : `update_fields(${struct}, ${change})`;
}

/** Undefined where Kindling's own name is Spark's. */
function respelled(call: Call, texts: string[], types: (DataType | undefined)[]): string | undefined {
  const { name, args } = call;
  const [first, second, third] = texts;
  const applied = (callee: string, given = texts): string => `${callee}(${given.join(', ')})`;
  const [count, added] = LAST_DEFAULTS.get(name) ?? [];
  if (texts.length === count) return applied(name, [...texts, added!]);
  if (IN_CAPITALS.has(name)) return applied(name.toUpperCase());
  switch (name) {
    case 'ceil':
    case 'floor':
      return args.length === 1 ? applied(name.toUpperCase()) : undefined;
    case 'log':
      return applied('LOG', args.length === 1 ? ['E()', first] : texts);
    case 'negative':
      return call.isByName ? applied(name) : undefined;
    case 'if':
      return `(${applied('IF')})`;
    case 'trim':
    case 'ltrim':
    case 'rtrim':
      return args.length === 2 ? `TRIM(${TRIMMED_ENDS[name]} ${first} FROM ${second})` : undefined;
    case 'extract':
    case 'datepart':
      return `${name}(${first} FROM ${second})`;
    case 'like':
      return third === undefined ? undefined : `${first} LIKE ${second} ESCAPE '${third}'`;
    case 'schema_of_csv':
    case 'schema_of_json':
      return applied(name, [first]);
    case 'ilike':
      return applied(name, [first, second]);
    case 'assert_true':
      return applied(name, [first, second ?? `'${first}' is not true!`]);
    case 'mode':
      return args[1]?.kind === 'literal' && args[1].value ? `mode() WITHIN GROUP (ORDER BY ${first} DESC)` : undefined;
    case 'string_agg':
      return applied(name);
    case 'try_make_timestamp':
      return applied(name, texts.slice(0, 6));
    case 'with_field':
      return updatedFields(first, `WithField(${third})`);
    case 'drop_field':
      return updatedFields(first, 'dropfield()');
    case '[]':
      return types[0]?.kind !== 'map' && types[1]?.kind === 'string' ? `${first}.${second}` : undefined;
    case 'to_char':
    case 'to_varchar':
      return types[0] && isTemporal(types[0]) ? applied('date_format') : undefined;
    case '+':
    case '-':
      return timeArithmetic(name, texts, types);
    default:
      return undefined;
  }
}

function timeArithmetic(sign: string, [first, second]: string[], [a, b]: (DataType | undefined)[]): string | undefined {
  if (!a || !b || !isTemporal(a) || isTemporal(b)) return undefined;
  if (isInterval(b)) return `${first} ${sign} ${second}`;
  return a.kind === 'date' ? `date_${sign === '+' ? 'add' : 'sub'}(${first}, ${second})` : undefined;
}

/** How many fields deep into its column a reference goes. */
function depthOf(value: Bound | undefined): number {
  return value?.kind === 'call' && value.name === '[]' ? 1 + depthOf(argsOf(value)[0]) : 0;
}

/** The expression as Spark writes it within a name. */
export function sparkText(expression: Expression, resolved: Resolved): string {
  const textOf = (part: Expression): string => sparkText(part, resolved);
  switch (expression.kind) {
    case 'column': {
      const value = resolved.values.get(expression);
      return expression.path.slice(value ? -1 - depthOf(value) : 0).join('.');
    }
    case 'star':
      return resolved.stars.get(expression)?.join(', ') ?? '*';
    case 'alias':
      // The plan's builder puts the time, under the call's name, in place of a call such as `now()`.
      if (expression.operand.kind === 'literal' && /^\w+\(\)$/.test(expression.names[0]))
        return clockText(expression.names[0]);
      return `${textOf(expression.operand)} AS ${expression.names[0]}`;
    case 'call': {
      const { name, args } = expression;
      const types = args.map((arg) => resolved.values.get(arg)?.type);
      const write = (printed: string, texts: string[]): string =>
        respelled(expression, texts, types) ?? callText(RENAMED.get(name) ?? printed, texts);
      // Spark writes every offset of a frame as one that follows, with its sign.
      const text = functionText(expression, textOf, write);
      return expression.over ? text.replace(/(?<=(?:BETWEEN|AND) )(\d+) PRECEDING/g, '-$1 FOLLOWING') : text;
    }
    default:
      return textWith(expression, textOf);
  }
}

function clockText(call: string): string {
  if (call === 'unix_timestamp()') return `unix_timestamp(current_timestamp(), ${TIME_PATTERN})`;
  return call === 'curdate()' ? 'current_date()' : call;
}

function castOperand(expression: Expression): Expression | undefined {
  if (expression.kind === 'cast') return expression.operand;
  return expression.kind === 'call' && CASTS.has(expression.name) ? expression.args[0] : undefined;
}

/** The name of a selected expression. A column that is only cast keeps its own. */
export function sparkName(expression: Expression, resolved: Resolved): string {
  if (isTimeWindow(expression)) return expression.name;
  if (expression.kind === 'column') return expression.path.at(-1)!;
  let inner: Expression = expression;
  for (let operand = castOperand(inner); operand; operand = castOperand(inner)) inner = operand;
  if (inner.kind === 'alias') return inner.operand.kind === 'literal' ? clockText(inner.names[0]) : inner.names[0];
  if (inner.kind === 'column' && depthOf(resolved.values.get(inner)) === 0) return inner.path.at(-1)!;
  const isMapFromJson =
    expression.kind === 'call' &&
    expression.name === 'from_json' &&
    resolved.values.get(expression)?.type.kind === 'map';
  return isMapFromJson ? 'entries' : sparkText(expression, resolved);
}
