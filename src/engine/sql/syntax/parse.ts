import { KindlingError } from '../../core/common/errors.ts';
import { currentSite } from '../../core/common/site.ts';
import { type DataType, type Field } from '../../data/columns/types.ts';
import type { Expression, Statement } from './ast.ts';
import { parseNamedExpression } from './parse-expression.ts';
import { parseQuery } from './parse-query.ts';
import { parseTimeZone } from './parse-time.ts';
import { parseFields, parseType } from './parse-type.ts';
import { errorAt } from './place.ts';
import { TokenReader, tokenize } from './tokens.ts';

const OTHER_STATEMENTS = `INSERT UPDATE DELETE MERGE ALTER TRUNCATE LOAD USE SET RESET SHOW DESCRIBE DESC CACHE UNCACHE
  ANALYZE REFRESH DECLARE BEGIN CALL GRANT`.split(/\s+/);

function parseWhole<T>(
  text: string,
  within: 'query' | 'expression',
  parse: (reader: TokenReader) => T,
  parameters: ReadonlyMap<string, Expression> = new Map(),
): T {
  const reader = new TokenReader(tokenize(text, within, currentSite()), parseQuery, parameters);
  const result = parse(reader);
  if (reader.peek().kind !== 'end') throw reader.unexpected(`the end of the ${within}`);
  const unused = [...parameters.keys()].find((name) => !reader.usedParameters.has(name));
  if (unused !== undefined) {
    throw new KindlingError(
      `The query does not use the parameter "${unused}". Write :${unused} in it, outside quotes, or leave the parameter out.`,
    );
  }
  return result;
}

function parseCreateView(reader: TokenReader): Statement {
  const start = reader.next().place;
  const replace = reader.accept('OR REPLACE');
  if (!reader.acceptOneOf('TEMP VIEW', 'TEMPORARY VIEW')) {
    throw errorAt(start, `CREATE ${reader.keyword()} is not supported. Use CREATE OR REPLACE TEMP VIEW.`);
  }
  const { place } = reader;
  const name = reader.name();
  const columns = reader.sees('(') ? reader.namesInParentheses() : undefined;
  reader.expect('AS');
  const query = { kind: 'named', input: parseQuery(reader), name, columns, place } as const;
  return { kind: 'create view', name, replace, query, place };
}

function parseStatement(reader: TokenReader): Statement {
  if (reader.accept('SET TIME ZONE'))
    return { kind: 'set time zone', place: reader.place, zone: parseTimeZone(reader) };
  reader.refuse(OTHER_STATEMENTS, 'SQL here reads temporary views, with SELECT.');
  if (reader.sees('CREATE')) return parseCreateView(reader);
  if (reader.accept('EXPLAIN')) {
    reader.acceptOneOf('EXTENDED', 'FORMATTED');
    return { kind: 'explain', query: parseQuery(reader) };
  }
  if (reader.accept('DROP VIEW')) {
    return { kind: 'drop view', ifExists: reader.accept('IF EXISTS'), place: reader.place, name: reader.name() };
  }
  reader.refuse(['DROP'], 'Only DROP VIEW is.');
  return { kind: 'query', query: parseQuery(reader) };
}

/** One or more statements, separated by semicolons. `:name` stands for one of the parameters. */
export function parseSql(text: string, parameters: ReadonlyMap<string, Expression>): Statement[] {
  const parseAll = (reader: TokenReader): Statement[] => {
    const statements = [parseStatement(reader)];
    while (reader.accept(';')) {
      if (reader.peek().kind !== 'end' && !reader.sees(';')) statements.push(parseStatement(reader));
    }
    return statements;
  };
  return parseWhole(text, 'query', parseAll, parameters);
}

export function parseExpressionText(text: string): Expression {
  return parseWhole(text, 'expression', parseNamedExpression);
}

/** A type as SQL spells it, such as `array<int>`. */
export function parseTypeText(text: string): DataType {
  return parseWhole(text, 'expression', parseType);
}

/** A schema such as `id BIGINT, name STRING`. */
export function parseSchemaText(text: string): Field[] {
  return parseWhole(text, 'expression', parseFields);
}
