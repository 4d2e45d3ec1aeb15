import type * as ESTree from 'estree';
import MagicString from 'magic-string';
import { ShippedName, type FunctionTemplate } from '../../engine/data/closures/origin.ts';
import { findCallback } from './callbacks.ts';
import { findCaptures } from './captures.ts';
import { methodMark } from './cell-runtime.ts';
import { ColumnOperators, GUARD_IN_MESSAGE, GUARDS } from './column-operators.ts';
import { identifierOf, outerReferences, type ParsedCell } from './parse.ts';
import { declarePrivateNames, lowerPrivateName } from './private-names.ts';
import { endOf, isClass, isFunction, startOf, type ClassNode, type FunctionNode, type Node } from './syntax-tree.ts';
import { keepCallerFrame } from './tail-calls.ts';
import { isObjectMethod, templateOf } from './template.ts';

const RUNTIME = '$kindling';
const POLL = '$kindling_poll';
const CURRENT_POLL = `${RUNTIME}.currentPoll()`;
const KEEP_POLL = `const ${POLL} = ${CURRENT_POLL};`;
const ABOVE = '$kindling_above_';
const ABOVE_IN_MESSAGE = /\(0 ?, \$kindling_above_(\S+?)\.value\)|\$kindling_above_(\S+?)\.value/g;

const ENDS_IN_SEMICOLON =
  /^(?:(?:Expression|Return|Throw|Break|Continue|DoWhile|Debugger)Statement|VariableDeclaration|PropertyDefinition)$/;

export interface InstrumentedCell {
  /** An async function expression. It takes a `CellRuntime`, and then a `Binding` for each name from above. */
  code: string;
  templates: (() => FunctionTemplate)[];
}

/** Undoes the renaming in a message that quotes code, such as "rdd.mop is not a function". */
export function withOriginalNames(message: string): string {
  return message
    .replace(ABOVE_IN_MESSAGE, '$1$2')
    .replace(GUARD_IN_MESSAGE, '(...)')
    .replaceAll(`${RUNTIME}.resume(...)`, '(await ...)');
}

/** Rewrites a cell for the kernel, without moving any line. Nodes are visited parents first, so wrappers nest. */
class Instrumenter {
  private readonly code: MagicString;
  private readonly templates: (() => FunctionTemplate)[] = [];
  private readonly usesFromAbove: Set<Node>;
  private readonly columnOperators: ColumnOperators;

  constructor(
    private readonly cell: ParsedCell,
    private readonly above: ReadonlySet<string>,
  ) {
    this.code = new MagicString(cell.tree.code);
    this.columnOperators = new ColumnOperators(cell.tree, this.code);
    const free = outerReferences(cell, cell.tree.program).map(identifierOf);
    this.usesFromAbove = new Set(free.filter(({ name }) => above.has(name)));
  }

  run(defines: string[]): InstrumentedCell {
    const { nodes, program } = this.cell.tree;
    const last = program.body.findLast((statement) => statement.type !== 'EmptyStatement');
    if (last?.type === 'ExpressionStatement') this.code.appendRight(startOf(last), `return ${RUNTIME}.result = `);
    for (const node of nodes) this.visit(node);

    const parameters = [RUNTIME, ...[...this.above].map((name) => ABOVE + name)];
    const definitions = defines.map(
      (name) => `${RUNTIME}.define("${name}", () => ${name}, ($kindling_value) => { ${name} = $kindling_value });`,
    );
    const guards = `const ${GUARDS} = ${RUNTIME}.guards;${this.columnOperators.declaration}`;
    const prologue = `'use strict';${KEEP_POLL}${guards}${definitions.join('')}${declarePrivateNames(this.cell, nodes)}`;
    const code = `(async function (${parameters.join()}) {${prologue}${this.code.toString()}\n})`;
    return { code, templates: this.templates };
  }

  private visit(node: Node): void {
    // A wrapper's brackets could otherwise join a statement to the next line.
    if (this.cell.missingSemicolons.has(endOf(node)) && ENDS_IN_SEMICOLON.test(node.type)) this.wrap(node, '', ';');
    keepCallerFrame(this.cell.tree, this.code, node);
    this.columnOperators.visit(node);
    lowerPrivateName(this.cell, this.code, node);
    if (isFunction(node)) this.visitFunction(node);
    else if (isClass(node)) this.visitClass(node);
    else if (node.type === 'CallExpression') this.visitCall(node);
    else if (node.type === 'ObjectExpression') this.visitObject(node);
    else if (node.type === 'Identifier' && this.usesFromAbove.has(node)) this.visitUseFromAbove(node);
    else if (node.type === 'AwaitExpression') this.visitAwait(node);
    else if (node.type === 'PropertyDefinition') this.pollInField(node);
    // Polling in `catch` keeps the cell's own handlers from swallowing a stop.
    else if (node.type === 'CatchClause') this.atStartOf(node.body, `${this.pollAt(node)}();`);
    else if (/^(?:For|ForIn|ForOf|While|DoWhile)Statement$/.test(node.type)) {
      this.wrap((node as ESTree.WhileStatement).body, `{${this.pollAt(node)}();`, '}');
    }
  }

  private wrap(node: Node, opening: string, closing: string): void {
    this.code.appendRight(startOf(node), opening).prependLeft(endOf(node), closing);
  }

  private atStartOf(block: Node, statement: string): void {
    if (block.type === 'Program') this.code.prepend(statement);
    else if (block.type === 'BlockStatement') this.code.appendLeft(startOf(block) + 1, statement);
    else if (block.type === 'StaticBlock') this.code.prependRight(startOf(block.body[0]), statement);
    else if (block.type === 'SwitchCase') this.code.prependRight(startOf(block.consequent[0]), statement);
  }

