import { base64 } from '@scure/base';
import type { Output, TableOutput } from '../../../api/outputs/output.ts';
import { IMAGE_TYPES, type ImageOutput } from '../../../api/outputs/rich-outputs.ts';
import { cellText, render } from '../../output-text.ts';
import { toHtml } from '../../rich/html-text.ts';
import { htmlOutput } from '../../rich/parse-html.ts';
import { withoutTerminalCodes } from '../../terminal-codes.ts';
import { linesOf, textOf, type JupyterOutput } from './file.ts';

const SVG = 'image/svg+xml';

/** As a terminal would show it: without colours, and with only the last state of a progress bar. */
function plainText(value: unknown): string {
  return withoutTerminalCodes(textOf(value))
    .split(/\r*\n/)
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .replace(/\n$/, '');
}

function fromBundle(data: Record<string, unknown>): Output[] {
  const text = plainText(data['text/plain']);
  const mediaType = IMAGE_TYPES.find((type) => type in data);
  if (mediaType) {
    const content = textOf(data[mediaType]);
    const encoded = mediaType === SVG ? base64.encode(new TextEncoder().encode(content)) : content.replace(/\s/g, '');
    return [{ kind: 'image', mediaType, base64: encoded, text: text || 'Image' }];
  }
  const html = 'text/html' in data && htmlOutput(textOf(data['text/html']));
  if (html && html.kind === 'html' && (html.text || toHtml(html.nodes).includes('<img'))) return [html];
  if (text) return [{ kind: 'value', text }];
  const types = Object.keys(data).join(', ');
  // Databricks stores a style sheet and an empty box for a cell that showed nothing.
  if (types === 'text/html' && html && html.kind === 'html' && !html.isIncomplete) return [];
  return types ? [{ kind: 'notice', text: `The file has an output here that is not shown (${types}).` }] : [];
}

/** What a file has stored, as outputs that are data only. Scripts and widgets give way to their text. */
export function readOutputs(outputs: readonly JupyterOutput[]): Output[] {
  return outputs.flatMap((output): Output[] => {
    const { output_type: type, name, text, ename, evalue, data } = output;
    if (type === 'stream') return [{ kind: 'log', level: name === 'stderr' ? 'warn' : 'log', text: plainText(text) }];
    if (type === 'error')
      return [{ kind: 'error', error: { name: plainText(ename) || 'Error', message: plainText(evalue), details: {} } }];
    return fromBundle(Object(data));
  });
}

function escapeHtml(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** `caption` says how many of the rows these are. */
function tableHtml({ columns, rows, timeZone }: TableOutput, caption: string): string {
  const row = (tag: string, texts: string[]): string =>
    `<tr>${texts.map((text) => `<${tag}>${escapeHtml(text)}</${tag}>`).join('')}</tr>`;
  const head = row(
    'th',
    columns.map(({ name }) => name),
  );
  const body = rows.map((values) =>
    row(
      'td',
      values.map((value, i) => cellText(value, columns[i].type, timeZone)),
    ),
  );
  return ['<table>', `<thead>${head}</thead>`, '<tbody>', ...body, '</tbody>', '</table>', `<p>${caption}</p>`].join(
    '\n',
  );
}

/** The format holds SVG as text, and other images in base64. */
function imageData({ mediaType, base64: encoded }: ImageOutput): string | string[] {
  return mediaType === SVG ? linesOf(new TextDecoder().decode(base64.decode(encoded))) : encoded;
}

function bundleOf(output: Exclude<Output, { kind: 'error' }>): Record<string, unknown> {
  if (output.kind === 'image') return { [output.mediaType]: imageData(output), 'text/plain': linesOf(output.text) };
  const text = render(output);
  const plain = { 'text/plain': linesOf(text) };
  if (output.kind === 'table') return { 'text/html': linesOf(tableHtml(output, text.split('\n').at(-1)!)), ...plain };
  return output.kind === 'html' ? { 'text/html': linesOf(toHtml(output.nodes)), ...plain } : plain;
}

function writeOutput(output: Output): JupyterOutput {
  if (output.kind === 'error') {
    const { name, message } = output.error;
    return { ename: name, evalue: message, output_type: 'error', traceback: [`${name}: ${message}`] };
  }
  if (output.kind !== 'log' && output.kind !== 'notice')
    return { data: bundleOf(output), metadata: {}, output_type: 'display_data' };
  const name = output.kind === 'log' && output.level === 'log' ? 'stdout' : 'stderr';
  return {
    name,
    output_type: 'stream',
    text: linesOf(output.text + (output.kind === 'log' && output.isPartial ? '' : '\n')),
  };
}

/** Prints that follow one another become one stream, as in Jupyter. */
export function writeOutputs(outputs: readonly Output[]): JupyterOutput[] {
  const runs: JupyterOutput[][] = [];
  for (const output of outputs.map(writeOutput)) {
    const last = runs.at(-1);
    if (output.name && last && last[0].name === output.name) last.push(output);
    else runs.push([output]);
  }
  return runs.map((run) =>
    run.length > 1 ? { ...run[0], text: linesOf(run.map(({ text }) => textOf(text)).join('')) } : run[0],
  );
}
