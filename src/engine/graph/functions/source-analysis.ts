// Static analysis of a user's function. The fields that it reads decide which columns are shipped to it. The fields
// that it returns give a graph the same columns whether or not the function is ever called.
import type { AnyNode, ArrowFunctionExpression, FunctionExpression, Pattern } from 'acorn';
import { KindlingError } from '../../core/common/errors.ts';
import type { Closure } from '../../data/closures/closure.ts';
import type { Field } from '../../data/columns/types.ts';

function isNode(value: unknown): value is AnyNode {
  return typeof value === 'object' && value !== null && 'type' in value;
}

export function childrenOf(node: AnyNode): AnyNode[] {
  return Object.values(node).flat().filter(isNode);
}

/** The name in `.name`, `["name"]` or `{ name: ... }`. */
export function staticName(key: AnyNode, computed: boolean): string | undefined {
  if (key.type === 'Literal') return String(key.value);
  return key.type === 'Identifier' && !computed ? key.name : undefined;
}

export async function parseFunction(source: string): Promise<ArrowFunctionExpression | FunctionExpression | undefined> {
  const { parseExpressionAt } = await import('acorn');
  const parse = (text: string): AnyNode | undefined => {
    try {
      return parseExpressionAt(text, 0, { ecmaVersion: 'latest' });
    } catch {
      // Such as a built-in function, whose source is not shown.
      return undefined;
    }
  };
  const method = parse(`{${source}}`);
  const [property] = method?.type === 'ObjectExpression' ? method.properties : [];
  const fn = property?.type === 'Property' ? property.value : parse(source);
  return fn?.type === 'ArrowFunctionExpression' || fn?.type === 'FunctionExpression' ? fn : undefined;
}

/** The fields that are read of one value, or everything. */
export type Reads = Map<string, Reads> | 'all';

type Path = readonly string[];

/**
 * Finds which fields of its first parameter a function can read. It follows member chains, destructuring and plain
 * aliases. Any other use of a value, such as passing it on, counts as reading all of it.
 */
class ReadFinder {
  readonly paths: Path[] = [];
  readonly aliases = new Map<string, { path: Path; binding: AnyNode }>();

  /** Records that `pattern` is assigned the value at `path`. */
  bind(pattern: Pattern, path: Path): void {
    if (pattern.type === 'Identifier' && (this.aliases.get(pattern.name)?.binding ?? pattern) === pattern) {
      this.aliases.set(pattern.name, { path, binding: pattern });
    } else if (pattern.type === 'ObjectPattern') {
      for (const property of pattern.properties) {
        const name = property.type === 'Property' ? staticName(property.key, property.computed) : undefined;
        if (property.type === 'Property' && name !== undefined) this.bind(property.value, [...path, name]);
        else this.markFullyRead(property, path);
      }
    } else this.markFullyRead(pattern, path);
  }

  visit(node: AnyNode): void {
    const path = this.pathOf(node);
    const source = node.type === 'VariableDeclarator' && node.init ? this.pathOf(node.init) : undefined;
    if (path) this.paths.push(path);
    else if (node.type === 'VariableDeclarator' && source) this.bind(node.id, source);
    else if (node.type === 'Identifier' && (node.name === 'arguments' || node.name === 'eval')) this.paths.push([]);
    else if (node.type === 'MemberExpression' && !node.computed) this.visit(node.object);
    else if (node.type === 'Property' && !node.computed) this.visit(node.value);
    else for (const child of childrenOf(node)) this.visit(child);
  }

  private markFullyRead(node: AnyNode, path: Path): void {
    this.paths.push(path);
    this.visit(node);
  }

  private pathOf(node: AnyNode): Path | undefined {
    if (node.type === 'Identifier') return this.aliases.get(node.name)?.path;
    if (node.type === 'ChainExpression') return this.pathOf(node.expression);
    if (node.type !== 'MemberExpression') return undefined;
    const object = this.pathOf(node.object);
    const name = staticName(node.property, node.computed);
    return object && name !== undefined ? [...object, name] : undefined;
  }
}

function withPath(reads: Reads, [name, ...rest]: Path): Reads {
  if (reads === 'all' || name === undefined) return 'all';
  return reads.set(name, withPath(reads.get(name) ?? new Map(), rest));
}

/** What the function with this source reads of its first parameter. */
export async function findReads(source: string): Promise<Reads> {
  const fn = await parseFunction(source);
  if (!fn) return 'all';
  const finder = new ReadFinder();
  // An alias may be used above its declaration, inside a function, so the walk repeats until it finds no new one.
  for (let known = -1; finder.aliases.size > known;) {
    known = finder.aliases.size;
    fn.params.forEach((parameter, i) => (i === 0 ? finder.bind(parameter, []) : finder.visit(parameter)));
    finder.visit(fn.body);
  }
  return finder.paths.reduce<Reads>(withPath, new Map());
}

interface ReturnAnalysis {
  /** The fields of the object literals that it returns. */
  fields: string[];
  /** Whether it may return other fields too, such as those of another function's result. */
  isOpen: boolean;
}

/** The `return` and `throw` statements of one function. */
function exitStatements(node: AnyNode): AnyNode[] {
  if (node.type === 'ReturnStatement' || node.type === 'ThrowStatement') return [node];
  return node.type.includes('Function') ? [] : childrenOf(node).flatMap(exitStatements);
}

/** The fields that `node` may give, with `undefined` for those that its source does not name. */
function fieldsOf(node: AnyNode): (string | undefined)[] {
  if (node.type === 'ReturnStatement') return node.argument ? fieldsOf(node.argument) : [];
  if (node.type === 'ThrowStatement' || node.type === 'Literal') return [];
  if (node.type === 'Identifier' && node.name === 'undefined') return [];
  if (node.type === 'ConditionalExpression') return [node.consequent, node.alternate].flatMap(fieldsOf);
  if (node.type !== 'ObjectExpression') return [undefined];
  return node.properties.map((field) =>
    field.type === 'Property' ? staticName(field.key, field.computed) : undefined,
  );
}

/** Finds the fields that a function returns. Throws if it neither returns a value nor has a side effect. */
export async function analyzeReturns(call: string, { source, isPure, site }: Closure): Promise<ReturnAnalysis> {
  const body = (await parseFunction(source))?.body;
  if (!body) return { fields: [], isOpen: true };
  const exits = body.type === 'BlockStatement' ? exitStatements(body) : [body];
  const returnsNothing = exits.every((exit) => exit.type === 'ReturnStatement' && !exit.argument);
  if (isPure && returnsNothing && childrenOf(body).length > 0) {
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
export function declaredColumns({ fields }: ReturnAnalysis, existing: readonly Field[]): string[] {
  return fields.filter((field) => !existing.some(({ name }) => name === field));
}
