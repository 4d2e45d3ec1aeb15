import { mkdir, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { KindlingError } from '../engine/errors.ts';
import { writeWhole } from '../engine/host/node-files.ts';
import type { Cell } from '../notebook/cell.ts';
import { titleOf } from '../notebook/format/title.ts';
import { reportOf } from '../notebook/report/report.ts';
import type { NotebookRunner } from '../notebook/runner/notebook-runner.ts';
import { UsageError } from './command.ts';

/** Before the run, which may be long. */
export async function checkReportPath(path: string, notebook: string): Promise<void> {
  const [target, source] = await Promise.all([path, notebook].map((name) => stat(name).catch(() => undefined)));
  if (path === '' || target?.isDirectory()) {
    throw new UsageError(`--html takes a file's name, such as report.html, but it is "${path}".`);
  }
  if (target && target.ino === source?.ino && target.dev === source.dev) {
    throw new UsageError(`--html would replace the notebook "${notebook}". Name another file, such as report.html.`);
  }
}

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
  const content = new Blob([reportHtml(report)]);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeWhole(path, content, true);
  } catch (error) {
    const { message } = error as Error;
    throw new KindlingError(`The report "${path}" was not written (${message}). Check the folder and the free space.`);
  }
  console.error(`The report is in ${path}.`);
}
