import { stringify } from 'devalue';
import viewer from 'virtual:report-viewer';
import type { Output } from '../../api/outputs/output.ts';
import { describeMark } from '../../engine/sampling/sample-names.ts';
import { reportPolicy } from '../trust/policies.ts';
import { checksIn, sampleMarkIn, shortfallsIn, verdictOn, type Report } from './report.ts';

const SAMPLE_GENERATOR = '<meta name="generator" content="Kindling, on a sample">';

export function isReportOfSample(html: string): boolean {
  return html.includes(`${SAMPLE_GENERATOR}\n<title>`);
}

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Replaces an output that cannot be serialised with a notice, so that the rest of the report is still written. */
function writable(output: Output): Output {
  // A copy without symbols, which hold what only the kernel can use.
  const plain = Object.fromEntries(Object.entries(output)) as Output;
  try {
    stringify(plain);
    return plain;
  } catch (error) {
    return { kind: 'notice', text: `This ${output.kind} could not be put in the report: ${(error as Error).message}.` };
  }
}

/** The report as plain text, for previewers that run no script and for searching with `grep`. */
function asPlainText(report: Report): string {
  const checks = checksIn(report);
  const mark = sampleMarkIn(report.cells.flatMap(({ outputs }) => outputs));
  const lines = [
    'This viewer runs no script, so outputs are left out. Open the file in a browser to see them.',
    checks.length > 0 && verdictOn(checks),
    ...checks.map(
      ({ outcome, cell, name, message }) => `${outcome}: cell ${cell}, ${name}${message ? `: ${message}` : ''}`,
    ),
    ...shortfallsIn(report),
    mark && describeMark(mark),
    ...report.cells.map(({ number, source }) => (number > 0 ? `\nCell ${number}\n${source}` : `\n${source}`)),
  ];
  return lines.filter(Boolean).join('\n');
}

/**
 * A self-contained file: the report as data, and the page's own views to show it. The policy lets only that one script
 * run, and nothing load. `stringify` writes every `<` as an escape, so no text can end its element.
 */
export function reportHtml(report: Report): string {
  const cells = report.cells.map((cell) => ({ ...cell, outputs: cell.outputs.map(writable) }));
  const isSampled = cells.some(({ outputs }) => sampleMarkIn(outputs));
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${reportPolicy(viewer.scriptHash)}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
${isSampled ? SAMPLE_GENERATOR : '<meta name="generator" content="Kindling">'}
<title>${escaped(report.title)}</title>
<body>
<noscript><pre>
${escaped(asPlainText(report))}
</pre></noscript>
<div id="root"></div>
<script type="application/json" id="report">${stringify({ ...report, cells })}</script>
<style>${viewer.style}</style>
<script type="module">${viewer.script}</script>
<template id="licenses">${escaped(viewer.licenses)}</template>
</body>
</html>
`;
}
