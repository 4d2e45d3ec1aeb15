import hljs from 'highlight.js/lib/core';
import python from 'highlight.js/lib/languages/python';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import './highlight.css';

/** A longer cell is taken to be pasted data, which highlighting would not help. */
const MAX_HIGHLIGHTED_CHARS = 100_000;

hljs.registerLanguage('code', typescript);
hljs.registerLanguage('sql', sql);
hljs.registerLanguage('python', python);

/** Code as HTML in which all of its text is escaped, in the editor's colours. */
export function highlight(source: string, kind: 'code' | 'sql' | 'python'): string | undefined {
  return source.length > MAX_HIGHLIGHTED_CHARS ? undefined : hljs.highlight(source, { language: kind }).value;
}
