import { NULL } from '../../data/columns/data-types.ts';
import type { Field } from '../../data/columns/types.ts';
import { GLOBAL_VIEWS, literal, type Expression, type Query, type Reference } from './ast.ts';
import { parseQuery, parseReference } from './parse-query.ts';
import { parseTimeZone } from './parse-time.ts';
import { parseType } from './parse-type.ts';
import { errorAt, type Place } from './place.ts';
import type { TokenReader } from './tokens.ts';

export type Statement = { place: Place } & (
  | { kind: 'query' | 'explain'; query: Query }
  | { kind: 'set'; key?: string; value?: string }
  | { kind: 'set time zone'; zone: string }
  | { kind: 'reset'; key?: string }
  | { kind: 'create view'; name: string; replace: boolean; query: Query }
  | { kind: 'drop view'; name: string; ifExists: boolean }
  | { kind: 'create table'; table: Reference; mode: 'error' | 'overwrite' | 'ignore'; contents: Query | Field[] }
  /** `columns` are those that the query's go into, in order. By default they are all the table's. */
  | { kind: 'insert'; table: Reference; overwrite: boolean; columns?: string[] | 'by name'; query: Query }
  | { kind: 'truncate'; table: Reference }
  | { kind: 'drop table'; table: Reference; ifExists: boolean }
  | { kind: 'cache'; table: Reference; isLazy: boolean; query?: Query }
  | { kind: 'uncache'; table: Reference; ifExists: boolean }
  | { kind: 'clear cache' }
  | {
      kind: 'show';
      what: 'tables' | 'views' | 'databases' | 'functions' | 'user functions' | 'system functions';
      pattern?: string;
    }
  | { kind: 'show columns'; query: Query }
  | { kind: 'describe'; query: Query; column?: string }
  | { kind: 'describe function'; name: string }
);

export type StatementOf<Kind extends Statement['kind']> = Extract<Statement, { kind: Kind }>;

type Parse = (reader: TokenReader, place: Place) => Statement;

function isAtEnd(reader: TokenReader): boolean {
  return reader.sees(';') || reader.peek().kind === 'end';
}

function parseCreateView(reader: TokenReader, replace: boolean, prefix = ''): Statement {
  const { place } = reader;
  const name = reader.name();
  const columns = reader.sees('(') ? reader.namesInParentheses() : undefined;
  reader.expect('AS');
  const query = { kind: 'named', input: parseQuery(reader), name, columns, place } as const;
  return { kind: 'create view', name: prefix + name, replace, query, place };
}

function parseColumnDefinition(reader: TokenReader): Field {
  const name = reader.name('a column name');
  reader.refuse(['CHAR'], 'A saved table does not pad text with spaces. Write STRING or VARCHAR.');
  const type = parseType(reader);
  // Spark does not enforce this either, in a table of Parquet.
  reader.accept('NOT NULL');
  reader.refuse(['DEFAULT', 'COMMENT', 'GENERATED', 'PRIMARY KEY'], 'A column has just a name and a type.');
  return { name, type };
}

const TABLE_CLAUSES = [
  'PARTITIONED BY',
  'CLUSTERED BY',
  'CLUSTER BY',
  'LOCATION',
  'OPTIONS',
  'TBLPROPERTIES',
  'COMMENT',
  'STORED AS',
  'LIKE',
];

function parseCreateTable(reader: TokenReader, replace: boolean, place: Place): Statement {
  const mode = replace ? 'overwrite' : reader.accept('IF NOT EXISTS') ? 'ignore' : 'error';
  const table = parseReference(reader);
  const hasColumns = reader.sees('(') && !reader.seesQuery(1);
  const fields = hasColumns ? reader.inParentheses(() => reader.list(parseColumnDefinition)) : undefined;
  if (!reader.accept('USING PARQUET'))
    reader.refuse([`USING ${reader.keyword(1)}`], "A saved table has Kindling's own format, so leave USING out.");
  reader.refuse(TABLE_CLAUSES, 'A saved table has just a name, columns and rows.');
  if (fields && !isAtEnd(reader))
    throw errorAt(reader.place, 'CREATE TABLE takes columns or a query, and not both. Add the rows with INSERT.');
  if (isAtEnd(reader) && !fields) throw reader.unexpected('columns in parentheses, or AS and a query');
  reader.accept('AS');
  return { kind: 'create table', table, mode, contents: fields ?? parseQuery(reader), place };
}

