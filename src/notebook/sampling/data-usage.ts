// Static analysis of the data that a notebook uses, for the sample dial. No cell is run.
import { keyOfSource, type SourceName } from '../../engine/sampling/dial-setting.ts';
import { KEY_ROLES, type Usage } from '../../engine/sampling/source.ts';
import type { Cell } from '../cell.ts';
import { parseCell } from '../typescript/parse.ts';
import { isFunction, propertyName, type Node, type SyntaxTree } from '../typescript/syntax-tree.ts';
import { controlsOfIds, type ControlName, idsInSql, methodOf, namedIds, textOfLiteral } from './ids.ts';

export interface DataUsage {
  /** Whatever may name a file or a saved table that is read before it is written, in order. Not all of them exist. */
  sources: (SourceName & Usage)[];
  ids: string[];
  /** The controls whose values are used as ids. */
  controls: ControlName[];
}

const WORD = /[\p{L}\p{N}_$]+/gu;
const FILE_NAME = /^[^\n]+\.(csv|tsv|tab|txt|dat|data|edges|jsonl?|ndjson|parquet|gz|mtx|gexf|graphml|gml|net)$/i;
const FILE_METHODS = ['csv', 'json', 'parquet', 'load', 'ratings', 'graph', 'textFile'];
const TABLE_IN_SQL = /(?:\b(?:from|join)\s+|,\s*)(?:`([^`]+)`|([\p{L}\p{N}_]+))/giu;
const VIEW_IN_SQL = /\bview\s+`?([\p{L}\p{N}_]+)/giu;
const QUERY = /\bselect\s[^]*\bfrom\s/i;
const WRITER = /\.write\b/;

