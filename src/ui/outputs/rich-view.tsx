import { createElement, type ReactNode } from 'react';
import type { HtmlNode, HtmlOutput, ImageOutput } from '../../api/outputs/rich-outputs.ts';
import { isAllowedHtml, VOID_TAGS } from '../../notebook/rich/allowed-html.ts';
import './rich.css';

const REACT_NAMES: Record<string, string> = { colspan: 'colSpan', rowspan: 'rowSpan' };
const LINK = { target: '_blank', rel: 'noopener noreferrer' };

function inReactSpelling(record: Record<string, string>): Record<string, string> {
  const spell = (name: string): string => REACT_NAMES[name] ?? name.replace(/-(.)/g, (_, next) => next.toUpperCase());
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [spell(name), value]));
}

function toReact(node: HtmlNode, key: number): ReactNode {
  if (typeof node === 'string') return node;
  const { tag, attributes, style, children } = node;
  const props = { key, ...inReactSpelling(attributes), style: inReactSpelling(style), ...(tag === 'a' && LINK) };
  return VOID_TAGS.has(tag) ? createElement(tag, props) : createElement(tag, props, children.map(toReact));
}

function HtmlView({ html: { nodes, isIncomplete } }: { html: HtmlOutput }): ReactNode {
  // An output may also come from a file, and so have passed no kernel's boundary.
  if (!isAllowedHtml(nodes)) throw new Error('It holds HTML that is not allowed.');
  return (
    <>
      <div className="html-view" tabIndex={0} role="group" aria-label="HTML">
        {nodes.map(toReact)}
      </div>
      {isIncomplete && <p className="output-caption">Its scripts, frames and controls are left out.</p>}
    </>
  );
}

export default function RichView({ output }: { output: HtmlOutput | ImageOutput }): ReactNode {
  if (output.kind === 'html') return <HtmlView html={output} />;
  const { mediaType, base64, text, width, height } = output;
  return <img className="image-view" src={`data:${mediaType};base64,${base64}`} alt={text} style={{ width, height }} />;
}
