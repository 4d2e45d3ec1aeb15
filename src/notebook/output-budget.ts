import type { Output } from '../api/outputs/output.ts';
import type { HtmlNode } from '../api/outputs/rich-outputs.ts';
import { formatCount } from '../engine/core/common/format.ts';

const MAX_TEXT_CHARACTERS = 200_000;
/** The limit for each category, counted in characters of text, fields of tables and rows of plots. */
const MAX_TOTAL_SIZE = 1_000_000;
/** So many characters of an image or of HTML cost the page about as much as one of printed text. */
const RICH_CHARACTERS_PER_UNIT = 64;
const MAX_MARKS = 100;
const MAX_MARK_DEPTH = 12;

/** Separate limits, so that a flood of printed lines or passed checks hides no result, error or failed check. */
const MAX_OUTPUTS = { 'printed lines': 10_000, results: 200, 'passed checks': 1000, 'failed checks': 1000, errors: 20 };
type Category = keyof typeof MAX_OUTPUTS;

function categoryOf(output: Output): Category {
  if (output.kind === 'check') return output.passed ? 'passed checks' : 'failed checks';
  return output.kind === 'log' ? 'printed lines' : output.kind === 'error' ? 'errors' : 'results';
}

function sizeOf(output: Output): number {
  if (output.kind === 'table') return output.rows.length * output.columns.length;
  if (output.kind === 'plot') return rowsIn(output.call, 0, new Set());
  if (output.kind === 'image') return output.text.length + output.base64.length / RICH_CHARACTERS_PER_UNIT;
  if (output.kind === 'html') return output.text.length + sizeOfHtml(output.nodes);
  return 'text' in output ? output.text.length : 0;
}

function sizeOfHtml(nodes: HtmlNode[]): number {
  const sizeOfNode = (node: HtmlNode): number =>
    typeof node === 'string'
      ? node.length / RICH_CHARACTERS_PER_UNIT
      : 1 + sizeOfHtml([...Object.values(node.attributes), ...node.children]);
  return nodes.reduce((total, node) => total + sizeOfNode(node), 0);
}

/** Counts a plot's rows. A long array is assumed to be data, and a short one may be a list of marks. */
function rowsIn(value: unknown, depth: number, seen: Set<unknown>): number {
  if (typeof value !== 'object' || value === null || ArrayBuffer.isView(value)) return 0;
  if (depth > MAX_MARK_DEPTH || seen.has(value)) return 0;
  seen.add(value);
  if (Array.isArray(value) && value.length > MAX_MARKS) return value.length;
  return Object.values(value).reduce((rows: number, part) => rows + rowsIn(part, depth + 1, seen), 0);
}

export function shorten(text: string, maxCharacters: number): string {
  if (text.length <= maxCharacters) return text;
  const ending = `… (${formatCount(text.length)} characters in all)`;
  return text.slice(0, maxCharacters - ending.length) + ending;
}

/** How much one run of a cell may show, so that no loop can fill the page's memory. */
export class OutputBudget {
  private readonly spent = new Map<Category, { count: number; size: number }>();
  /** The live outputs admitted so far. An update to one of them is not charged again. */
  private readonly liveKeys = new Set<string>();
  private readonly exhausted = new Set<Category>();

  /** Returns the output, shortened if need be. The first over the limit becomes a notice, and the rest are dropped. */
  admit(given: Output): Output | undefined {
    if (given.kind === 'sample' || (given.live && this.liveKeys.has(given.live.key))) return given;
    const category = categoryOf(given);
    if (this.exhausted.has(category)) return undefined;
    const output = 'text' in given ? { ...given, text: shorten(given.text, MAX_TEXT_CHARACTERS) } : given;
    const { count, size } = this.spent.get(category) ?? { count: 0, size: 0 };
    if (count < MAX_OUTPUTS[category] && size < MAX_TOTAL_SIZE) {
      this.spent.set(category, {
        count: output.kind === 'log' && output.isPartial ? count : count + 1,
        size: size + sizeOf(output),
      });
      if (given.live) this.liveKeys.add(given.live.key);
      return output;
    }
    this.exhausted.add(category);
    return {
      kind: 'notice',
      text: `This cell shows too much, so only its first ${formatCount(count)} ${category} are kept.`,
    };
  }

  /** Gives back the room of what was printed and displayed. */
  clear(): void {
    for (const category of ['printed lines', 'results'] as const) {
      this.spent.delete(category);
      this.exhausted.delete(category);
    }
    this.liveKeys.clear();
  }

  hasRoomFor(category: Category): boolean {
    return !this.exhausted.has(category);
  }
}
