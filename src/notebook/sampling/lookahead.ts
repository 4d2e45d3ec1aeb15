// What the cells that have yet to run seem about to read. Only a run gives plans, so without this the sample dial would
// begin on a small table, and start again on reaching the large one. A cell's plans replace it once the cell has run.
import { isUrl } from '../../engine/core/host/download.ts';
import { nameOfList } from '../../engine/core/host/file-names.ts';
import { keyOfStored, type StoredName } from '../../engine/sampling/dial-setting.ts';
import type { Cell } from '../cell.ts';
import { endOf, isFunction, propertyName, type Node, type SyntaxTree } from '../typescript/syntax-tree.ts';
import { textOfLiteral } from './ids.ts';
import { isQuery, treeOf } from './named-ids.ts';

export interface Lookahead {
  /** Not all of them exist. */
  reads: StoredName[];
  /** Whether its plans may still call for another sample: it computes a name, or makes a graph or a model. */
  mayRedraw: boolean;
}

const FILE_NAME = /^[^\n]+\.(csv|tsv|tab|txt|dat|data|edges|jsonl?|ndjson|parquet|gz|mtx|gexf|graphml|gml|net)$/i;
const READERS = ['csv', 'json', 'parquet', 'load', 'ratings', 'graph', 'text', 'textFile', 'table'];
const WRITES = /\.write\b|(saveAsTextFile|TempView)$/;
const MAKES_TABLE = /view|(?:create|replace)\s+table(?:\s+if\s+not\s+exists)?|insert\s+(?:into|overwrite)(?:\s+table)?/
  .source;
const TABLE_IN_SQL = new RegExp(
  String.raw`(?:\b(?:(${MAKES_TABLE})|from|join)\s+|,\s*)(?:default\.)?` +
    /(?:`([^`]+)`|([\p{L}\p{M}\p{N}_]+))/u.source,
  'giu',
);
/** Longer text cannot be a file's name. Without a limit, a few lines that double a string could fill the memory. */
const MAX_NAME_CHARACTERS = 10_000;

class NotebookReader {
  private readonly constants = new Map<string, string | undefined>();
  /** A function reads its sources in the cells that call it. */
  private readonly functions = new Map<string, Lookahead>();
  /** The keys of what the notebook writes, and of its views. */
  private readonly made = new Set<string>();

  readCell(cell: Cell): Lookahead {
    const found: Lookahead = { reads: [], mayRedraw: false };
    if (cell.kind === 'sql') {
      this.readSql(cell.source, found);
      if (cell.name) this.made.add(keyOfStored({ kind: 'table', name: cell.name }));
    }
    const tree = cell.kind === 'code' && treeOf(cell);
    return tree ? this.readCode(tree, tree.program) : found;
  }

  private readCode(tree: SyntaxTree, root: Node): Lookahead {
    const found: Lookahead = { reads: [], mayRedraw: false };
    const looseNames: string[] = [];
    for (const node of tree.nodesIn(root).sort((a, b) => endOf(a) - endOf(b))) {
      const text = this.textOf(node) ?? textOfLiteral(node) ?? '';
      // Text such as `*.csv` may be a pathGlobFilter.
      if (FILE_NAME.test(text) && !isUrl(text) && !text.startsWith('*')) looseNames.push(text);
      if (isQuery(text)) this.readSql(text, found);
      const called = node.type === 'Identifier' && this.functions.get(node.name);
      if (called) for (const source of called.reads) this.noteRead(source, found);
      if (called && called.mayRedraw) found.mayRedraw = true;
      if (root === tree.program) this.define(tree, node);
      if (node.type !== 'CallExpression' || node.arguments.length === 0) continue;
      const [method = '', name] = [propertyName(node.callee), this.nameOf(node.arguments[0])];
      const kind = /(table|TempView)$/i.test(method) ? 'table' : 'file';
      const isWriter = WRITES.test(tree.textOf(node.callee));
      const isReader = !isWriter && READERS.includes(method);
      if (name !== undefined && isWriter) this.made.add(keyOfStored({ kind, name }));
      if (name !== undefined && isReader) this.noteRead({ kind, name }, found);
      if (['fromEdges', 'graph', 'fit'].includes(method) || (isReader && name === undefined)) found.mayRedraw = true;
    }
    // Such a name may reach a reader through an array or a function.
    for (const name of looseNames) this.noteRead({ kind: 'file', name }, found);
    return found;
  }

  private define(tree: SyntaxTree, node: Node): void {
    if (node.type !== 'VariableDeclarator' && node.type !== 'FunctionDeclaration') return;
    const value = node.type === 'VariableDeclarator' ? node.init : node;
    if (node.id.type !== 'Identifier' || !value) return;
    if (isFunction(value)) this.functions.set(node.id.name, this.readCode(tree, value));
    else this.constants.set(node.id.name, this.textOf(value));
  }

  private readSql(text: string, found: Lookahead): void {
    for (const [, maker, quoted, plain] of text.matchAll(TABLE_IN_SQL)) {
      const table = { kind: 'table', name: quoted ?? plain } as const;
      if (maker) this.made.add(keyOfStored(table));
      else this.noteRead(table, found);
    }
  }

  private noteRead(source: StoredName, { reads }: Lookahead): void {
    const key = keyOfStored(source);
    if (!this.made.has(key) && !reads.some((other) => keyOfStored(other) === key)) reads.push(source);
  }

  /** A reader's first argument, which may list several files. */
  private nameOf(node: Node): string | undefined {
    if (node.type !== 'ArrayExpression') return this.textOf(node);
    const names = node.elements.map((element) => (element ? this.textOf(element) : undefined));
    return names.length > 0 && names.every((name) => name !== undefined) ? nameOfList(names) : undefined;
  }

  /** Text that is built from literals, such as `${folder}/ratings.csv`. */
  private textOf(node: Node): string | undefined {
    if (node.type === 'Literal') return String(node.value);
    if (node.type === 'Identifier') return this.constants.get(node.name);
    let parts: (string | undefined)[] = [undefined];
    if (node.type === 'BinaryExpression' && node.operator === '+')
      parts = [this.textOf(node.left), this.textOf(node.right)];
    if (node.type === 'TemplateLiteral')
      parts = node.quasis.flatMap(({ value, tail }, i) => [
        value.cooked ?? '',
        tail ? '' : this.textOf(node.expressions[i]),
      ]);
    const text = parts.join('');
    return parts.includes(undefined) || text.length > MAX_NAME_CHARACTERS ? undefined : text;
  }
}

/** One for each cell. Nothing is run. */
export function lookAhead(cells: readonly Cell[]): Lookahead[] {
  const reader = new NotebookReader();
  return cells.map((cell) => reader.readCell(cell));
}
