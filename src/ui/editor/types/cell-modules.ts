import { typescript as ts, type Node } from 'monaco-editor/languages/features/typescript/lib/typescriptServices';
import type { Cell } from '../../../notebook/cell.ts';

/** A cell as TypeScript sees it: a module that imports the nearest definition of each name above, and exports its own. */
export interface CellModule {
  text: string;
  /** Where the cell's source begins and ends in the text. */
  start: number;
  end: number;
}

export interface CellShape {
  /** The names that the cell defines, each with whether it can be assigned to. */
  names: Map<string, boolean>;
  /** Whether the whole cell is an object literal, which would otherwise parse as a block. */
  isObject: boolean;
}

const IDENTIFIER = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;

function parse(source: string): ReturnType<typeof ts.createSourceFile> {
  return ts.createSourceFile('cell.ts', source, ts.ScriptTarget.ESNext);
}

export function shapeOf({ kind, source, name = '' }: Cell): CellShape {
  const names = new Map<string, boolean>();
  if (kind === 'sql') return { names: IDENTIFIER.test(name) ? names.set(name, false) : names, isObject: false };
  const isObject =
    /^(\s|\/\/.*\n|\/\*([^*]|\*(?!\/))*\*\/)*\{/.test(source) &&
    parse(`(${withoutSemicolon(source)}\n)`).parseDiagnostics.length === 0;
  if (isObject) return { names, isObject };

  const bind = (pattern: Node | undefined, isAssignable: boolean): void => {
    if (pattern?.text && IDENTIFIER.test(pattern.text)) names.set(pattern.text, isAssignable);
    for (const element of pattern?.elements ?? []) bind(element.name, isAssignable);
  };
  const bindAll = (list: Node): void => {
    for (const declaration of list.declarations!) bind(declaration.name, !(list.flags & ts.NodeFlags.Const));
  };
  const bindHoisted = (node: Node): void => {
    if (ts.isVariableDeclarationList(node) && !(node.flags & ts.NodeFlags.BlockScoped)) bindAll(node);
    else if (!ts.isFunctionLike(node)) ts.forEachChild(node, bindHoisted);
  };
  for (const statement of parse(source).statements) {
    if (statement.declarationList) bindAll(statement.declarationList);
    else if (statement.name) bind(statement.name, false);
    else bindHoisted(statement);
  }
  return { names, isObject };
}

function withoutSemicolon(source: string): string {
  return source.replace(/;(?=\s*$)/, ' ');
}

export function pathOf(cellId: string): string {
  return `/cells/${cellId}.ts`;
}

/** Imports and exports go before the source, where a half-typed statement cannot swallow them. */
export function moduleOf(cell: Cell, { names, isObject }: CellShape, above: [Cell, CellShape][]): CellModule {
  const exports = `export { ${[...names.keys()].join(', ')} };\n`;
  if (cell.kind === 'sql') {
    const result =
      names.size > 0 ? `declare const ${cell.name}: import('/src/api/dataframe/dataframe.ts').DataFrame;` : '';
    return { text: exports + result, start: 0, end: 0 };
  }
  const imports = new Map<string, string>();
  for (const [{ id }, shape] of above) {
    for (const [name, isAssignable] of shape.names) {
      const from = `'${pathOf(id)}'`;
      // Assignable names are declared, as an import is read-only. Others are imported, as a variable cannot name a
      // type.
      imports.set(
        name,
        isAssignable ? `declare let ${name}: typeof import(${from}).${name};\n` : `import { ${name} } from ${from};\n`,
      );
    }
  }
  for (const name of names.keys()) imports.delete(name);
  const head = `${[...imports.values()].join('')}${exports}\n${isObject ? '(' : ''}`;
  const text = head + (isObject ? `${withoutSemicolon(cell.source)}\n)` : cell.source);
  return { text, start: head.length, end: head.length + cell.source.length };
}