function wordsIn(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** The columns that the text renames to a role, or names for it in an option. */
function rolesIn(text: string): Usage['roles'] {
  const quoted = String.raw`['"\x60]([^'"\x60\n]+)['"\x60]`;
  const entries = KEY_ROLES.map((role) => {
    const ways = [
      String.raw`${quoted}\s*(?:\)\s*\.(?:as|alias)\(|,)\s*['"\x60]${role}['"\x60]\s*\)`,
      String.raw`\b(\w+)\x60?\s+as\s+${role}\b`,
      String.raw`\b${role}(?:Col)?\s*:\s*${quoted}`,
    ];
    return [role, ways.flatMap((way) => [...text.matchAll(new RegExp(way, 'gi'))].map((match) => match[1]))];
  });
  return Object.fromEntries(entries);
}

type Constant = string | number;

/** Longer text cannot be a file's name. Without a limit, a few lines that double a string could fill the memory. */
const MAX_CONSTANT_CHARACTERS = 10_000;

/** The text and numbers that a notebook builds from literals, such as `${folder}/ratings.csv`. */
class Constants {
  private readonly byName = new Map<string, Constant | undefined>();

  define(name: string, value: Node): void {
    this.byName.set(name, this.valueOf(value));
  }

  valueOf(node: Node): Constant | undefined {
    switch (node.type) {
      case 'Literal':
        return typeof node.value === 'string' || typeof node.value === 'number' ? node.value : undefined;
      case 'Identifier':
        return this.byName.get(node.name);
      case 'TemplateLiteral': {
        const values = node.expressions.map((part) => this.valueOf(part));
        return joined(node.quasis.flatMap(({ value, tail }, i) => [value.cooked ?? '', tail ? '' : values[i]]));
      }
      case 'BinaryExpression': {
        if (node.operator !== '+') return undefined;
        const sides = [this.valueOf(node.left), this.valueOf(node.right)];
        return sides.some((side) => typeof side === 'string') ? joined(sides) : undefined;
      }
      default:
        return undefined;
    }
  }
}

function joined(parts: (Constant | undefined)[]): string | undefined {
  const text = parts.join('');
  return parts.includes(undefined) || text.length > MAX_CONSTANT_CHARACTERS ? undefined : text;
}

class UsageAnalyzer {
  readonly ids = new Set<string>();
  private readonly sources = new Map<string, SourceName>();
  /** Files and tables that the notebook makes, and temporary views. */
  private readonly made = new Set<string>();
  /** For each variable or view, the names and sources that its definitions mention. */
  private readonly mentions = new Map<string, string[]>();
  private readonly constants = new Constants();
  /** Text that looks like a file's name may reach a reader through an array or a function. */
  private readonly looseFileNames: string[] = [];
  private readonly uses = { graph: [] as string[], ratings: [] as string[], vertices: [] as string[] };

  readSql(text: string, names: string[] = []): void {
    const tables = [...text.matchAll(TABLE_IN_SQL)].map((match) => match[1] ?? match[2]);
    for (const name of tables) this.noteRead({ kind: 'table', name });
    for (const name of [...names, ...[...text.matchAll(VIEW_IN_SQL)].map((match) => match[1])]) {
      this.made.add(keyOfSource({ kind: 'table', name }));
      this.define(name, wordsIn(text));
    }
    for (const id of idsInSql(text)) this.ids.add(id);
  }

  readCode(tree: SyntaxTree): void {
    const mentionsIn = (node: Node): string[] =>
      tree.nodesIn(node).flatMap((part) => {
        const text = part.type === 'Identifier' ? undefined : this.textOf(part);
        if (text !== undefined) return [text, ...wordsIn(text)];
        return part.type === 'Identifier' && propertyName(tree.parentOf(part)) !== part.name ? [part.name] : [];
      });
    for (const node of tree.nodes.toSorted((a, b) => a.range![1] - b.range![1])) {
      const text = node.type === 'Identifier' ? undefined : this.textOf(node);
      if (text !== undefined && FILE_NAME.test(text)) this.looseFileNames.push(text);
      if (text !== undefined && QUERY.test(text)) this.readSql(text);
      const [target, value] = definitionOf(node) ?? [];
      if (target && value) for (const name of mentionsIn(target)) this.define(name, mentionsIn(value));
      if (target?.type === 'Identifier' && value) this.constants.define(target.name, value);
      if (node.type === 'Property' && tree.textOf(node.key) === 'vertices' && !isFunction(node.value)) {
        this.uses.vertices.push(...mentionsIn(node.value));
      }
      if (node.type !== 'CallExpression' || node.arguments.length === 0) continue;
      const [method, [first]] = [methodOf(node), node.arguments];
      const name = this.textOf(first);
      if (method && name) this.readCall(method, tree.textOf(node.callee), name);
      if (method === 'fromEdges' || method === 'graph') this.uses.graph.push(...mentionsIn(first));
      if (method === 'fit') this.uses.ratings.push(...mentionsIn(first));
      if (method?.endsWith('TempView')) this.define(name ?? '', mentionsIn(node.callee));
    }
    for (const id of namedIds(tree)) this.ids.add(id);
  }

  listSources(roles: Usage['roles']): DataUsage['sources'] {
    for (const name of this.looseFileNames) this.noteRead({ kind: 'file', name });
    const [inGraphs, inModels] = [this.reachedFrom(this.uses.graph), this.reachedFrom(this.uses.ratings)];
    const inVertices = this.reachedFrom(this.uses.vertices);
    return [...this.sources.values()].flatMap((source) => {
      const name = source.name.toLowerCase();
      // A table of vertices is not a candidate: sampling it would remove attributes from the graph, but no edges.
      if (inVertices.has(name) && !inGraphs.has(name) && !inModels.has(name)) return [];
      return { ...source, roles, usedAs: inGraphs.has(name) ? 'graph' : inModels.has(name) ? 'ratings' : undefined };
    });
  }

  private textOf(node: Node): string | undefined {
    const value = this.constants.valueOf(node);
    return typeof value === 'string' ? value : textOfLiteral(node);
  }

  /** `name` is the call's first argument. */
  private readCall(method: string, callee: string, name: string): void {
    if (method === 'saveAsTable' || method.endsWith('TempView')) this.made.add(keyOfSource({ kind: 'table', name }));
    else if (method === 'saveAsTextFile' || WRITER.test(callee)) this.made.add(keyOfSource({ kind: 'file', name }));
    else if (FILE_METHODS.includes(method)) this.noteRead({ kind: 'file', name });
    else if (method === 'table') this.noteRead({ kind: 'table', name });
  }

  private noteRead(source: SourceName): void {
    const key = keyOfSource(source);
    if (!this.made.has(key) && !this.sources.has(key)) this.sources.set(key, source);
  }

  private define(name: string, mentioned: string[]): void {
    this.mentions.set(name.toLowerCase(), [...(this.mentions.get(name.toLowerCase()) ?? []), ...mentioned]);
  }

  private reachedFrom(names: string[]): Set<string> {
    const reached = new Set(names.map((name) => name.toLowerCase()));
    for (const name of reached) for (const other of this.mentions.get(name) ?? []) reached.add(other.toLowerCase());
    return reached;
  }
}

function definitionOf(node: Node): [target: Node, value: Node | null | undefined] | undefined {
  if (node.type === 'VariableDeclarator') return [node.id, node.init];
  if (node.type === 'FunctionDeclaration') return [node.id, node.body];
  return node.type === 'AssignmentExpression' ? [node.left, node.right] : undefined;
}

function treeOf(cell: Cell): SyntaxTree | undefined {
  try {
    return parseCell(cell).tree;
  } catch {
    // Running it shows the syntax error.
    return undefined;
  }
}

export function analyzeDataUsage(cells: readonly Cell[]): DataUsage {
  const analyzer = new UsageAnalyzer();
  const trees = new Map<string, SyntaxTree>();
  for (const cell of cells) {
    const tree = cell.kind === 'code' && treeOf(cell);
    if (tree) trees.set(cell.id, tree);
    if (tree) analyzer.readCode(tree);
    if (cell.kind === 'sql') analyzer.readSql(cell.source, cell.name ? [cell.name] : []);
  }
  const roles = rolesIn(cells.map(({ source }) => source).join('\n'));
  return { sources: analyzer.listSources(roles), ids: [...analyzer.ids].sort(), controls: controlsOfIds(trees) };
}
