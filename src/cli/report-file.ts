import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { apartFileName } from '../api/sampling/apart.ts';
import type { Cell } from '../notebook/cell.ts';
import { titleOf } from '../notebook/format/title.ts';
import { reportOf } from '../notebook/report/report.ts';
import type { NotebookRunner } from '../notebook/runner/notebook-runner.ts';
import { writeOutput } from './output-path.ts';

export async function writeReport(
  path: string,
  notebook: string,
  cells: Cell[],
  runner: NotebookRunner,
): Promise<void> {
  const report = reportOf(titleOf(cells) ?? basename(notebook, '.md'), cells, runner);
  // The cells ran once and in order, so one that a later cell's file made stale still shows its true result.
  report.cells = report.cells.map((cell) => ({ ...cell, stale: false }));
  const { isReportOfSample, reportHtml } = await import('../notebook/report/html.ts');
  const { fraction } = runner.dial.position;
  const older = fraction < 1 ? await readFile(path, 'utf8').catch(() => undefined) : undefined;
  const target = older === undefined || isReportOfSample(older) ? path : apartFileName(path, fraction);
  await writeOutput('The report', target, reportHtml(report));
  console.error(`The report is in ${target}${target === path ? '' : `, since a sample's never replaces ${path}`}.`);
}
