// Finds what a function's source shows of its result, so that a graph has the same columns whether or not it is called.
import type { AnyNode } from 'acorn';
import type { Closure } from '../../data/closures/index.ts';
import type { Field } from '../../data/columns/types.ts';
import { KindlingError } from '../../core/common/errors.ts';
import { childrenOf, fixedName, parseFunction } from './syntax.ts';

export interface Results {
  /** The fields of the object literals that it returns. */
  fields: string[];
  /** It may return other fields too, such as those of a helper's result. */
  isOpen: boolean;
}

/** The `return` and `throw` statements of one function. */
function exitsOf(node: AnyNode): AnyNode[] {
  if (node.type === 'ReturnStatement' || node.type === 'ThrowStatement') return [node];
  return node.type.includes('Function') ? [] : childrenOf(node).flatMap(exitsOf);
}

/** The fields that `node` may give, with `undefined` for those that its source does not name. */
function fieldsOf(node: AnyNode): (string | undefined)[] {
  if (node.type === 'ReturnStatement') return node.argument ? fieldsOf(node.argument) : [];
  if (node.type === 'ThrowStatement' || node.type === 'Literal') return [];
  if (node.type === 'Identifier' && node.name === 'undefined') return [];
  if (node.type === 'ConditionalExpression') return [node.consequent, node.alternate].flatMap(fieldsOf);
  if (node.type !== 'ObjectExpression') return [undefined];
  return node.properties.map((field) => (field.type === 'Property' ? fixedName(field.key, field.computed) : undefined));
}

/** Refuses a function whose work would all be lost, since it neither returns anything nor has an effect. */
export async function findResults(call: string, { source, isPure, site }: Closure): Promise<Results> {
  const body = (await parseFunction(source))?.body;
  if (!body) return { fields: [], isOpen: true };
  const exits = body.type === 'BlockStatement' ? exitsOf(body) : [body];
  const isSilent = exits.every((exit) => exit.type === 'ReturnStatement' && !exit.argument);
  if (isPure && isSilent && childrenOf(body).length > 0) {
    throw new KindlingError(
      `The function for ${call} never returns a value, and changing its argument changes nothing in the graph. ` +
        'Add a return, or put an object in brackets, as in v => ({ total: 1 }).',
      { site },
    );
  }
  const fields = exits.flatMap(fieldsOf);
  return { fields: [...new Set(fields.filter((name) => name !== undefined))], isOpen: fields.includes(undefined) };
}

/** Whether its body is `{}`. */
export async function isEmpty({ source }: Closure): Promise<boolean> {
  const body = (await parseFunction(source))?.body;
  return body?.type === 'BlockStatement' && body.body.length === 0;
}

/** The columns that the function is sure to add, if only as nulls. */
export function addedBy({ fields }: Results, existing: readonly Field[]): string[] {
  return fields.filter((field) => !existing.some(({ name }) => name === field));
}

/** Whether the function only adds its two parameters, as `(a, b) => a + b` does. */
export async function isAddition({ source }: Closure): Promise<boolean> {
  const fn = await parseFunction(source);
  if (!fn || fn.async || fn.generator || fn.params.length !== 2) return false;
  const [only, ...others] = fn.body.type === 'BlockStatement' ? fn.body.body : [fn.body];
  const result = only?.type === 'ReturnStatement' && others.length === 0 ? only.argument : only;
  if (result?.type !== 'BinaryExpression' || result.operator !== '+') return false;
  const [a, b, left, right] = [...fn.params, result.left, result.right].map(
    (node) => node.type === 'Identifier' && node.name,
  );
  return !!a && !!b && a !== b && ((left === a && right === b) || (left === b && right === a));
}
