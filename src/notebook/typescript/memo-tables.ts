import type { Reference, Variable } from 'eslint-scope';
import type { ParsedCell } from './parse.ts';
import { childrenOf, contains, isFunction, propertyName, type Node } from './syntax-tree.ts';

/** One entry of a table, however it is spelt: `table[key]`, `table.key` or `table.get(key)`. */
interface Entry {
  /** The variable or property that changes when the entry is stored. */
  name: string;
  /** Equal for two mentions of the same entry. */
  text: string;
  /** What picks the entry: the table and the key. */
  address: Node[];
}

/** An entry on which one of these is called is being gathered into, and is no memo. */
const GATHERING_METHODS = new Set(['push', 'pop', 'shift', 'unshift', 'splice', 'set', 'add', 'delete', 'clear']);

/** Ways to pack several values into one key, as in `${a},${b}`, `i * n + j` and `[a, b].join()`. */
const PACKING_OPERATORS = new Set(['+', '*', '<<', '|']);
const PACKING_CALLS = new Set(['join', 'stringify', 'String', 'toString']);

function packsItsParts(node: Node): boolean {
  if (node.type === 'BinaryExpression') return PACKING_OPERATORS.has(node.operator);
  if (node.type === 'CallExpression') return PACKING_CALLS.has(lastNameOf(node.callee) ?? '');
  if (node.type === 'MemberExpression') return PACKING_CALLS.has(propertyName(node) ?? '');
  return ['TemplateLiteral', 'ArrayExpression', 'SpreadElement'].includes(node.type);
}

function lastNameOf(node: Node): string | undefined {
  return node.type === 'Identifier' ? node.name : propertyName(node);
}

/** Finds one function's memo tables: it stores a value that depends only on the key, and returns that entry. */
class MemoFinder {
  private readonly nodes: Node[];
  private readonly variables = new Map<Node, Variable | null>();

  constructor(
    private readonly cell: ParsedCell,
    private readonly root: Node,
  ) {
    this.nodes = cell.tree.nodesIn(root);
    for (const { references } of cell.scopes.scopes) {
      for (const { identifier, resolved } of references) this.variables.set(identifier as Node, resolved);
    }
  }

  find(): string[] {
    const stores = this.nodes.flatMap((node) => this.storeAt(node) ?? []);
    const suspects = stores.filter(({ entry, value }) => !this.isMemo(entry, value)).map(({ entry }) => entry.name);
    return [...new Set(stores.map(({ entry }) => entry.name))].filter((name) => !suspects.includes(name));
  }

  private entryOf(table: Node, key: Node): Entry | undefined {
    const { tree } = this.cell;
    const name = lastNameOf(table);
    if (name === undefined) return undefined;
    return { name, text: `${tree.textOf(table)}[${tree.textOf(key)}]`, address: [table, key] };
  }

  private entryAt(node: Node, method: 'get' | 'set'): Entry | undefined {
    if (node.type === 'MemberExpression') {
      const name = propertyName(node);
      return name
        ? { name, text: this.cell.tree.textOf(node), address: [node.object] }
        : this.entryOf(node.object, node.property);
    }
    if (node.type !== 'CallExpression' || node.callee.type !== 'MemberExpression') return undefined;
    const [key] = node.arguments;
    return key && propertyName(node.callee) === method ? this.entryOf(node.callee.object, key) : undefined;
  }

  private storeAt(node: Node): { entry: Entry; value: Node } | undefined {
    if (node.type === 'AssignmentExpression') {
      const entry = this.entryAt(node.left, 'set');
      return entry && { entry, value: node.right };
    }
    if (node.type !== 'CallExpression' || node.arguments.length !== 2) return undefined;
    const entry = this.entryAt(node, 'set');
    return entry && { entry, value: node.arguments[1] };
  }

  private isMemo(entry: Entry, stored: Node): boolean {
    const uses = this.nodes.filter((node) => this.standsFor(entry, node));
    return (
      !this.buildsOn(entry, stored) &&
      this.followsFromKey(entry, stored) &&
      !uses.some((use) => this.isChanged(use)) &&
      uses.some((use) => this.isReturned(use))
    );
  }

