import type * as ESTree from 'estree';

export type Node = ESTree.Node;
export type FunctionNode = ESTree.FunctionDeclaration | ESTree.FunctionExpression | ESTree.ArrowFunctionExpression;
export type ClassNode = ESTree.ClassDeclaration | ESTree.ClassExpression;

export function startOf(node: Node): number {
  return node.range![0];
}

export function endOf(node: Node): number {
  return node.range![1];
}

export function contains(outer: Node, inner: Node): boolean {
  return startOf(outer) <= startOf(inner) && endOf(inner) <= endOf(outer);
}

export function isFunction(node: Node): node is FunctionNode {
  return ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'].includes(node.type);
}

export function isClass(node: Node): node is ClassNode {
  return node.type === 'ClassDeclaration' || node.type === 'ClassExpression';
}

export function childrenOf(node: Node): Node[] {
  return Object.values(node)
    .flat()
    .filter((child): child is Node => typeof child?.type === 'string');
}

/** The name after the dot, if the node is a member access written with one. */
export function propertyName(node: Node): string | undefined {
  return node.type === 'MemberExpression' && !node.computed && 'name' in node.property ? node.property.name : undefined;
}

/** A parsed program that can also be walked upwards. */
export class SyntaxTree {
  /** Parents come before their children. */
  readonly nodes: Node[] = [];
  private readonly parents = new Map<Node, Node>();

  constructor(
    readonly code: string,
    readonly program: ESTree.Program,
  ) {
    const stack: Node[] = [program];
    for (let node = stack.pop(); node; node = stack.pop()) {
      this.nodes.push(node);
      for (const child of childrenOf(node).reverse()) {
        this.parents.set(child, node);
        stack.push(child);
      }
    }
  }

  parentOf(node: Node): Node {
    return this.parents.get(node) ?? this.program;
  }

  /** Innermost first, ending with the program. */
  ancestorsOf(node: Node): Node[] {
    const ancestors: Node[] = [];
    for (let parent = this.parents.get(node); parent; parent = this.parents.get(parent)) ancestors.push(parent);
    return ancestors;
  }

  nodesIn(root: Node): Node[] {
    const first = this.nodes.indexOf(root);
    let end = first + 1;
    while (end < this.nodes.length && contains(root, this.nodes[end])) end++;
    return this.nodes.slice(first, end);
  }

  textOf(node: Node): string {
    return this.code.slice(startOf(node), endOf(node));
  }

  /** The offset of the next `token` outside comments. No string may lie between `from` and it. */
  findToken(token: string, from: number): number {
    const commentOrCharacter = /\/\/.*|\/\*[^]*?\*\/|[^]/y;
    commentOrCharacter.lastIndex = from;
    while (!this.code.startsWith(token, commentOrCharacter.lastIndex)) commentOrCharacter.test(this.code);
    return commentOrCharacter.lastIndex;
  }

  /** What must precede a replacement for this variable: `x: ` if it stands as `{ x }` or `{ x = 1 }`. */
  shorthandPrefix(identifier: ESTree.Identifier): string {
    const [parent, grandparent] = this.ancestorsOf(identifier);
    const holder = parent.type === 'AssignmentPattern' && parent.left === identifier ? grandparent : parent;
    return holder.type === 'Property' && holder.shorthand ? `["${identifier.name}"]: ` : '';
  }
}
