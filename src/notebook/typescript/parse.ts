import { parse } from 'acorn';
import { analyze, type Reference, type ScopeManager } from 'eslint-scope';
import type * as ESTree from 'estree';
import { transform } from 'sucrase';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { SyntaxTree, type Node } from './syntax-tree.ts';

export interface CellSource {
  id: string;
  /** TypeScript or JavaScript. */
  source: string;
}

/** A cell as JavaScript, with every line where it was. */
export interface ParsedCell {
  id: string;
  tree: SyntaxTree;
  scopes: ScopeManager;
  /** The offsets at which a statement ends without a semicolon. */
  missingSemicolons: Set<number>;
}

const STARTS_WITH_BRACE = /^(?:\s|\/\/[^\n]*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*\{/;
const NAMESPACE = /(?<=^|[;{}])([ \t]*)((?:namespace|module)[ \t]+[\w$.]+)\s*(?:\{|$)/;
/** An import of Spark in Python or Scala, which does not parse. */
const FOREIGN_IMPORT = /^\s*(?:from|import)\s+(?:pyspark|graphframes|org\.apache|spark\.implicits)\b/;

const NO_IMPORTS =
  'A cell cannot import. Names such as spark, sc, F and Plot are already in scope, as is all that the cells above define.';
const NO_EXPORTS = 'A cell needs no "export": remove the word. The cells below see all that this one defines.';
const NO_NAMESPACES = 'A cell cannot hold a namespace. Use a plain object, or define the names at the top of the cell.';

/** `column` counts from 0, as the parsers do. */
function syntaxError(cell: string, message: string, { line, column }: ESTree.Position): KindlingError {
  const error = new KindlingError(message, { site: { cell, line }, column: column + 1 });
  error.name = 'SyntaxError';
  return error;
}

function parserError(cell: string, thrown: unknown, firstColumn: number): unknown {
  if (!(thrown instanceof SyntaxError) || !('loc' in thrown)) return thrown;
  const { line, column } = thrown.loc as ESTree.Position;
  return syntaxError(cell, thrown.message.replace(/ \(\d+:\d+\)$/, ''), { line, column: column - firstColumn });
}

function stripTypes({ id, source }: CellSource): string {
  try {
    return transform(source, { transforms: ['typescript'], disableESTransforms: true, keepUnusedImports: true }).code;
  } catch (error) {
    const line = source.split('\n').findIndex((text) => FOREIGN_IMPORT.test(text)) + 1;
    throw line > 0 ? syntaxError(id, NO_IMPORTS, { line, column: 0 }) : parserError(id, error, 1);
  }
}

/** Stripping types drops a namespace silently, so look for one that was in the source and is now gone. */
function refuseNamespaces({ id, source }: CellSource, code: string): void {
  const codeLines = code.split('\n');
  for (const [index, line] of source.split('\n').entries()) {
    const found = NAMESPACE.exec(line);
    if (!found || codeLines[index]?.includes(found[2])) continue;
    throw syntaxError(id, NO_NAMESPACES, { line: index + 1, column: found.index + found[1].length });
  }
}

function refuseModuleSyntax(cell: string, node: Node): void {
  const imports = node.type === 'ImportDeclaration' || (node.type === 'MetaProperty' && node.meta.name === 'import');
  if (imports) throw syntaxError(cell, NO_IMPORTS, node.loc!.start);
  if (node.type.startsWith('Export')) throw syntaxError(cell, NO_EXPORTS, node.loc!.start);
}

function parseStatements(cell: CellSource): ParsedCell {
  const { id } = cell;
  const code = stripTypes(cell);
  refuseNamespaces(cell, code);
  const missingSemicolons = new Set<number>();
  let program: ESTree.Program;
  try {
    program = parse(code, {
      ecmaVersion: 'latest',
      sourceType: 'module',
      ranges: true,
      locations: true,
      onInsertedSemicolon: (position) => void missingSemicolons.add(position),
    }) as ESTree.Program;
  } catch (error) {
    throw parserError(id, error, 0);
  }
  const tree = new SyntaxTree(code, program);
  for (const node of tree.nodes) refuseModuleSyntax(id, node);
  const scopes = analyze(program, { ecmaVersion: 2024, sourceType: 'module', ignoreEval: true });
  return { id, tree, scopes, missingSemicolons };
}

function parseAsObject({ id, source }: CellSource): ParsedCell | undefined {
  if (!STARTS_WITH_BRACE.test(source)) return undefined;
  try {
    return parseStatements({ id, source: `(${source.trimEnd().replace(/;$/, '')}\n)` });
  } catch {
    // It starts with a block, or has a mistake that is better reported against the text as written.
    return undefined;
  }
}

/** As in a browser's console, a cell that can be read as an object literal is one. */
export function parseCell(cell: CellSource): ParsedCell {
  return parseAsObject(cell) ?? parseStatements(cell);
}

/** The uses, inside `node`, of variables that are declared outside it. */
export function outerReferences({ scopes }: ParsedCell, node: Node): Reference[] {
  return scopes.acquire(node)!.through;
}

export function identifierOf(reference: Reference): ESTree.Identifier {
  return reference.identifier as ESTree.Identifier;
}
