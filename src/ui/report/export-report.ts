import { apartFileName } from '../../api/sampling/apart.ts';
import { toErrorData } from '../../engine/core/common/errors.ts';
import { reportOf, sampleMarkIn } from '../../notebook/report/report.ts';
import { download, fileStem } from '../common/download.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Downloads the notebook and its outputs as they stand. It runs nothing. */
export async function exportReport({ notebook, runner, problem }: Workspace): Promise<void> {
  const { title, cells } = notebook.get();
  const report = reportOf(title, cells.get(), runner);
  const mark = sampleMarkIn(report.cells.flatMap(({ outputs }) => outputs));
  const name = `${fileStem(title)}.html`;
  try {
    const { reportHtml } = await import('../../notebook/report/html.ts');
    download(mark ? apartFileName(name, mark.fraction) : name, new Blob([reportHtml(report)], { type: 'text/html' }));
  } catch (error) {
    problem.set(`The report was not made. ${toErrorData(error).message}`);
  }
}
