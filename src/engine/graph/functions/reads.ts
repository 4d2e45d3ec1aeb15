// Finds which fields of its first parameter a function can read. It follows member chains, destructuring and plain
// aliases. Any other use of a value, such as passing it on, counts as reading all of it.
import type { AnyNode, Pattern } from 'acorn';
import { childrenOf, fixedName, parseFunction } from './syntax.ts';

/** The fields that are read of one value, or everything. */
export type Reads = Map<string, Reads> | 'all';

type Path = readonly string[];

class ReadFinder {
  readonly paths: Path[] = [];
  readonly aliases = new Map<string, { path: Path; binding: AnyNode }>();

  /** Takes `pattern` to be given the value at `path`. */
  bind(pattern: Pattern, path: Path): void {
    if (pattern.type === 'Identifier' && (this.aliases.get(pattern.name)?.binding ?? pattern) === pattern) {
      this.aliases.set(pattern.name, { path, binding: pattern });
    } else if (pattern.type === 'ObjectPattern') {
      for (const property of pattern.properties) {
        const name = property.type === 'Property' ? fixedName(property.key, property.computed) : undefined;
        if (property.type === 'Property' && name !== undefined) this.bind(property.value, [...path, name]);
        else this.giveUp(property, path);
      }
    } else this.giveUp(pattern, path);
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

  private giveUp(node: AnyNode, path: Path): void {
    this.paths.push(path);
    this.visit(node);
  }

  private pathOf(node: AnyNode): Path | undefined {
    if (node.type === 'Identifier') return this.aliases.get(node.name)?.path;
    if (node.type === 'ChainExpression') return this.pathOf(node.expression);
    if (node.type !== 'MemberExpression') return undefined;
    const object = this.pathOf(node.object);
    const name = fixedName(node.property, node.computed);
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
