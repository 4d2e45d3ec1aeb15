import { basename } from 'node:path';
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
  const { reportHtml } = await import('../notebook/report/html.ts');
  await writeOutput('The report', path, reportHtml(report));
  console.error(`The report is in ${path}.`);
}
