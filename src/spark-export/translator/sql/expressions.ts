import { fieldsOf, STRING } from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { AGGREGATE_FUNCTIONS } from '../../../engine/sql/analysis/aggregate-functions.ts';
import { isGenerator } from '../../../engine/sql/analysis/generators.ts';
import { findColumn, sameName, type Relation, type ScopeColumn } from '../../../engine/sql/analysis/relation.ts';
import { nameOf } from '../../../engine/sql/analysis/select-list.ts';
import { argsOf } from '../../../engine/sql/bound.ts';
import {
  operandsOf,
  type Call,
  type Expression,
  type ExpressionOf,
  type Query,
  type SortKey,
  type WindowDefinition,
} from '../../../engine/sql/syntax/ast.ts';
import { expressionText } from '../../../engine/sql/syntax/expression-text.ts';
import { errorAt, type Place } from '../../../engine/sql/syntax/place.ts';
import { sqlName, sqlType, sqlValue } from '../../text/sql.ts';
import type { Bindings } from './catalog.ts';
import { INT_ARGUMENTS, REWRITES } from './functions.ts';

/** The precedence of each operator. Any other call needs no parentheses. */
const PRECEDENCE = new Map(
  [
    'or',
    'and',
    'not',
    '= != < <= > >= <=> in between isnull isnotnull',
    '& | ^',
    '<< >> >>>',
    '+ -',
    '* / % div',
  ].flatMap((names, precedence) => names.split(' ').map((name) => [name, precedence])),
);
const COMPARISON_PRECEDENCE = PRECEDENCE.get('=')!;
const MAX_PRECEDENCE = PRECEDENCE.get('*')!;

/**
 * Whether this is the literal that the API puts in place of `current_date()` and the like: the time the plan was built.
 */
export function isCurrentTime(expression: Expression): boolean {
  return (
    expression.kind === 'alias' &&
    expression.operand.kind === 'literal' &&
    /^(current_date|curdate|current_timestamp|now|localtimestamp|unix_timestamp)\(\)$/.test(expression.names[0])
  );
}

type Kind = DataType['kind'] | undefined;

/** In a join, Kindling compares a whole number and text as text. */
export function mixesIntegerAndText(...kinds: Kind[]): boolean {
  return kinds.includes('string') && kinds.some((kind) => ['byte', 'short', 'int', 'long'].includes(kind ?? ''));
}

/** One side of such a comparison. Text that is an integer takes its plain form. */
export function asJoinText(value: string, kind: Kind): string {
  return kind === 'string' ? `coalesce(string(TRY_CAST(${value} AS bigint)), ${value})` : `string(${value})`;
}

/** The shortest path by which Spark finds this column and no other. */
export function pathTo(column: ScopeColumn, { columns, hidden }: Relation, place?: Place): string[] {
  const sameNamed = columns.filter((other) => sameName(other.name, column.name));
  const isOnly = (among: ScopeColumn[]): boolean =>
    among.every(({ attribute }) => attribute.id === column.attribute.id);
  if (isOnly(sameNamed) && (sameNamed.length > 0 || !hidden.some((other) => other.isMergedKey))) return [column.name];
  const { qualifier } = column;
  if (qualifier && isOnly(sameNamed.filter((other) => other.qualifier === qualifier))) return [qualifier, column.name];
  throw errorAt(
    place,
    `Spark could not tell this "${column.name}" from another. Give the tables aliases, as in df.alias('a'), and write a.${column.name}.`,
  );
}

/** Writes expressions in Spark's SQL, so that they give Kindling's types and values. */
export abstract class ExpressionWriter {
  /** Whether an aggregate stands for the column that an earlier `agg` made of it. */
  repeatsAggregates = false;

  /** The names under which the parameters of the enclosing lambdas are written. */
  private variables = new Map<string, string>();

  /** In a `$chain`, the text of the segment before. */
  private previous = '';

  constructor(protected readonly bindings: Bindings) {}

  protected abstract subquery(query: Query): string;

  /** An entry of a select list, with the name that Kindling gives it, if Spark's could differ. */
  item(item: Expression): { value: Expression; names: string[] } {
    if (item.kind === 'alias') return { value: isCurrentTime(item) ? item : item.operand, names: item.names };
    const namesItself = ['column', 'star'].includes(item.kind) || (item.kind === 'call' && isGenerator(item.name));
    return { value: item, names: namesItself ? [] : [nameOf(item)] };
  }

