import type { Document } from '../backend.ts';
import { fail } from './errors.ts';

/** Gives undefined for a missing value. */
export interface Expression {
  (root: Document): unknown;
  /** Whether its last result is a double to the server, even if it is whole. */
  gaveDouble?: boolean;
}

/** The variables that an expression may use, by name. */
export type Scope = Record<string, Expression>;

/** `compile` takes a subexpression, and the variables that it sees beyond the operator's own. */
export type ExpressionOperator = (
  operand: unknown,
  compile: (part: unknown, variables?: Scope) => Expression,
  name: string,
) => Expression;

export function systemScope(): Scope {
  const now = new Date();
  return { ROOT: (root) => root, CURRENT: (root) => root, REMOVE: () => undefined, NOW: () => now };
}

/** A variable that its operator sets before it evaluates the expressions that use it. */
export class Variable {
  value: unknown;
  readonly scope: Scope;

  constructor(name: string) {
    if (!/^[a-z\P{ASCII}][\w\P{ASCII}]*$/u.test(name))
      fail(`"${name}" cannot name a variable. Start with a lower-case letter, and go on with letters, digits or "_".`);
    this.scope = { [name]: () => this.value };
  }
}

/** The variables of a `let`: their scope, and a function that sets them for a document. */
export function declareVariables(
  definitions: Document,
  compile: (part: unknown) => Expression,
): { scope: Scope; bind(root: Document): void } {
  const declared = Object.entries(definitions).map(([name, part]) => ({
    variable: new Variable(name),
    evaluate: compile(part),
  }));
  return {
    scope: Object.assign({}, ...declared.map(({ variable }) => variable.scope)),
    bind(root) {
      for (const { variable, evaluate } of declared) variable.value = evaluate(root);
    },
  };
}