function parseCreate(reader: TokenReader, place: Place): Statement {
  const replace = reader.accept('OR REPLACE');
  if (reader.acceptOneOf('TEMP VIEW', 'TEMPORARY VIEW')) return parseCreateView(reader, replace);
  if (reader.acceptOneOf('GLOBAL TEMP VIEW', 'GLOBAL TEMPORARY VIEW'))
    return parseCreateView(reader, replace, GLOBAL_VIEWS);
  if (reader.accept('TABLE')) return parseCreateTable(reader, replace, place);
  throw errorAt(
    place,
    `CREATE ${reader.keyword()} is not supported. Use CREATE OR REPLACE TEMP VIEW, or CREATE TABLE.`,
  );
}

/** No column has a default of its own, so DEFAULT among the values is null. */
function withDefaults(query: Query): Query {
  if (query.kind !== 'values') return query;
  const isDefault = (cell: Expression): boolean =>
    cell.kind === 'column' && cell.path.join().toUpperCase() === 'DEFAULT';
  return { ...query, rows: query.rows.map((row) => row.map((cell) => (isDefault(cell) ? literal(null, NULL) : cell))) };
}

function parseInsert(reader: TokenReader, place: Place): StatementOf<'insert'> {
  const overwrite = reader.accept('OVERWRITE');
  if (!overwrite) reader.expect('INTO');
  else if (reader.peek(1).kind === 'string' || reader.sees('LOCAL DIRECTORY'))
    reader.refuse(['DIRECTORY', 'LOCAL DIRECTORY'], 'Use write on the DataFrame.');
  reader.accept('TABLE');
  const table = parseReference(reader);
  reader.refuse(['PARTITION', 'REPLACE WHERE'], 'A saved table is added to, or replaced, as a whole.');
  const isList = reader.sees('(') && [',', ')'].includes(reader.keyword(2));
  const columns = isList ? reader.namesInParentheses() : reader.accept('BY NAME') ? 'by name' : undefined;
  return { kind: 'insert', table, overwrite, columns, query: withDefaults(parseQuery(reader)), place };
}

/** The text of the tokens up to `end`, or to the end of the statement. */
function parseText(reader: TokenReader, end = ';'): string | undefined {
  let text = '';
  for (let wasWord = false; !isAtEnd(reader) && !reader.sees(end);) {
    const token = reader.next();
    text += (wasWord && token.kind !== 'symbol' ? ' ' : '') + token.text;
    wasWord = token.kind === 'word';
  }
  return text || undefined;
}

function parseSet(reader: TokenReader, place: Place): Statement {
  if (reader.accept('TIME ZONE')) return { kind: 'set time zone', place: reader.place, zone: parseTimeZone(reader) };
  reader.refuse(['VAR', 'VARIABLE'], 'Give spark.sql parameters.');
  if (reader.accept('- V')) return { kind: 'set', place };
  const key = parseText(reader, '=');
  return { kind: 'set', key, value: reader.accept('=') ? (parseText(reader) ?? '') : undefined, place };
}

function parseCache(reader: TokenReader, place: Place): Statement {
  const isLazy = reader.accept('LAZY');
  reader.expect('TABLE');
  const table = parseReference(reader);
  reader.refuse(['OPTIONS'], 'Memory is the only storage level.');
  const query = reader.accept('AS') || !isAtEnd(reader) ? parseQuery(reader) : undefined;
  return { kind: 'cache', table, isLazy, query, place };
}

function parseTable(reader: TokenReader): Query {
  return { kind: 'view', ...parseReference(reader) };
}

const LISTS: [phrase: string, what: StatementOf<'show'>['what']][] = [
  ['TABLES', 'tables'],
  ['VIEWS', 'views'],
  ['DATABASES', 'databases'],
  ['SCHEMAS', 'databases'],
  ['NAMESPACES', 'databases'],
  ['FUNCTIONS', 'functions'],
  ['ALL FUNCTIONS', 'functions'],
  ['USER FUNCTIONS', 'user functions'],
  ['SYSTEM FUNCTIONS', 'system functions'],
];

function parseShow(reader: TokenReader, place: Place): Statement {
  if (reader.acceptOneOf('COLUMNS IN', 'COLUMNS FROM'))
    return { kind: 'show columns', query: parseTable(reader), place };
  const what = LISTS.find(([phrase]) => reader.accept(phrase))?.[1];
  if (!what) {
    const known = 'SHOW takes TABLES, VIEWS, COLUMNS IN a table, FUNCTIONS or DATABASES.';
    throw errorAt(place, isAtEnd(reader) ? known : `SHOW ${reader.keyword()} is not supported. ${known}`);
  }
  reader.acceptOneOf('IN DEFAULT', 'FROM DEFAULT');
  const hasPattern = reader.accept('LIKE') || reader.peek().kind === 'string';
  if (hasPattern && reader.peek().kind !== 'string') throw reader.unexpected("a pattern such as 'sales*'");
  return { kind: 'show', what, pattern: hasPattern ? reader.next().text : undefined, place };
}

