import { inspect } from 'node:util';
import stringWidth from 'string-width';
import { controlText } from '../api/input/control-text.ts';
import type { Output, PlotCall, TableOutput } from '../api/outputs/output.ts';
import { describeMark } from '../api/sampling/apart.ts';
import { countOf, formatCount } from '../engine/core/common/wording.ts';
import { describeTeachingView } from './teaching-views.ts';

/** Text from a data file must neither break a row nor steer the terminal. */
function onOneLine(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => inspect(control).slice(1, -1));
}

function cellText(value: unknown, type: string): string {
  if (value instanceof Date)
    return value.toJSON()?.replace(type === 'date' ? /T.*/ : /\.000(?=Z)/, '') ?? String(value);
  const isBare = typeof value === 'string' || typeof value === 'bigint';
  return onOneLine(isBare ? String(value) : inspect(value, { depth: 4, breakLength: Infinity, compact: true }));
}

function renderTable({ columns, rows, totalRows }: TableOutput): string {
  const padded = columns.map(({ name, type }, column) => {
    const values = rows.map((row) => row[column]);
    const isNumeric = values.every((value) => value === null || typeof value === 'number' || typeof value === 'bigint');
    const texts = [onOneLine(name), ...values.map((value) => cellText(value, type))];
    const widths = texts.map((text) => stringWidth(text));
    const width = widths.reduce((a, b) => Math.max(a, b));
    const aligned = texts.map((text, i) => {
      const padding = ' '.repeat(width - widths[i]);
      return isNumeric ? padding + text : text + padding;
    });
    return aligned.toSpliced(1, 0, '-'.repeat(width));
  });
  const lines = (padded[0] ?? []).map((_, line) =>
    padded
      .map((column) => column[line])
      .join('  ')
      .trimEnd(),
  );
  const shown = rows.length < totalRows ? `first ${formatCount(rows.length)} of ` : '';
  return [...lines, `(${shown}${countOf(totalRows, 'row')})`].join('\n');
}

function markNames(marks: unknown): string[] {
  if (Array.isArray(marks)) return marks.flatMap(markNames);
  const { $plotCall, args } = Object(marks) as Partial<PlotCall>;
  return $plotCall === 'marks' ? markNames(args) : $plotCall ? [$plotCall] : [];
}

/** An output as text. What can only be drawn is described. */
export function render(output: Exclude<Output, { kind: 'error' }>): string {
  switch (output.kind) {
    case 'log':
    case 'value':
    case 'notice':
    case 'plan':
      return output.text;
    case 'sample':
      return onOneLine(`[${describeMark(output)}]`);
    case 'check':
      return output.passed ? `✓ ${output.name}` : `✗ ${output.name}: ${output.message}`;
    case 'input':
      return onOneLine(`${output.label}: ${controlText(output.control)}`);
    case 'table':
      return renderTable(output);
    case 'summary':
      return [output.title, ...output.facts.map(({ name, value }) => `  ${name}: ${value}`)].map(onOneLine).join('\n');
    case 'plot':
      return `[Plot of ${markNames(Object(output.call.args[0]).marks).join(', ') || 'no marks'}: open the notebook in the app to see it]`;
    case 'partitions':
    case 'pregel':
      return describeTeachingView(output).map(render).join('\n');
    case 'graph': {
      const size = `${countOf(output.totalVertices, 'vertex', 'vertices')} and ${countOf(output.totalEdges, 'edge')}`;
      return `[Graph of ${size}: open the notebook in the app to see it]`;
    }
  }
}
