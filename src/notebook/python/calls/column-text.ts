import type { Column } from '../../../api/dataframe/column/column.ts';
import { contentsOf } from '../../../api/dataframe/column/expressions.ts';
import type { Call, Expression, ExpressionOf, WindowDefinition } from '../../../engine/sql/syntax/ast.ts';
import { callText, castText, expressionText, sortKeyText } from '../../../engine/sql/syntax/expression-text.ts';
import { valueText } from '../../../engine/sql/values/value-text.ts';

const SPELLINGS = new Map(
  Object.entries({ not: '!', isnull: 'isNull', isnotnull: 'isNotNull', isnan: 'isNaN', with_field: 'update_field' }),
);

/** The text of each expression that was given as SQL. */
export const writtenAs = new WeakMap<Expression, string>();

function constantText({ value, type }: ExpressionOf<'literal'>): string {
  if (value === null) return 'NULL';
  if (type.kind === 'string') return `'${(value as string).replace(/['\\]/g, '\\$&')}'`;
  return valueText(value, type) + (type.kind === 'long' ? 'L' : '');
}

function boundaryText(offset: number): string {
  if (Number.isFinite(offset)) return offset === 0 ? 'CURRENT ROW' : String(offset);
  return offset < 0 ? 'UNBOUNDED PRECEDING' : 'UNBOUNDED FOLLOWING';
}

function windowText({ partitionBy, orderBy, frame }: WindowDefinition): string {
  const clauses = [
    partitionBy.length > 0 && `PARTITION BY ${partitionBy.map(textOf).join(', ')}`,
    orderBy.length > 0 && `ORDER BY ${orderBy.map((key) => sortKeyText(key, textOf)).join(', ')}`,
    frame && `${frame.unit.toUpperCase()} BETWEEN ${boundaryText(frame.start)} AND ${boundaryText(frame.end)}`,
  ];
  return clauses.filter(Boolean).join(' ');
}

function functionText({ name, args }: Call): string {
  const texts = args.map(textOf);
  if (name === '[]' || name === 'case' || name === '$chain') return callText(name, texts);
  if (name === 'and' || name === 'or') return texts.reduce((left, right) => `${name}(${left}, ${right})`);
  return name === '!=' ? `!(=(${texts.join(', ')}))` : `${SPELLINGS.get(name) ?? name}(${texts.join(', ')})`;
}

function textOf(expression: Expression): string {
  if (writtenAs.has(expression)) return writtenAs.get(expression)!;
  switch (expression.kind) {
    case 'literal':
      return constantText(expression);
    case 'column':
      return expression.path.join('.');
    case 'star':
      return [...expression.qualifier, '*'].join('.');
    case 'alias': {
      const { operand, names } = expression;
      return `${textOf(operand)} AS ${names.length === 1 ? names[0] : `(${names.join(', ')})`}`;
    }
    case 'cast':
      return castText(textOf(expression.operand), expression.target, expression.orNull);
    case 'call': {
      const { over } = expression;
      return functionText(expression) + (typeof over === 'object' ? ` OVER (${windowText(over)})` : '');
    }
    case 'udf':
      return `${expression.name}(${expression.args.map(textOf).join(', ')})`;
    case 'lambda': {
      const { parameters, body } = expression;
      return `${parameters.length === 1 ? parameters[0] : `(${parameters.join(', ')})`} -> ${textOf(body)}`;
    }
    case 'variable':
      return expression.name;
    case 'subquery':
      return expressionText(expression);
  }
}

/** What PySpark's `repr` shows of a column, such as `+(a, 1)`. */
export function columnText(column: Column): string {
  const { expression, order } = contentsOf(column);
  return order ? sortKeyText(order, textOf) : textOf(expression);
}