  pathOf(reference: ExpressionOf<'column'>, input = this.bindings.expressions.get(reference)?.input): string[] {
    const { path, origin, place } = reference;
    const found = input && (origin !== undefined || path.length > 1) ? findColumn(input, reference, true) : undefined;
    if (found && origin !== undefined) return [...pathTo(found.column, input!, place), ...found.fields];
    return found && sameName(found.column.name, path.join('.')) ? [path.join('.')] : path;
  }

  condition(expression: Expression): string {
    return this.kindOf(expression) === 'null' ? `boolean(${this.write(expression)})` : this.write(expression);
  }

  sortKey({ expression, descending, nullsFirst }: SortKey): string {
    const nulls = nullsFirst === descending ? ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}` : '';
    return this.write(expression) + (descending ? ' DESC' : '') + nulls;
  }

  window({ partitionBy, orderBy, frame }: WindowDefinition): string {
    const distance = (count: number): string => (frame?.interval ? sqlValue(count, frame.interval) : String(count));
    const bound = (offset: number): string =>
      offset === 0
        ? 'CURRENT ROW'
        : `${Number.isFinite(offset) ? distance(Math.abs(offset)) : 'UNBOUNDED'} ${offset < 0 ? 'PRECEDING' : 'FOLLOWING'}`;
    const clauses = [
      partitionBy.length > 0 && `PARTITION BY ${this.list(partitionBy)}`,
      orderBy.length > 0 && `ORDER BY ${orderBy.map((key) => this.sortKey(key)).join(', ')}`,
      frame && `${frame.unit.toUpperCase()} BETWEEN ${bound(frame.start)} AND ${bound(frame.end)}`,
    ];
    return `(${clauses.filter(Boolean).join(' ')})`;
  }

  list(expressions: readonly Expression[]): string {
    return expressions.map((expression) => this.write(expression)).join(', ');
  }

  write(expression: Expression): string {
    switch (expression.kind) {
      case 'literal':
        return sqlValue(expression.value, expression.type);
      case 'column':
        return this.pathOf(expression).map(sqlName).join('.');
      case 'star': {
        const except = expression.except ? ` EXCEPT (${expression.except.map(sqlName).join(', ')})` : '';
        return [...expression.qualifier.map(sqlName), '*'].join('.') + except;
      }
      case 'alias':
        return isCurrentTime(expression) ? expression.names[0] : this.write(expression.operand);
      case 'cast':
        return `${expression.orNull ? 'TRY_CAST' : 'CAST'}(${this.write(expression.operand)} AS ${sqlType(expression.target)})`;
      case 'lambda':
        return this.lambda(expression);
      case 'variable':
        return sqlName(this.variables.get(expression.name)!);
      case 'subquery':
        return this.subqueryTest(expression);
      case 'call':
        if (expression.name === '$previous') return this.previous;
        return expression.name === '$chain'
          ? this.chain(expression)
          : (this.operator(expression) ?? this.function(expression));
      case 'udf':
        throw new Error('A function is refused before any expression is written.');
    }
  }

  protected kindOf(expression: Expression): DataType['kind'] | undefined {
    return this.bindings.expressions.get(expression)?.bound.type.kind;
  }

  private chain({ args }: Call): string {
    const outer = this.previous;
    for (const segment of args) this.previous = `(${this.write(segment)})`;
    const text = this.previous;
    this.previous = outer;
    return text;
  }

  /** A parameter is renamed where it would hide a column, or an outer parameter. */
  private lambda({ parameters, body }: ExpressionOf<'lambda'>): string {
    const outer = this.variables;
    const taken = new Set(outer.values());
    const parts = [body];
    for (const part of parts) {
      if (part.kind === 'column') taken.add(this.pathOf(part)[0].toLowerCase());
      parts.push(...operandsOf(part));
    }
    const names = parameters.map((parameter) => {
      let name = parameter;
      while (taken.size === taken.add(name).size) name += '_';
      return name;
    });
    this.variables = new Map([...outer, ...names.map((name, i) => [parameters[i], name] as const)]);
    const text = this.write(body);
    this.variables = outer;
    return `${names.length > 1 ? `(${names.map(sqlName).join(', ')})` : sqlName(names[0])} -> ${text}`;
  }

  /** SQL has no `withField` or `dropFields`, so the struct is built again. */
  private changedStruct({ name, args: [struct, label, value] }: Call, type: DataType): string {
    const holder = this.operand(struct, MAX_PRECEDENCE);
    const fields = fieldsOf(type).map((field) => {
      const isGiven = name === 'with_field' && field.name === expressionText(label);
      return `${sqlValue(field.name, STRING)}, ${isGiven ? this.write(value) : `${holder}.${sqlName(field.name)}`}`;
    });
    return `if(${holder} IS NULL, NULL, named_struct(${fields.join(', ')}))`;
  }

  private precedenceOf(expression: Expression): number {
    if (expression.kind === 'alias') return this.precedenceOf(expression.operand);
    if (expression.kind === 'subquery' && expression.form === 'in') return COMPARISON_PRECEDENCE;
    return (expression.kind === 'call' ? PRECEDENCE.get(expression.name) : undefined) ?? Infinity;
  }

  private operand(expression: Expression, precedence: number): string {
    return this.precedenceOf(expression) > precedence ? this.write(expression) : `(${this.write(expression)})`;
  }

  /** The arguments as text, cast where Spark would compute with other types. */
  private argumentsOf(call: Call, write: (arg: Expression, position: number) => string): string[] {
    const { name, args } = call;
    const texts = args.map(write);
    const cast = (position: number, type: string): string[] =>
      texts.with(position, `${type}(${this.write(args[position])})`);
    const kinds = args.map((arg) => this.kindOf(arg));
    const bound = this.bindings.expressions.get(call)?.bound;
    const comparesAsText = ['=', '!=', '<=>'].includes(name) && bound && argsOf(bound)[0]?.type.kind === 'string';
    if (comparesAsText && mixesIntegerAndText(...kinds))
      return args.map((arg, i) => asJoinText(this.write(arg), kinds[i]));
    // Spark's `%f` takes no decimal.
    if (bound && (name === 'format_string' || name === 'printf'))
      return texts.map((text, i) =>
        kinds[i] === 'decimal' && argsOf(bound)[i]?.type.kind === 'double' ? `double(${text})` : text,
      );
    // Beside a bigint, a double or a date, the suffix of a small bigint changes nothing that Spark accepts.
    const needsNoSuffix = (arg: Expression, i: number): boolean =>
      arg.kind === 'literal' &&
      arg.type.kind === 'long' &&
      Math.abs(Number(arg.value)) < 2 ** 31 &&
      ['+', '-', '*'].includes(name) &&
      args[1 - i].kind !== 'literal' &&
      ['long', 'double', 'date'].includes(kinds[1 - i] ?? '');
    if (args.some(needsNoSuffix))
      return texts.map((text, i) => (needsNoSuffix(args[i], i) ? text.replace(/L$/, '') : text));
    const isDays = (name === '+' || name === '-') && kinds.includes('date');
    const narrow = (isDays ? [0, 1] : (INT_ARGUMENTS.get(name) ?? [])).find((position) => kinds[position] === 'long');
    return narrow === undefined ? texts : cast(narrow, 'int');
  }

  private operator(call: Call): string | undefined {
    const { name, args } = call;
    const precedence = PRECEDENCE.get(name);
    if (precedence === undefined) return undefined;
    // Only arithmetic operators are left-associative, and so chain without parentheses.
    const chains = precedence > PRECEDENCE.get('<<')!;
    const texts = this.argumentsOf(call, (arg, i) =>
      this.operand(arg, chains && i === 0 ? precedence - 1 : precedence),
    );
    const [first, ...rest] = texts;
    // Spark's DIV takes decimals, but no doubles.
    if (name === 'div' && args.some((arg) => ['double', 'float'].includes(this.kindOf(arg) ?? '')))
      return `bigint(${texts.join(' / ')})`;
    switch (name) {
      case 'not':
        return `NOT ${first}`;
      case 'isnull':
        return `${first} IS NULL`;
      case 'isnotnull':
        return `${first} IS NOT NULL`;
      case 'between':
        return `${first} BETWEEN ${rest.join(' AND ')}`;
      case 'in':
        return rest.length > 0 ? `${first} IN (${rest.join(', ')})` : 'false';
      default:
        return texts.join(` ${name.toUpperCase()} `);
    }
  }

  private function(call: Call): string {
    const { name, args, distinct, filter, ignoreNulls, withinGroup, over } = call;
    const bound = this.bindings.expressions.get(call)?.bound;
    if (this.repeatsAggregates && !over && AGGREGATE_FUNCTIONS.has(name)) return sqlName(expressionText(call));
    if (name === 'typeof' && bound?.kind === 'constant') return sqlValue(bound.value, bound.type);
    if (bound && (name === 'with_field' || name === 'drop_field')) return this.changedStruct(call, bound.type);
    const texts = this.argumentsOf(call, (arg) => this.write(arg));
    switch (name) {
      case 'case': {
        const words = texts.map((_, i) => (i % 2 === 1 ? 'THEN' : i === texts.length - 1 ? 'ELSE' : 'WHEN'));
        return `CASE ${texts.map((text, i) => `${words[i]} ${text}`).join(' ')} END`;
      }
      case '[]':
        return `${this.operand(args[0], MAX_PRECEDENCE)}[${texts[1]}]`;
      case '~':
        return `~(${texts[0]})`;
      case 'struct':
        return `struct(${args.map((arg, i) => (arg.kind === 'alias' || arg.kind === 'variable' ? `${texts[i]} AS ${sqlName(arg.kind === 'alias' ? arg.names[0] : arg.name)}` : texts[i])).join(', ')})`;
      case 'arrays_zip':
        // SQL cannot give an argument the name that its field is to have.
        if (bound && args.some((arg) => arg.kind !== 'column'))
          return `CAST(arrays_zip(${texts.join(', ')}) AS ${sqlType(bound.type)})`;
        break;
      case 'like':
      case 'ilike':
        if (args.length === 3)
          return `(${this.operand(args[0], COMPARISON_PRECEDENCE)} ${name.toUpperCase()} ${this.operand(args[1], COMPARISON_PRECEDENCE)} ESCAPE ${texts[2]})`;
    }
    const suffix = [
      withinGroup && ` WITHIN GROUP (ORDER BY ${withinGroup.map((key) => this.sortKey(key)).join(', ')})`,
      filter && ` FILTER (WHERE ${this.condition(filter)})`,
      ignoreNulls && ' IGNORE NULLS',
      over && ` OVER ${typeof over === 'string' ? sqlName(over) : this.window(over)}`,
    ];
    const write = (callee: string, given: string[]): string =>
      `${callee}(${distinct ? 'DISTINCT ' : ''}${given.join(', ')})${suffix.filter(Boolean).join('')}`;
    return REWRITES.get(name)?.(texts, write, call) ?? write(name, texts);
  }

  private subqueryTest({ form, query, operands }: ExpressionOf<'subquery'>): string {
    const { repeatsAggregates } = this;
    this.repeatsAggregates = false;
    const text = this.subquery(query);
    this.repeatsAggregates = repeatsAggregates;
    if (form !== 'in') return form === 'exists' ? `EXISTS ${text}` : text;
    const theirs = this.bindings.queries.get(query)?.columns.map(({ attribute }) => attribute.type.kind) ?? [];
    const areMixed = operands.map((operand, i) => mixesIntegerAndText(this.kindOf(operand), theirs[i]));
    const asComparable = (value: string, i: number, kind: Kind): string =>
      areMixed[i] ? asJoinText(value, kind) : value;
    const values = operands.map((operand, i) =>
      asComparable(this.operand(operand, COMPARISON_PRECEDENCE), i, this.kindOf(operand)),
    );
    const names = theirs.map((_, i) => `c${i}`);
    const list = areMixed.includes(true)
      ? `(SELECT ${names.map((name, i) => asComparable(name, i, theirs[i])).join(', ')} FROM ${text} AS twins(${names.join(', ')}))`
      : text;
    return `${values.length > 1 ? `(${values.join(', ')})` : values[0]} IN ${list}`;
  }
}
