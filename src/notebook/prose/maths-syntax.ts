import type { StateBlock, StateInline } from 'markdown-it';

const DISPLAY = /\$\$((?:[^$\\]|\\.)+)\$\$/sy;
/** Pandoc's rule, by which "$5 and $10" is text: no space inside either dollar, and no digit after the second. */
const INLINE = /\$(?!\s)((?:[^$\\`]|\\.)+)(?<!\s)\$(?!\d)/sy;

/** `$x$` and `$$x$$` within a paragraph. */
export function inlineMaths(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== '$') return false;
  DISPLAY.lastIndex = INLINE.lastIndex = state.pos;
  const display = DISPLAY.exec(state.src);
  const found = display ?? INLINE.exec(state.src);
  if (!found || state.pos + found[0].length > state.posMax) return false;
  if (!silent) Object.assign(state.push('maths', 'math', 0), { content: found[1], markup: display ? '$$' : '$' });
  state.pos += found[0].length;
  return true;
}

/** Lines between `$$` and `$$`, of which none may be taken for a list item or a heading's underline. */
export function blockMaths(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const lineAt = (line: number): string => state.src.slice(state.bMarks[line] + state.tShift[line], state.eMarks[line]);
  const first = lineAt(start);
  if (!first.startsWith('$$') || first.includes('$$', 2)) return false;
  let last = start + 1;
  while (last < end && !state.isEmpty(last) && !lineAt(last).includes('$$')) last++;
  if (last === end || !lineAt(last).trimEnd().endsWith('$$')) return false;
  if (silent) return true;
  const content = state
    .getLines(start, last + 1, state.blkIndent, false)
    .trim()
    .slice(2, -2);
  Object.assign(state.push('maths', 'math', 0), { content, markup: '$$' });
  state.line = last + 1;
  return true;
}
