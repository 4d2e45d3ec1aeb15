import type { Reference } from 'eslint-scope';
import { ShippedName } from '../../engine/data/closures/origin.ts';
import { identifierOf, outerReferences, type ParsedCell } from './parse.ts';
import { contains, isClass, propertyName, type ClassNode, type FunctionNode, type Node } from './syntax-tree.ts';

/** What one function or class captures from the enclosing scopes. */
export interface Captures {
  /** The captured names, in the order in which the kernel reads them. */
  names: string[];
  references: Reference[];
  /** In an arrow function, the uses of the enclosing function's `this`, `super` and `new.target`. */
  outerContext: Node[];
}

/** The parts of a class that run when it is declared. Their results are sent, so that they do not run again. */
export function partsRunOnce(node: Node): Node[] {
  if (!isClass(node)) return [];
  return node.body.body.filter(
    (member) => member.type === 'StaticBlock' || (member.type === 'PropertyDefinition' && member.static),
  );
}

/** The uses of `this`, `super` and `new.target` that mean the same as they would directly in `root`. */
export function contextUses({ tree }: ParsedCell, root: FunctionNode): Node[] {
  const hasOwnContext = (node: Node): boolean =>
    ['FunctionDeclaration', 'FunctionExpression', 'ClassBody'].includes(node.type);
  return tree
    .nodesIn(root)
    .filter((node) => ['ThisExpression', 'Super', 'MetaProperty'].includes(node.type))
    .filter((use) => tree.ancestorsOf(use).find((node) => node === root || hasOwnContext(node)) === root);
}

/** Executors have the same globals, except that each task has a console and a `Math.random` of its own. */
function differsInTasks({ tree }: ParsedCell, reference: Reference): boolean {
  const identifier = identifierOf(reference);
  if (identifier.name !== 'Math') return identifier.name === 'console';
  return (propertyName(tree.parentOf(identifier)) ?? 'random') === 'random';
}

export function findCaptures(cell: ParsedCell, node: FunctionNode | ClassNode, above: ReadonlySet<string>): Captures {
  const notSent = [...partsRunOnce(node), ...(isClass(node) && node.superClass ? [node.superClass] : [])];
  const references = outerReferences(cell, node)
    .filter((reference) => !notSent.some((part) => contains(part, identifierOf(reference))))
    .filter(
      (reference) => reference.resolved || above.has(reference.identifier.name) || differsInTasks(cell, reference),
    );
  const outerContext = node.type === 'ArrowFunctionExpression' ? contextUses(cell, node) : [];
  const names = new Set(references.map(({ identifier }) => identifier.name));
  if (outerContext.some((use) => use.type === 'ThisExpression')) names.add(ShippedName.outerThis);
  return { names: [...names], references, outerContext };
}