function parseDescribe(reader: TokenReader, place: Place): Statement {
  // A table may have the name of one of these keywords.
  const accept = (word: string): boolean =>
    reader.peek(1).kind !== 'end' && reader.keyword(1) !== ';' && reader.accept(word);
  if (accept('FUNCTION')) {
    accept('EXTENDED');
    return { kind: 'describe function', place: reader.place, name: reader.name('a function').toLowerCase() };
  }
  if (accept('QUERY') || reader.seesQuery() || reader.sees('('))
    return { kind: 'describe', query: parseQuery(reader), place };
  accept('TABLE');
  const other = ['EXTENDED', 'FORMATTED', 'DATABASE', 'SCHEMA', 'NAMESPACE'].find(accept);
  if (other)
    throw errorAt(
      place,
      `DESCRIBE ${other} is not supported. spark.storage.tables() has the sizes of the saved tables.`,
    );
  const query = parseTable(reader);
  return { kind: 'describe', query, column: isAtEnd(reader) ? undefined : reader.name('a column name'), place };
}

const STATEMENTS: Record<string, Parse> = {
  CREATE: parseCreate,
  INSERT: parseInsert,
  SET: parseSet,
  CACHE: parseCache,
  SHOW: parseShow,
  DESCRIBE: parseDescribe,
  DESC: parseDescribe,
  RESET: (reader, place) => ({ kind: 'reset', key: parseText(reader), place }),
  EXPLAIN(reader, place) {
    reader.acceptOneOf('EXTENDED', 'FORMATTED');
    return { kind: 'explain', query: parseQuery(reader), place };
  },
  'DROP VIEW': (reader) => ({
    kind: 'drop view',
    ifExists: reader.accept('IF EXISTS'),
    place: reader.place,
    name: parseReference(reader).name,
  }),
  'DROP TABLE'(reader, place) {
    const [ifExists, table] = [reader.accept('IF EXISTS'), parseReference(reader)];
    reader.accept('PURGE');
    return { kind: 'drop table', ifExists, table, place };
  },
  'TRUNCATE TABLE': (reader, place) => ({ kind: 'truncate', table: parseReference(reader), place }),
  'UNCACHE TABLE': (reader, place) => ({
    kind: 'uncache',
    ifExists: reader.accept('IF EXISTS'),
    table: parseReference(reader),
    place,
  }),
  'CLEAR CACHE': (_, place) => ({ kind: 'clear cache', place }),
};

/** Whether the definitions of a WITH lead up to an INSERT. */
function seesInsertAfterWith(reader: TokenReader): boolean {
  for (let ahead = 0; reader.peek(ahead).kind !== 'end' && reader.keyword(ahead) !== ';'; ahead++) {
    if (reader.keyword(ahead) === 'INSERT' && ['INTO', 'OVERWRITE'].includes(reader.keyword(ahead + 1))) return true;
  }
  return false;
}

/** `WITH ... INSERT INTO t query` is `INSERT INTO t WITH ... query`. */
function parseInsertAfterWith(reader: TokenReader): Statement {
  let insert!: StatementOf<'insert'>;
  const query = parseQuery(reader, () => {
    const { place } = reader;
    reader.expect('INSERT');
    insert = parseInsert(reader, place);
    return insert.query;
  });
  return { ...insert, query };
}

export function parseStatement(reader: TokenReader): Statement {
  const { place } = reader;
  const phrase = reader.acceptOneOf(...Object.keys(STATEMENTS));
  if (phrase) return STATEMENTS[phrase](reader, place);
  if (reader.sees('WITH') && seesInsertAfterWith(reader)) return parseInsertAfterWith(reader);
  reader.refuse(['UPDATE', 'DELETE', 'MERGE', 'ALTER'], 'Make the table again, with CREATE OR REPLACE TABLE ... AS.');
  reader.refuse(['LOAD', 'USE', 'ANALYZE', 'REFRESH', 'DECLARE', 'BEGIN', 'CALL', 'GRANT']);
  reader.refuse([`DROP ${reader.keyword(1)}`.trim()], 'Write DROP TABLE or DROP VIEW.');
  return { kind: 'query', query: parseQuery(reader), place };
}
