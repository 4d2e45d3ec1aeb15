import { escapeUTF8 } from 'entities/escape';
import type { HtmlNode } from '../../api/outputs/rich-outputs.ts';
import { VOID_TAGS } from './allowed-html.ts';

const ENDS_LINE = /^(?:blockquote|br|caption|dd|div|dt|h\d|hr|li|p|pre|summary|tr)$/;

/** The tree as markup, for a file. */
export function toHtml(nodes: readonly HtmlNode[]): string {
  return nodes
    .map((node) => {
      if (typeof node === 'string') return escapeUTF8(node);
      const { tag, attributes, children } = node;
      const style = Object.entries(node.style).map((declaration) => declaration.join(': '));
      const pairs = Object.entries(style.length > 0 ? { ...attributes, style: style.join('; ') } : attributes);
      const start = `<${tag}${pairs.map(([name, value]) => ` ${name}="${escapeUTF8(value)}"`).join('')}>`;
      return VOID_TAGS.has(tag) ? start : `${start}${toHtml(children)}</${tag}>`;
    })
    .join('');
}

/** A line for each block and each row of a table, and tabs between its cells. */
export function plainText(nodes: readonly HtmlNode[]): string {
  const lines = [''];
  function add(node: HtmlNode, keepsSpace: boolean): void {
    if (typeof node === 'string') {
      const isLineStart = lines.at(-1) === '';
      lines.push(lines.pop() + (keepsSpace ? node : (isLineStart ? node.trimStart() : node).replace(/\s+/g, ' ')));
      return;
    }
    const { tag, attributes, children } = node;
    if (tag === 'img') add(`[${attributes.alt || 'Image'}]`, true);
    if (ENDS_LINE.test(tag)) lines.push('');
    for (const child of children) add(child, keepsSpace || tag === 'pre');
    if (tag === 'td' || tag === 'th') add('\t', true);
    if (ENDS_LINE.test(tag)) lines.push('');
  }
  for (const node of nodes) add(node, false);
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n');
}
