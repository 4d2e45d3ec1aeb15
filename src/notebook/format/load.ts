import { newCellId, type Cell } from '../cell.ts';
import { isDatabricksSource, parseDatabricksSource } from './databricks-source.ts';
import { readJupyter, type JupyterNotebook } from './jupyter/read.ts';
import { parseNotebook } from './parse.ts';

export type LoadedNotebook =
  /** A script is one Python cell, the whole file. */
  | { format: 'markdown' | 'script' | 'databricks'; cells: Cell[] }
  /** Its cells have no `written`, since a line of JSON is of no use to anyone. */
  | { format: 'jupyter'; cells: Cell[]; jupyter: JupyterNotebook };

/** Colab's downloads and some published addresses have no extension, and no Markdown starts like this. */
const JUPYTER_START = /^\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor)"\s*:/;

/** The cells of a `.ipynb`, a `.py` or a Markdown file. An error's message calls the file "It". */
export function loadNotebook(name: string, text: string): LoadedNotebook {
  if (/\.ipynb$/i.test(name) || JUPYTER_START.test(text)) {
    const jupyter = readJupyter(text);
    return { format: 'jupyter', cells: jupyter.cells, jupyter };
  }
  if (!/\.py$/i.test(name)) return { format: 'markdown', cells: parseNotebook(text) };
  if (isDatabricksSource(text)) return { format: 'databricks', cells: parseDatabricksSource(text) };
  const source = text.replace(/\r\n?/g, '\n').replace(/\n$/, '');
  const cell: Cell = { id: newCellId(), kind: 'python', source, written: { text, firstSourceLine: 1 } };
  return { format: 'script', cells: [cell] };
}

/** The cells, with the pictures that a Jupyter file attaches to them written out. */
export function cellsWithPictures(notebook: LoadedNotebook): Cell[] {
  if (notebook.format !== 'jupyter') return notebook.cells;
  return notebook.cells.map((cell, i) => ({ ...cell, source: notebook.jupyter.withPictures(cell.source, i) }));
}
