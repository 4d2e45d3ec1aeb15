import MarkdownIt from 'markdown-it';
import { useMemo, type ReactNode } from 'react';
import { isSafeLink } from '../outputs/links.ts';
import './prose.css';

const INLINE_IMAGE = /^data:image\/(gif|png|jpeg|webp);/i;
const COMMENT = /^<!--(?:(?!-->).)*-->\s*$/s;

// HTML is parsed only to hide its comments. The rest of it is shown as text.
const markdown = new MarkdownIt({ html: true, linkify: true });
const { escapeHtml } = markdown.utils;
const { rules } = markdown.renderer;
markdown.validateLink = (url) => isSafeLink(url) || INLINE_IMAGE.test(url);
rules.html_inline = (tokens, i) => (COMMENT.test(tokens[i].content) ? '' : escapeHtml(tokens[i].content));
rules.html_block = (tokens, i) => (COMMENT.test(tokens[i].content) ? '' : `<p>${escapeHtml(tokens[i].content)}</p>`);
rules.link_open = (tokens, i) => linkTo(String(tokens[i].attrGet('href')));
// Fetching a remote image would tell its server who opened the notebook, so it becomes a link.
rules.image = (tokens, i) => {
  const [source, description] = [String(tokens[i].attrGet('src')), escapeHtml(tokens[i].content)];
  if (INLINE_IMAGE.test(source)) return `<img src="${escapeHtml(source)}" alt="${description}">`;
  return `${linkTo(source)}${description || 'Image'}</a>`;
};

function linkTo(href: string): string {
  return isSafeLink(href) ? `<a href="${escapeHtml(href)}" target="_blank" rel="noopener noreferrer">` : '<a>';
}

/** Prose that cannot run script or load anything, whoever wrote it. */
export function MarkdownView({ source }: { source: string }): ReactNode {
  const html = useMemo(() => ({ __html: markdown.render(source) }), [source]);
  if (!html.__html.trim()) return <p className="prose muted">Empty text. Double-click to write.</p>;
  return <div className="prose" dangerouslySetInnerHTML={html} />;
}
