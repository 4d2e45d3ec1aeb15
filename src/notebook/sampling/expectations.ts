import { isUrl } from '../../engine/core/host/download.ts';
import { keyOfStored, type StoredName } from '../../engine/sampling/dial-setting.ts';
import { isQuery } from './ids.ts';

export interface Lookahead {
  /** Not all of them exist. */
  reads: StoredName[];
  /** Whether its plans may still call for another sample: it computes a name, or makes a graph or a model. */
  mayRedraw: boolean;
}

const FILE_NAME = /^[^\n]+\.(csv|tsv|tab|txt|dat|data|edges|jsonl?|ndjson|parquet|gz|mtx|gexf|graphml|gml|net)$/i;
const READERS = ['csv', 'json', 'parquet', 'load', 'ratings', 'graph', 'text', 'textFile', 'table'];
const WRITES = /\.write\b|(saveAsTextFile|TempView|TempTable)$/;
const MAKES_TABLE = /view|(?:create|replace)\s+table(?:\s+if\s+not\s+exists)?|insert\s+(?:into|overwrite)(?:\s+table)?/
  .source;
const TABLE_IN_SQL = new RegExp(
  String.raw`(?:\b(?:(${MAKES_TABLE})|from|join)\s+|,\s*)(?:default\.)?` +
    /(?:`([^`]+)`|([\p{L}\p{M}\p{N}_]+))/u.source,
  'giu',
);
/** Longer text cannot be a file's name. Without a limit, a few lines that double a string could fill the memory. */
export const MAX_NAME_CHARACTERS = 10_000;

/** What reading a notebook from the top has shown so far, in whichever language. */
export class Expectations {
  readonly constants = new Map<string, string | undefined>();
  /** A function reads its sources in the cells that call it. */
  readonly functions = new Map<string, Lookahead>();
  /** The keys of what the notebook writes, and of its views. */
  private readonly made = new Set<string>();

  /** A file's name joins `looseNames`, since it may reach a reader through an array or a function. */
  noteText(text: string, found: Lookahead, looseNames: string[]): void {
    // Text such as `*.csv` may be a pathGlobFilter.
    if (FILE_NAME.test(text) && !isUrl(text) && !text.startsWith('*')) looseNames.push(text);
    if (isQuery(text)) this.noteSql(text, found);
  }

  noteUse(variable: string, found: Lookahead): void {
    const called = this.functions.get(variable);
    for (const source of called?.reads ?? []) this.noteRead(source, found);
    if (called?.mayRedraw) found.mayRedraw = true;
  }

  /** `name` is the call's first argument, where that is known text. */
  noteCall(callee: string, method: string, name: string | undefined, found: Lookahead): void {
    const kind = /(table|TempView)$/i.test(method) ? 'table' : 'file';
    const isWriter = WRITES.test(callee);
    const isReader = !isWriter && READERS.includes(method);
    if (name !== undefined && isWriter) this.noteMade({ kind, name });
    if (name !== undefined && isReader) this.noteRead({ kind, name }, found);
    if (['fromEdges', 'graph', 'fit'].includes(method) || (isReader && name === undefined)) found.mayRedraw = true;
  }

  noteSql(text: string, found: Lookahead): void {
    for (const [, maker, quoted, plain] of text.matchAll(TABLE_IN_SQL)) {
      const table = { kind: 'table', name: quoted ?? plain } as const;
      if (maker) this.noteMade(table);
      else this.noteRead(table, found);
    }
  }

  noteMade(source: StoredName): void {
    this.made.add(keyOfStored(source));
  }

  noteRead(source: StoredName, { reads }: Lookahead): void {
    const key = keyOfStored(source);
    if (!this.made.has(key) && !reads.some((other) => keyOfStored(other) === key)) reads.push(source);
  }
}