  private writesTo(node: Node): Reference[] {
    const references = this.variables.get(node)?.references ?? [];
    return references.filter(({ writeExpr }) => writeExpr && contains(this.root, writeExpr));
  }

  private valuesGivenTo(node: Node): Node[] {
    return this.writesTo(node).map(({ writeExpr }) => writeExpr as Node);
  }

  /**
   * Whether the value uses the function's arguments only as the key does. If not, as in `first[key] ??= value`, the
   * entry depends on which record came first, and each partition would have its own answer.
   */
  private followsFromKey({ address }: Entry, stored: Node): boolean {
    const { tree } = this.cell;
    const known = new Set(address);
    for (const node of known) {
      const wholeValues = this.writesTo(node).flatMap(({ writeExpr, partial }) => (partial ? [] : (writeExpr as Node)));
      const parts = address[0] === node || packsItsParts(node) ? childrenOf(node) : wholeValues;
      for (const part of parts) known.add(part);
    }
    const knownTexts = new Set([...known].map((node) => tree.textOf(node)));
    const used = new Set([stored]);
    for (const node of used) {
      if (knownTexts.has(tree.textOf(node))) continue;
      if (this.isArgument(node, stored)) return false;
      for (const part of [...childrenOf(node), ...this.valuesGivenTo(node)]) used.add(part);
    }
    return true;
  }

  /** Whether the node names a parameter of a function that runs anew for each `stored` value. */
  private isArgument(node: Node, stored: Node): boolean {
    const [definition] = this.variables.get(node)?.defs ?? [];
    const owner = definition?.type === 'Parameter' && (definition.node as Node);
    return owner && contains(this.root, owner) && contains(owner, stored);
  }

  /** Whether the node is the entry, or a variable that was assigned the entry. */
  private standsFor(entry: Entry, node: Node): boolean {
    return [node, ...this.valuesGivenTo(node)].some((value) => this.entryAt(value, 'get')?.text === entry.text);
  }

  /** Whether the value is worked out from the entry's earlier value, as a count is, or from the table's size. */
  private buildsOn(entry: Entry, value: Node, seen = new Set<Node>()): boolean {
    if (seen.has(value) || isFunction(value)) return false;
    seen.add(value);
    if (this.isSizeOf(entry, value)) return true;
    const parts = childrenOf(value);
    if (parts.some((part) => this.standsFor(entry, part))) return true;
    return [...parts, ...this.valuesGivenTo(value)].some((part) => this.buildsOn(entry, part, seen));
  }

  private isSizeOf({ name }: Entry, node: Node): boolean {
    if (node.type !== 'MemberExpression' || !['size', 'length'].includes(propertyName(node) ?? '')) return false;
    const table = node.object.type === 'CallExpression' ? node.object.arguments[0] : node.object;
    return table !== undefined && lastNameOf(table) === name;
  }

  private isChanged(use: Node): boolean {
    const parent = this.cell.tree.parentOf(use);
    if (parent.type === 'UpdateExpression') return true;
    if (parent.type === 'AssignmentExpression' && parent.left === use) {
      return !['=', '??=', '||='].includes(parent.operator) || this.isChanged(parent);
    }
    if (parent.type !== 'MemberExpression' || parent.object !== use) return false;
    const grandparent = this.cell.tree.parentOf(parent);
    const isAssigned = grandparent.type === 'AssignmentExpression' && grandparent.left === parent;
    return isAssigned || GATHERING_METHODS.has(propertyName(parent) ?? '') || this.isChanged(parent);
  }

  private isReturned(use: Node): boolean {
    const ancestors = this.cell.tree.ancestorsOf(use);
    const [parent] = ancestors;
    if (parent.type === 'AssignmentExpression' && parent.left === use) {
      // `x => (last = x)` returns what it stores, but never looks it up.
      if (parent.operator === '=') return false;
    }
    const holder = ancestors.find((node) => isFunction(node) || node.type.endsWith('Statement'));
    return holder?.type === 'ReturnStatement' || holder?.type === 'ArrowFunctionExpression';
  }
}

/**
 * The names of the variables and properties that a function uses as memo tables. Filling one in is the only change to
 * captured data that a task may make, since nobody expects to see it back in the notebook.
 */
export function findMemoTables(cell: ParsedCell, root: Node): string[] {
  return new MemoFinder(cell, root).find();
}
