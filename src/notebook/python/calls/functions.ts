import { seeded } from '../../../api/dataframe/build-plan.ts';
import { Column } from '../../../api/dataframe/column/column.ts';
import { columnReference, expressionOf, here, operandOf } from '../../../api/dataframe/column/expressions.ts';
import { withFallbacks } from '../../../api/dataframe/functions/from-table.ts';
import { DOUBLE, isPlainObject } from '../../../engine/data/columns/data-types.ts';
import type { DataType } from '../../../engine/data/columns/types.ts';
import { FUNCTIONS } from '../../../engine/sql/analysis/function-table.ts';
import { call, connect, literal, type Call, type Expression } from '../../../engine/sql/syntax/ast.ts';
import { operate } from '../../../engine/sql/syntax/chains.ts';
import { parseExpressionText, parseTypeText } from '../../../engine/sql/syntax/parse.ts';
import { sqlType } from '../../../spark-export/text/sql.ts';
import { columnText, writtenAs } from './column-text.ts';
import type { CallContext } from './context.ts';

const ARITHMETIC = new Set(['+', '-', '*', '/', '%']);

/** As `_kindling/columns.py` sends it: a column, a column's name, a double, or any other constant as itself. */
function read(argument: unknown): Expression {
  if (!isPlainObject(argument)) return operandOf(argument);
  return 'name' in argument ? columnReference(argument.name as string) : literal(argument.double as number, DOUBLE);
}

function build(name: string, args: Expression[]): Call {
  if (name === 'and' || name === 'or') return connect(name, args[0], args[1], here());
  if (name === 'negative') return { ...call(name, args, here()), isByName: true };
  return ARITHMETIC.has(name) ? operate(name, args[0], args[1], here()) : call(name, args, here());
}

/** What `Column` and `pyspark.sql.functions` are made of. Unlike `F`, it gives constants the types that PySpark does. */
export const functionCalls = ({ session }: CallContext): Record<string, unknown> => ({
  descriptions: (): Map<string, string | undefined> =>
    new Map(Array.from(FUNCTIONS, ([name, { description }]) => [name, description])),

  /** As in PySpark, a random column has one seed, wherever it is used. */
  call(name: string, given: unknown[], traits: Pick<Call, 'distinct' | 'ignoreNulls'>): Column {
    const args = withFallbacks(name, given).flatMap((argument) => (argument === undefined ? [] : read(argument)));
    return new Column({ ...seeded(session, build(name, args)), ...traits });
  },

  constant: (value: unknown): Column => new Column(read(value)),

  parse(text: string): Column {
    const expression = parseExpressionText(text);
    writtenAs.set(expression, text);
    return new Column(expression);
  },

  /** Undefined unless the column is a CASE that has no ELSE yet. */
  continueCase(column: Column, more: unknown[]): Column | undefined {
    const open = expressionOf(column);
    const isOpen = open.kind === 'call' && open.name === 'case' && open.args.length % 2 === 0;
    return isOpen ? new Column(call('case', [...open.args, ...more.map(read)], here())) : undefined;
  },

  cast(column: Column, type: DataType | string, orNull: boolean): Column {
    const target = typeof type === 'string' ? parseTypeText(type) : type;
    return new Column({ kind: 'cast', operand: expressionOf(column), target, orNull, place: here() });
  },

  variables: (names: string[]): Column[] => names.map((name) => new Column({ kind: 'variable', name, place: here() })),

  lambda: (parameters: string[], body: Column): Column =>
    new Column({ kind: 'lambda', parameters, body: expressionOf(body), place: here() }),

  describe: columnText,
  typeText: sqlType,
});
