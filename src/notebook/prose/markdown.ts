import MarkdownIt, { type StateBlock, type StateCore, type StateInline } from 'markdown-it';
import { isMarkup, placeholdersIn, plainHtml } from './plain-html.ts';
import { isSafeLink } from './safe-link.ts';

export type MarkdownOptions = {
  /** `texToMathMl`, which is large enough to be loaded only when wanted. Without it formulas are shown as written. */
  maths?: (tex: string, isDisplay: boolean) => string;
  /** Gives the address for a link that names no scheme, such as `graphs.md#views`. Without one it is plain text. */
  resolveLink?: (href: string) => string | undefined;
};

export interface Heading {
  level: number;
  text: string;
}

const DISPLAY_MATHS = /\$\$((?:[^$\\]|\\.)+)\$\$/sy;
/** Pandoc's rule, by which "$5 and $10" is text: no space inside either dollar, and no digit after the second. */
const INLINE_MATHS = /\$(?!\s)((?:[^$\\`]|\\.)+)(?<!\s)\$(?!\d)/sy;
const INLINE_IMAGE = /^data:image\/(gif|png|jpeg|webp);/i;
/** A remote image becomes a link, which would take the place of a link around it, as that of a badge. */
const IMAGE_IN_LINK = /(<a\b[^<>]*>\s*)<a\b[^<>]*>([^<]*)<\/a>(?=\s*<\/a>)/g;
const HAS_SCHEME = /^[a-z][\w+.-]*:/i;

const markdown = new MarkdownIt({ html: true, linkify: true });
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;
markdown.inline.ruler.after('escape', 'maths', inlineMaths);
markdown.block.ruler.after('fence', 'maths', blockMaths, { alt: ['paragraph'] });
markdown.core.ruler.push('placeholders', showPlaceholders);
markdown.validateLink = (url) => isSafeLink(url) || INLINE_IMAGE.test(url) || !HAS_SCHEME.test(url);
rules.html_inline = (tokens, i, _, options) => formatted(tokens[i].content, options as MarkdownOptions);
rules.html_block = (tokens, i, _, options) => formatted(tokens[i].content, options as MarkdownOptions);
rules.link_open = (tokens, i, _, options) => linkTo(String(tokens[i].attrGet('href')), options as MarkdownOptions);
rules.image = (tokens, i, _, options) =>
  image(String(tokens[i].attrGet('src')), tokens[i].content, options as MarkdownOptions);
rules.maths = (tokens, i, _, options) => {
  const { content, markup } = tokens[i];
  const asWritten = escapeHtml(markup + content + markup);
  try {
    return (options as MarkdownOptions).maths?.(content, markup === '$$') ?? `<code>${asWritten}</code>`;
  } catch (error) {
    const reason = escapeHtml((error as Error).message.trim().split(/ at position|\n/)[0]);
    return `<code>${asWritten}</code> <small class="danger-text">${reason}</small>`;
  }
};

function showPlaceholders({ src, tokens }: StateCore): void {
  const isPlaceholder = placeholdersIn(src);
  for (const token of tokens.flatMap(({ children }) => children ?? []))
    if (token.type === 'html_inline' && isPlaceholder(token.content)) token.type = 'text';
}

/** `$x$` and `$$x$$` within a paragraph. */
function inlineMaths(state: StateInline, silent: boolean): boolean {
  if (state.src[state.pos] !== '$') return false;
  DISPLAY_MATHS.lastIndex = INLINE_MATHS.lastIndex = state.pos;
  const display = DISPLAY_MATHS.exec(state.src);
  const found = display ?? INLINE_MATHS.exec(state.src);
  if (!found || state.pos + found[0].length > state.posMax) return false;
  if (!silent) Object.assign(state.push('maths', 'math', 0), { content: found[1], markup: display ? '$$' : '$' });
  state.pos += found[0].length;
  return true;
}

/** Lines between `$$` and `$$`, of which none may be taken for a list item or a heading's underline. */
function blockMaths(state: StateBlock, start: number, end: number, silent: boolean): boolean {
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

function linkTo(href: string, { resolveLink }: MarkdownOptions): string {
  const address = (HAS_SCHEME.test(href) ? href : resolveLink?.(href)) ?? '';
  if (address.startsWith('#')) return `<a href="${escapeHtml(address)}">`;
  return isSafeLink(address) ? `<a href="${escapeHtml(address)}" target="_blank" rel="noopener noreferrer">` : '<a>';
}

/** Fetching a remote image would tell its server who opened the notebook, so it becomes a link. */
function image(source: string, description: string, options: MarkdownOptions): string {
  if (INLINE_IMAGE.test(source)) return `<img src="${escapeHtml(source)}" alt="${escapeHtml(description)}">`;
  return `${linkTo(source, options)}${escapeHtml(description) || 'Image'}</a>`;
}

function formatted(html: string, options: MarkdownOptions): string {
  return plainHtml(html, { link: (href) => linkTo(href, options), image: (...given) => image(...given, options) });
}

/** HTML that cannot run script or load anything, whoever wrote the text. */
export function renderMarkdown(text: string, options: MarkdownOptions = {}): string {
  return markdown.render(text, { ...options }).replace(IMAGE_IN_LINK, '$1$2');
}

export function headingsOf(text: string): Heading[] {
  const tokens = markdown.parse(text, {});
  return tokens.flatMap(({ type, tag }, i) => {
    if (type !== 'heading_open') return [];
    const parts = tokens[i + 1].children!.filter((part) => part.type !== 'html_inline' || !isMarkup(part.content));
    return {
      level: Number(tag[1]),
      text: parts
        .map(({ content }) => content)
        .join('')
        .trim(),
    };
  });
}
