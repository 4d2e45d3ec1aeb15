import { KindlingError } from '../../core/common/errors.ts';
import { currentSite } from '../../core/common/site.ts';
import { type DataType, type Field } from '../../data/columns/types.ts';
import type { Expression, Reference } from './ast.ts';
import { parseNamedExpression } from './parse-expression.ts';
import { parseQuery, parseReference } from './parse-query.ts';
import { parseStatement, type Statement } from './parse-statement.ts';
import { parseFields, parseType } from './parse-type.ts';
import { TokenReader, tokenize } from './tokens.ts';

function parseWhole<T>(
  text: string,
  within: 'query' | 'expression',
  parse: (reader: TokenReader) => T,
  parameters: ReadonlyMap<string, Expression> = new Map(),
): T {
  try {
    const reader = new TokenReader(tokenize(text, within, currentSite()), parseQuery, parameters);
    const result = parse(reader);
    if (reader.peek().kind !== 'end') throw reader.unexpected(`the end of the ${within}`);
    return result;
  } catch (error) {
    if (error instanceof KindlingError) error.details = { ...error.details, category: 'syntax' };
    throw error;
  }
}

function checkParametersUsed({ parameters, usedParameters }: TokenReader): void {
  const unused = [...parameters.keys()].find((name) => !usedParameters.has(name));
  if (unused === undefined) return;
  throw new KindlingError(
    `The query does not use the parameter "${unused}". Write :${unused} in it, outside quotes, or leave the parameter out.`,
  );
}

/** One or more statements, separated by semicolons. `:name` stands for one of the parameters. */
export function parseSql(
  text: string,
  parameters: ReadonlyMap<string, Expression>,
  { allowsUnused = false } = {},
): Statement[] {
  const parseAll = (reader: TokenReader): Statement[] => {
    const statements = [parseStatement(reader)];
    while (reader.accept(';')) {
      if (reader.peek().kind !== 'end' && !reader.sees(';')) statements.push(parseStatement(reader));
    }
    if (!allowsUnused && reader.peek().kind === 'end') checkParametersUsed(reader);
    return statements;
  };
  return parseWhole(text, 'query', parseAll, parameters);
}

export function parseExpressionText(text: string): Expression {
  return parseWhole(text, 'expression', parseNamedExpression);
}

export function parseTableName(text: string): Reference {
  return { ...parseWhole(text, 'expression', parseReference), place: undefined };
}

/** A type as SQL spells it, such as `array<int>`. */
export function parseTypeText(text: string): DataType {
  return parseWhole(text, 'expression', parseType);
}

/** A schema such as `id BIGINT, name STRING`. */
export function parseSchemaText(text: string): Field[] {
  return parseWhole(text, 'expression', parseFields);
}

/** A type, or a schema as the struct of its fields. */
export function parseTypeOrSchemaText(text: string): DataType {
  return parseWhole(text, 'expression', (reader) => {
    const isType =
      reader.peek(1).kind === 'end' || /^\s*(\w+\s*[(<]|interval\s+(year|month|day|hour|minute|second)\b)/i.test(text);
    return isType ? parseType(reader) : { kind: 'struct', fields: parseFields(reader) };
  });
}
