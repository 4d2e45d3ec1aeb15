// Enough of Python's lexical rules to read a cell without starting Python. Text that is not valid still gives tokens.

export interface Token {
  kind: 'name' | 'number' | 'string' | 'symbol';
  /** As written, with a string's prefix and quotes. */
  text: string;
}

/** A line as Python counts them: brackets, strings and backslashes join several lines of the text. */
export interface LogicalLine {
  /** Of its first line, from 1. */
  number: number;
  indent: string;
  /** After the indent, and without the last line break. */
  text: string;
  /** Empty for a comment, and for a line in IPython's own syntax. */
  tokens: Token[];
  isMagic: boolean;
}

const quoted = (quote: string): string =>
  String.raw`${quote}{3}(?:[^\\]|\\[^])*?(?:${quote}{3}|$)|${quote}(?:[^${quote}\\\n]|\\[^])*${quote}?`;

const TOKEN = new RegExp(
  [
    String.raw`[ \t\f\r]+|\\\n|#[^\n]*`,
    `(?<string>(?:[bft]r|r[bft]|[bfrtu])?(?:${quoted("'")}|${quoted('"')}))`,
    String.raw`(?<name>[\p{ID_Start}_]\p{ID_Continue}*)`,
    String.raw`(?<number>\.?\d[\w.]*)`,
    String.raw`(?<symbol>[-+*/%<>=!:&|^@]=|[^])`,
  ].join('|'),
  'iuy',
);

/** No line of Python can start in one of these ways. */
const MAGIC_START =
  /[%!?]|[\w.]+(?:[ \t]*,[ \t]*[\w.]+)*[ \t]*=[ \t]*(?:!(?!=)|%[a-z])|[\p{ID_Continue}.]+\?\??[ \t]*(?:\n|$)|(?:pip3?|conda)[ \t]+install\b/uy;
const MAGIC_LINE = /(?:\\\n|[^\n])*/y;
const INDENT = /[ \t]*/y;

function matchAt(pattern: RegExp, text: string, offset: number): RegExpExecArray | null {
  pattern.lastIndex = offset;
  return pattern.exec(text);
}

function readTokens(source: string, start: number): { tokens: Token[]; end: number } {
  const tokens: Token[] = [];
  let [end, depth] = [start, 0];
  while (end < source.length && (depth > 0 || source[end] !== '\n')) {
    const { 0: text, groups } = matchAt(TOKEN, source, end)!;
    const kind = (['string', 'name', 'number', 'symbol'] as const).find((each) => groups![each] !== undefined);
    if (kind && text !== '\n') tokens.push({ kind, text });
    depth = Math.max(0, depth + nestingOf({ kind: kind ?? 'name', text }));
    end += text.length;
  }
  return { tokens, end };
}

/** 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
export function nestingOf({ kind, text }: Token): number {
  return kind !== 'symbol' ? 0 : '([{'.includes(text) ? 1 : ')]}'.includes(text) ? -1 : 0;
}

export function countLineBreaks(text: string): number {
  return text.split('\n').length - 1;
}

export function logicalLines(source: string): LogicalLine[] {
  const lines: LogicalLine[] = [];
  for (let [offset, number] = [0, 1]; offset <= source.length;) {
    const [indent] = matchAt(INDENT, source, offset)!;
    const start = offset + indent.length;
    const isMagic = matchAt(MAGIC_START, source, start) !== null;
    const { tokens, end } = isMagic
      ? { tokens: [], end: start + matchAt(MAGIC_LINE, source, start)![0].length }
      : readTokens(source, start);
    const text = source.slice(start, end);
    lines.push({ number, indent, text, tokens, isMagic });
    number += countLineBreaks(text) + 1;
    offset = end + 1;
  }
  return lines;
}

/** What is between a string's quotes, with its escapes as they are written. */
export function contentOf({ text }: Token): string {
  const [opening, quotes] = /^\w*('''|"""|'|")/.exec(text)!;
  return text.slice(opening.length, -quotes.length);
}
