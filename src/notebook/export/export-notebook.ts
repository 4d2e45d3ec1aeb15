import type { ServiceHost } from '../../io/services.ts';
import { isRunnable, type Cell } from '../cell.ts';
import { exportPython } from './export-python.ts';
import type { ExportOptions, ExportResult } from './export-result.ts';
import { exportTypeScript } from './export-typescript.ts';

export function isPythonNotebook(cells: readonly Cell[]): boolean {
  return cells.some(({ kind, source }) => kind === 'python' && source.trim() !== '');
}

/** Turns a notebook into an application for Spark: a Python one into itself, and any other into Scala. */
export function exportNotebook(
  host: ServiceHost,
  notebook: readonly Cell[],
  options: ExportOptions,
): Promise<ExportResult> {
  const cells = notebook.filter(isRunnable);
  return (isPythonNotebook(cells) ? exportPython : exportTypeScript)(host, cells, options);
}
