import { INT, sameType, typeName } from '../../data/columns/data-types.ts';
import { boundText, constant, lambda, type Bound } from '../bound.ts';
import { allowsCount, byName } from '../functions/entry.ts';
import { HIGHER_ORDER_FUNCTIONS, type LambdaType } from '../functions/higher-order.ts';
import type { Call, Expression, ExpressionOf } from '../syntax/ast.ts';
import { errorAt } from '../syntax/place.ts';
import { apply, castTo, mismatch } from './typing.ts';

const HIGHER_ORDER = byName(HIGHER_ORDER_FUNCTIONS);

export function takesLambdas(name: string): boolean {
  return HIGHER_ORDER.has(name);
}

/** Binds the calls that take lambdas, and knows the variables of the lambdas that it is inside. */
export class LambdaScope {
  /** Outermost first. A variable is known by its position here, so that equal lambdas bind to equal expressions. */
  private variables: { name: string; value: Bound }[] = [];

  constructor(private readonly resolve: (expression: Expression) => Promise<Bound>) {}

  get isOpen(): boolean {
    return this.variables.length > 0;
  }

  find({ name, place }: ExpressionOf<'variable'>): Bound {
    const found = this.variables.findLast((variable) => variable.name === name);
    if (found) return found.value;
    throw errorAt(
      place,
      `The lambda's parameter ${name} cannot be used in an aggregate, in a window or outside its lambda. Use explode to get rows.`,
    );
  }

  /** Runs `bind` with no variable in scope, for what is computed once for a whole row. */
  outside<T>(bind: () => Promise<T>): Promise<T> {
    return this.within([], bind);
  }

  async bindCall({ name, args, place }: Call): Promise<Bound> {
    const called = HIGHER_ORDER.get(name)!;
    const { parameters } = called;
    if (
      !allowsCount(called, args.length) ||
      args.some((arg, i) => (arg.kind === 'lambda') !== (parameters[i].kind === 'lambda'))
    ) {
      const usage = parameters.map(
        (parameter) =>
          (parameter.kind === 'lambda' ? 'a lambda' : 'a value') + (parameter.isOptional ? ' (optional)' : ''),
      );
      throw errorAt(place, `${name} takes these arguments: ${usage.join(', ')}. A lambda is written as in x -> x + 1.`);
    }
    const bound: Bound[] = [];
    for (const arg of args) if (arg.kind !== 'lambda') bound.push(await this.resolve(arg));
    const signature = called.definition.resolve(bound.map(({ type }) => type));
    if (!signature) throw mismatch(name, bound, place);
    for (const [i, arg] of args.filter((candidate) => candidate.kind === 'lambda').entries())
      bound.push(await this.bindLambda(name, arg, signature.lambdas[i]));
    return apply(name, bound, place);
  }

  private async within<T>(variables: LambdaScope['variables'], bind: () => Promise<T>): Promise<T> {
    const outer = this.variables;
    this.variables = variables;
    try {
      return await bind();
    } finally {
      this.variables = outer;
    }
  }

  private async bindLambda(caller: string, written: ExpressionOf<'lambda'>, expected: LambdaType): Promise<Bound> {
    const { parameters: names, place } = written;
    const { parameters: types, isLastOptional, returns } = expected;
    const counts = isLastOptional ? [types.length - 1, types.length] : [types.length];
    if (!counts.includes(names.length))
      throw errorAt(
        place,
        `The lambda of ${caller} must have ${counts.join(' or ')} parameters, but it has ${names.length}.`,
      );
    const own = names.map((name, i) => {
      const args = [constant(this.variables.length + i, INT)];
      return { name, value: { kind: 'call', name: '$variable', args, type: types[i], risk: 'safe' } as Bound };
    });
    const body = await this.within([...this.variables, ...own], () => this.resolve(written.body));
    if (returns && body.type.kind !== 'null' && !sameType(body.type, returns)) {
      const advice =
        caller === 'aggregate' || caller === 'reduce' ? 'Cast the starting value, or the result.' : 'Cast it.';
      throw errorAt(
        place,
        `The lambda of ${caller} must give ${typeName(returns)}, but ${boundText(body)} is of type ${typeName(body.type)}. ${advice}`,
      );
    }
    return lambda(
      returns ? castTo(body, returns) : body,
      own.map(({ value }) => value),
    );
  }
}
