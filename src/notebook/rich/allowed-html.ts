// What HTML from a cell may hold: text, tables and inline images, with nothing that runs, loads or leaves its box.
import { isSafeLink } from '../prose/safe-link.ts';

export const MAX_HTML_DEPTH = 64;
export const MAX_HTML_NODES = 100_000;

export const VOID_TAGS = new Set(['br', 'col', 'hr', 'img']);

export const ALLOWED_TAGS = new Set([
  ...VOID_TAGS,
  ...'a abbr b blockquote caption code colgroup dd del details div dl dt em h1 h2 h3 h4 h5 h6 i ins kbd li'.split(' '),
  ...'mark ol p pre s small span strong sub summary sup table tbody td tfoot th thead tr u ul'.split(' '),
]);

const STYLE_PROPERTY =
  /^(?:(?:background-)?color|background|font-(?:size|style|weight)|text-(?:align|decoration)|vertical-align|white-space|(?:m(?:in|ax)-)?width|(?:border|padding)(?:-top|-right|-bottom|-left)?)$/;
const STYLE_FUNCTION = /\b(?:rgba?|hsla?|linear-gradient)\(/g;

export function isAllowedStyle(property: string, value: string): boolean {
  return STYLE_PROPERTY.test(property) && /^[\w #%.,)-]+$/.test(value.replace(STYLE_FUNCTION, ' '));
}

export function isAllowedAttribute(tag: string, name: string, value: string): boolean {
  if (name === 'href') return tag === 'a' && isSafeLink(value);
  if (name === 'src') return tag === 'img' && /^data:image\/(?:png|jpeg|gif|webp|svg\+xml)[;,]/.test(value);
  if (name === 'width' || name === 'height') return tag === 'img' && /^\d{1,4}$/.test(value);
  return /^(?:alt|title)$/.test(name) || (/^(?:colspan|rowspan|start)$/.test(name) && /^\d{1,4}$/.test(value));
}

/** For a tree from a kernel or from storage, which may be anything at all, even a circle. */
export function isAllowedHtml(nodes: unknown): boolean {
  let room = MAX_HTML_NODES;
  const allowsAll = (record: unknown, allows: (name: string, value: string) => boolean): boolean =>
    typeof record === 'object' &&
    record !== null &&
    Object.entries(record).every(([name, value]) => typeof value === 'string' && allows(name, value));

  function areAllowed(siblings: unknown, depth: number): boolean {
    if (!Array.isArray(siblings) || depth > MAX_HTML_DEPTH || (room -= siblings.length) < 0) return false;
    return [...siblings].every((node) => {
      if (typeof node === 'string') return true;
      const { tag, attributes, style, children } = Object(node);
      return (
        ALLOWED_TAGS.has(tag) &&
        allowsAll(attributes, (name, value) => isAllowedAttribute(tag, name, value)) &&
        allowsAll(style, isAllowedStyle) &&
        areAllowed(children, depth + 1)
      );
    });
  }
  return areAllowed(nodes, 0);
}
