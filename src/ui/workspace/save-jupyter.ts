import { base64 } from '@scure/base';
import type { Output } from '../../api/outputs/output.ts';
import { sameContent, type Cell } from '../../notebook/cell.ts';
import { writeOutputs } from '../../notebook/format/jupyter/outputs.ts';
import { writeJupyter, type CellToWrite } from '../../notebook/format/jupyter/write.ts';
import type { NotebookRunner } from '../../notebook/runner/notebook-runner.ts';
import { download, fileStem } from '../common/download.ts';
import { plotAsSvg } from '../outputs/plot-picture.ts';
import { fingerprintOf, type LastResults } from './last-results.ts';
import type { NotebookDocument } from './notebook-document.ts';

function withPlotDrawn(output: Output): Output {
  if (output.kind !== 'plot') return output;
  try {
    const encoded = base64.encode(new TextEncoder().encode(plotAsSvg(output.call)));
    return { kind: 'image', mediaType: 'image/svg+xml', base64: encoded, text: 'Chart' };
  } catch {
    // The page shows why the chart cannot be drawn. That must not prevent saving.
    return output;
  }
}

/** Each cell gets the outputs that the page shows for it, unless they come from a text that it no longer has. */
export async function saveAsJupyter(
  notebook: NotebookDocument,
  runner: NotebookRunner,
  results: LastResults,
): Promise<void> {
  const { jupyter } = notebook;
  const [opened] = await Promise.all([jupyter?.opened, results.flush()]);

  function withOutputs(cell: Cell): CellToWrite {
    const position = jupyter?.positions.get(cell.id);
    const executionCount = notebook.numberOf(cell.id);
    const { run, outputs } = runner.stateOf(cell.id);
    if (run !== undefined)
      return { ...cell, position, executionCount, outputs: writeOutputs(outputs.map(withPlotDrawn)) };
    const original = opened?.cells[position ?? -1];
    if (original && !results.superseded.has(cell.id) && sameContent(original, cell)) return { ...cell, position };
    const earlier = results.earlier.get().get(cell.id);
    if (earlier?.text !== fingerprintOf(cell)) return { ...cell, position, outputs: [] };
    return { ...cell, position, executionCount, outputs: writeOutputs(earlier.outputs.map(withPlotDrawn)) };
  }

  const text = writeJupyter(notebook.cells.get().map(withOutputs), opened);
  const name = jupyter?.source.name ?? `${fileStem(notebook.title)}.ipynb`;
  download(name, new Blob([text], { type: 'application/x-ipynb+json' }));
}