  /** Async code may outlive its run, so it polls the run that started it. Other code polls the current run. */
  private pollAt(node: Node): string {
    const owner = this.cell.tree.ancestorsOf(node).find(isFunction);
    return !owner || owner.async ? POLL : CURRENT_POLL;
  }

  private visitAwait(node: ESTree.AwaitExpression): void {
    this.wrap(node, `${RUNTIME}.resume(${this.pollAt(node)}, `, ')');
    this.wrap(node.argument, ` ${RUNTIME}.suspend((`, `), ${node.loc!.start.line})`);
  }

  private visitCall(call: ESTree.CallExpression): void {
    const callback = findCallback(call);
    if (callback) this.wrap(callback.node, `${RUNTIME}.asCallback((`, `), ${callback.count})`);
  }

  private visitUseFromAbove(identifier: ESTree.Identifier): void {
    const { tree } = this.cell;
    const parent = tree.parentOf(identifier);
    const access = `${ABOVE}${identifier.name}.value`;
    const isCalled =
      (parent.type === 'CallExpression' && parent.callee === identifier) || parent.type === 'TaggedTemplateExpression';
    const text = isCalled ? `(0, ${access})` : tree.shorthandPrefix(identifier) + access;
    this.code.update(startOf(identifier), endOf(identifier), text);
  }

  /** Gives the number of the node's template, and the code of a function that reads its captures. */
  private describe(node: FunctionNode | ClassNode): [template: number, reader: string] {
    const captures = findCaptures(this.cell, node, this.above);
    let template: FunctionTemplate | undefined;
    this.templates.push(() => (template ??= templateOf(this.cell, node, captures)));
    const cases = captures.names.map((name, index) => {
      const isFromAbove = captures.references.some(
        (reference) => reference.identifier.name === name && this.usesFromAbove.has(identifierOf(reference)),
      );
      const read = isFromAbove ? `${ABOVE}${name}.value` : name;
      return `$kindling_index === ${index} ? ${name === ShippedName.outerThis ? 'this' : read} : `;
    });
    return [this.templates.length - 1, `($kindling_index) => ${cases.join('')}0`];
  }

  private visitFunction(node: FunctionNode): void {
    const parent = this.cell.tree.parentOf(node);
    const name = ('id' in node && node.id?.name) || impliedName(node, parent);
    if (node.type === 'FunctionDeclaration') {
      this.atStartOf(parent, `${RUNTIME}.recordFunction(${name}, ${this.describe(node).join()});`);
    } else if (parent.type !== 'MethodDefinition' && !isObjectMethod(this.cell, node)) {
      // A function passed as an argument gets no inferred name, so it is routed through a property of that name.
      const isNamed = name !== undefined && name !== '__proto__';
      const [opening, closing] = isNamed ? [`{ ${name}: `, ` }.${name}`] : ['', ''];
      this.wrap(node, `(${RUNTIME}.recordFunction(${opening}`, `${closing}, ${this.describe(node).join()}))`);
    }
    this.addPrologue(node);
  }

  /** Every function polls, since any can be part of a recursion or be called without end by a built-in. */
  private addPrologue(node: FunctionNode): void {
    const poll = node.async ? `${KEEP_POLL}${POLL}();` : `${CURRENT_POLL}();`;
    const prologue = poll + this.columnOperators.declaration;
    if (node.body.type === 'BlockStatement') return this.atStartOf(node.body, prologue);
    const lastParameter = node.params.at(-1);
    const arrow = this.cell.tree.findToken('=>', lastParameter ? endOf(lastParameter) : startOf(node));
    this.code.appendLeft(arrow + '=>'.length, `{${prologue}return (`).prependLeft(endOf(node), ')}');
  }

  /** A class can recurse through its fields alone. */
  private pollInField({ value }: ESTree.PropertyDefinition): void {
    if (value && !isFunction(value) && !isClass(value)) this.wrap(value, `(${CURRENT_POLL}(), `, ')');
  }

  private visitClass(node: ClassNode): void {
    this.code.appendLeft(
      startOf(node.body) + 1,
      `static { ${RUNTIME}.recordClass(this, ${this.describe(node).join()}) }`,
    );
  }

  private visitObject(node: ESTree.ObjectExpression): void {
    const readers: string[] = [];
    for (const property of node.properties) {
      if (property.type !== 'Property' || !isObjectMethod(this.cell, property.value)) continue;
      const [template, reader] = this.describe(property.value as ESTree.FunctionExpression);
      this.code.appendRight(startOf(property.value), methodMark(template));
      readers.push(`${template}: ${reader}`);
    }
    if (readers.length > 0) this.wrap(node, `(${RUNTIME}.recordMethods(`, `, { ${readers.join()} }))`);
  }
}

/** The name that JavaScript gives an anonymous function from its position. */
function impliedName(node: Node, parent: Node): string | undefined {
  let target: Node | undefined;
  if (parent.type === 'VariableDeclarator') target = parent.id;
  else if (parent.type === 'AssignmentExpression' || parent.type === 'AssignmentPattern') target = parent.left;
  else if ('key' in parent && parent.value === node && !parent.computed) target = parent.key;
  return target?.type === 'Identifier' ? target.name : undefined;
}

/** `above` holds the names that the cell uses and that a cell above it defines. */
export function instrument(cell: ParsedCell, defines: string[], above: ReadonlySet<string>): InstrumentedCell {
  return new Instrumenter(cell, above).run(defines);
}
