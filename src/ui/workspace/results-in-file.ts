import { isRunnable } from '../../notebook/cell.ts';
import { readOutputs } from '../../notebook/format/jupyter/outputs.ts';
import type { JupyterNotebook } from '../../notebook/format/jupyter/read.ts';
import { checkedOutput } from '../../notebook/runner/validation.ts';
import { keptOutputs, withinNotebookLimit, type KeptOutputs } from '../persistence/kept-outputs.ts';

/** What a Jupyter file has stored for its cells. Anyone may have written it, so it is checked and limited as a cell's is. */
export function outputsInFile({ file, cells }: JupyterNotebook): KeptOutputs[] {
  return withinNotebookLimit(
    file.cells.map(({ outputs }, i) =>
      keptOutputs(isRunnable(cells[i]) ? readOutputs(outputs ?? []).map((output) => checkedOutput(output)) : []),
    ),
  );
}
