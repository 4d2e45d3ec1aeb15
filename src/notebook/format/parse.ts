import { newCellId, type Cell, type CellKind } from '../cell.ts';

const FENCE = /^( {0,3})(`{3,}(?!.*`)|~{3,})[ \t]*(\S*)(.*)$/s;
const PROSE_START = /^<!-- (prose(?: \d+)?) -->$/;
export const HEADING = /^#{1,6} /;
const LIST_ITEM = /^ {0,3}(?:[-+*]|\d{1,9}[.)])[ \t]/;

/** The tags of the fences that are cells. */
type Kinds = ReadonlyMap<string, CellKind>;

export const KIND_BY_LANGUAGE: Kinds = new Map<string, CellKind>([
  ['ts', 'code'],
  ['typescript', 'code'],
  ['js', 'code'],
  ['javascript', 'code'],
  ['sql', 'sql'],
  ['python', 'python'],
  ['py', 'python'],
]);

/** Lines `start` up to `end`, which are a cell if they have `content`, and otherwise part of the prose around them. */
interface Block {
  start: number;
  end: number;
  /** Of a fence: the first word after its opening marks. */
  tag?: string;
  content?: Pick<Cell, 'kind' | 'source' | 'name'> & { sourceStart: number };
}

type CellBlock = Block & Required<Pick<Block, 'content'>>;

/** A fence that is no cell, because of its tag or because it is in a list. */
export interface ProseFence {
  tag: string;
  line: number;
}

/** Each line keeps its ending, so that joining them gives the text back. */
export function linesWithEndings(text: string): string[] {
  return text.split(/(?<=\n|\r(?!\n))/);
}

/** Any text is a notebook, and `writeNotebook` gives that text back exactly. */
export function parseNotebook(text: string, kinds: Kinds = KIND_BY_LANGUAGE): Cell[] {
  if (text === '') return [];
  const rawLines = linesWithEndings(text);
  const blocks = findCells(bareLines(rawLines), kinds);
  return blocks.map(({ content: { sourceStart, ...content }, end }, i) => {
    const own = rawLines.slice(blocks[i - 1]?.end ?? 0, i === blocks.length - 1 ? undefined : end);
    return { id: newCellId(), ...content, written: { text: own.join(''), firstSourceLine: sourceStart + 1 } };
  });
}

export function proseFences(text: string): ProseFence[] {
  return [...blocksIn(bareLines(linesWithEndings(text)))].flatMap(({ tag, start, content }) =>
    tag === undefined || content ? [] : { tag, line: start + 1 },
  );
}

/** The lines of prose at which a paragraph or a heading starts. A fenced block or a comment is never divided. */
export function paragraphStarts(lines: string[]): number[] {
  return Array.from(blocksIn(lines), ({ start }) => start).filter(
    (start) => lines[start].trim() && (!lines[start - 1]?.trim() || HEADING.test(lines[start])),
  );
}

function bareLines(rawLines: string[]): string[] {
  const lines = rawLines.map((line) => line.replace(/\r?\n$|\r$/, ''));
  lines[0] = lines[0].replace(/^\uFEFF/, '');
  return lines;
}

function* blocksIn(lines: string[], kinds = KIND_BY_LANGUAGE): Generator<Block> {
  let inList = false;
  for (let start = 0; start < lines.length;) {
    if (/^\S/.test(lines[start])) inList = LIST_ITEM.test(lines[start]);
    const block = fenceAt(lines, start, kinds) ?? commentAt(lines, start) ?? { start, end: start + 1 };
    yield inList ? { ...block, content: undefined } : block;
    start = block.end;
  }
}

function findCells(lines: string[], kinds: Kinds): CellBlock[] {
  const cells: CellBlock[] = [];
  for (const { start, end, content } of blocksIn(lines, kinds))
    if (content) cells.push(...proseIn(lines, cells.at(-1)?.end ?? 0, start), { start, end, content });
  cells.push(...proseIn(lines, cells.at(-1)?.end ?? 0, lines.length));
  const blank = { start: 0, end: lines.length, content: { kind: 'markdown', source: '', sourceStart: 0 } } as const;
  return cells.length > 0 ? cells : [blank];
}

function proseIn(lines: string[], start: number, end: number): CellBlock[] {
  while (start < end && lines[start].trim() === '') start++;
  while (start < end && lines[end - 1].trim() === '') end--;
  const source = lines.slice(start, end).join('\n');
  return start < end ? [{ start, end, content: { kind: 'markdown', source, sourceStart: start } }] : [];
}

function fenceAt(lines: string[], start: number, kinds: Kinds): Block | undefined {
  const [, indent, marks, language, rest] = FENCE.exec(lines[start]) ?? [];
  if (!marks) return undefined;
  const closing = new RegExp(`^ {0,3}${marks[0]}{${marks.length},}[ \\t]*$`);
  const last = findLine(lines, start + 1, (line) => closing.test(line));
  const kind = kinds.get(language.toLowerCase());
  if (!kind) return { start, end: last + 1, tag: language };
  const indentation = new RegExp(`^ {0,${indent.length}}`);
  const body = lines.slice(start + 1, last).map((line) => line.replace(indentation, ''));
  const name = kind === 'sql' && rest.trim() ? { name: rest.trim() } : {};
  return {
    start,
    end: last + 1,
    tag: language,
    content: { kind, source: body.join('\n'), ...name, sourceStart: start + 1 },
  };
}

/** A fence inside a comment is not a cell. Between a pair of `prose` comments, everything is one prose cell. */
function commentAt(lines: string[], start: number): Block | undefined {
  if (!/^ {0,3}<!--/.test(lines[start])) return undefined;
  const label = PROSE_START.exec(lines[start])?.[1];
  if (!label) return { start, end: findLine(lines, start, (line) => line.includes('-->')) + 1 };
  const last = findLine(lines, start + 1, (line) => line === `<!-- /${label} -->`);
  const source = lines.slice(start + 1, last).join('\n');
  return { start, end: last + 1, content: { kind: 'markdown', source, sourceStart: start + 1 } };
}

/** Returns the line count if no line matches: as in CommonMark, an unclosed block runs to the end. */
function findLine(lines: string[], from: number, matches: (line: string) => boolean): number {
  let position = from;
  while (position < lines.length && !matches(lines[position])) position++;
  return position;
}
