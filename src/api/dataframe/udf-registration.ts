import { checkArgument, is } from '../../engine/core/common/options.ts';
import { captureClosure } from '../../engine/data/closures/closure.ts';
import { FUNCTIONS } from '../../engine/sql/analysis/function-table.ts';
import type { UdfDefinition } from '../../engine/sql/syntax/ast.ts';
import type { Session } from '../session/session.ts';
import type { Column } from './column/column.ts';
import type { ColumnOrNumber } from './functions/parameters.ts';
import { columnFunctionOf, definitionOf } from './functions/udf.ts';

export function registerFunction(session: Session, definition: UdfDefinition): void {
  const name = definition.name.toLowerCase();
  if (FUNCTIONS.has(name))
    session.notify(`As on Spark, your function now takes the place of the built-in ${name}, in SQL and in F.`);
  session.functions.set(name, definition);
}

/** `spark.udf`: JavaScript functions for SQL. */
export class UDFRegistration {
  readonly #session: Session;

  constructor(session: Session) {
    this.#session = session;
  }

  /**
   * Lets SQL and expression strings call a function by a name, in this cell and those below. The function and its `type`
   * are as for `F.udf`, and so is the result. It keeps the values that its variables have now.
   */
  // oxlint-disable-next-line typescript/no-explicit-any -- a column's type is not known before an action
  register(name: string, fn: (...values: any[]) => unknown, type?: string): (...columns: ColumnOrNumber[]) => Column {
    checkArgument('The name of a function', name, {
      expected: 'one word of letters, digits and _',
      accepts: (value) => typeof value === 'string' && /^[\p{L}_][\p{L}\p{M}\p{N}_]*$/u.test(value),
    });
    checkArgument('The function given to udf.register', fn, is.function);
    if (type !== undefined) checkArgument('The type given to udf.register', type, is.text);
    const { closure, returns } = definitionOf(fn, type);
    const captured = typeof closure === 'function' ? captureClosure(closure, this.#session.nextSeed()) : closure;
    const definition = { name, closure: captured, returns };
    registerFunction(this.#session, definition);
    return columnFunctionOf(definition);
  }
}
