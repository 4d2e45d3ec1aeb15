import MagicString from 'magic-string';
import type { Site } from '../../engine/core/common/site.ts';
import { ShippedName, type FunctionTemplate } from '../../engine/data/closures/origin.ts';
import { contextUses, partsRunOnce, type Captures } from './captures.ts';
import { findMemoTables } from './memo-tables.ts';
import { identifierOf, outerReferences, type ParsedCell } from './parse.ts';
import { declarePrivateNames, lowerPrivateName } from './private-names.ts';
import { contains, endOf, isClass, startOf, type ClassNode, type FunctionNode, type Node } from './syntax-tree.ts';
import { keepCallerFrame } from './tail-calls.ts';

export function isObjectMethod({ tree }: ParsedCell, node: Node): boolean {
  const parent = tree.parentOf(node);
  return parent.type === 'Property' && parent.value === node && (parent.method || parent.kind !== 'init');
}

function siteOf(cell: ParsedCell, node: Node): Site {
  return { cell: cell.id, line: node.loc!.start.line };
}

function shippedSource(
  cell: ParsedCell,
  node: FunctionNode | ClassNode,
  captures: Captures,
  keepsFrames: boolean,
): string {
  const { tree } = cell;
  const code = new MagicString(tree.code);
  const replace = (part: Node, text: string): void =>
    void code.update(startOf(part), endOf(part), text + tree.textOf(part).replace(/[^\n]/g, ''));

  const replaced = partsRunOnce(node);
  for (const part of replaced) replace(part, ';');
  if (isClass(node) && node.superClass) {
    replace(node.superClass, ` ${ShippedName.parent}`);
    replaced.push(node.superClass);
  }
  const kept = tree.nodesIn(node).filter((inner) => !replaced.some((part) => contains(part, inner)));
  for (const inner of kept) {
    if (keepsFrames) keepCallerFrame(tree, code, inner);
    lowerPrivateName(cell, code, inner);
  }
  for (const use of captures.outerContext) if (use.type === 'ThisExpression') replace(use, ShippedName.outerThis);
  for (const target of captures.references.filter((reference) => reference.isWrite()).map(identifierOf)) {
    replace(target, `${tree.shorthandPrefix(target)}${ShippedName.readOnly}.${target.name}`);
  }

  const isMethod = !isClass(node) && isObjectMethod(cell, node);
  const keyword = isMethod ? `${node.async ? 'async ' : ''}function${node.generator ? '*' : ''} ` : '';
  const source = keyword + code.slice(startOf(node), endOf(node));
  const privateNames = declarePrivateNames(cell, kept);
  return privateNames ? `(() => { ${privateNames} return ${source} })()` : source;
}

function findObstacle(cell: ParsedCell, node: FunctionNode | ClassNode, captures: Captures): string | undefined {
  if (isClass(node)) {
    const keys = node.body.body.flatMap((member) => ('computed' in member && member.computed ? member.key : []));
    const variable = captures.references.map(identifierOf).find((use) => keys.some((key) => contains(key, use)));
    return variable && `names a member by the variable "${variable.name}". Write the name out`;
  }
  if (captures.names.includes('arguments')) return 'uses the "arguments" of another function. Name the parameter';
  const usesSuper = contextUses(cell, node).some((use) => use.type === 'Super');
  if (!usesSuper && !captures.outerContext.some((use) => use.type === 'MetaProperty')) return undefined;
  return `uses "${usesSuper ? 'super' : 'new.target'}" away from its class. Put what it needs in a variable first`;
}

function kindOf(cell: ParsedCell, node: FunctionNode | ClassNode): FunctionTemplate['kind'] {
  if (isClass(node)) return 'class';
  if (node.type === 'ArrowFunctionExpression' || node.async || node.generator) return 'function';
  return !isObjectMethod(cell, node) && contextUses(cell, node).length > 0 ? 'constructor' : 'function';
}

function outerNamesOf(cell: ParsedCell, node: Node, captures: Captures): FunctionTemplate['outerNames'] {
  const references = outerReferences(cell, node);
  const topLevel = references.filter(({ resolved }) => !resolved || resolved.scope.type === 'module');
  const locals = references.filter((reference) => !topLevel.includes(reference));
  const namesOf = (some: typeof references): string[] => [...new Set(some.map(({ identifier }) => identifier.name))];
  return {
    locals: captures.names.filter((name) => !namesOf(topLevel).includes(name)),
    topLevel: namesOf(topLevel),
    assignedLocals: namesOf(locals.filter((reference) => reference.isWrite())),
    assignedTopLevel: namesOf(topLevel.filter((reference) => reference.isWrite())),
  };
}

/** Describes a function or class for executors. */
export function templateOf(cell: ParsedCell, node: FunctionNode | ClassNode, captures: Captures): FunctionTemplate {
  const write = captures.references.find((reference) => reference.isWrite());
  return {
    source: shippedSource(cell, node, captures, false),
    code: shippedSource(cell, node, captures, true),
    site: siteOf(cell, node),
    captures: captures.names,
    kind: kindOf(cell, node),
    memoTables: findMemoTables(cell, node),
    outerNames: outerNamesOf(cell, node, captures),
    assignment: write && { name: write.identifier.name, site: siteOf(cell, identifierOf(write)) },
    obstacle: findObstacle(cell, node, captures),
  };
}
