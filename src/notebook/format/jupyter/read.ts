import { newCellId, type Cell } from '../../cell.ts';
import { withPictures } from './attachments.ts';
import { dialectOf, readCodeCell, withDatabricksResults, type CodeCell, type Dialect } from './dialect.ts';
import { parseJupyterFile, textOf, type JupyterCell, type JupyterFile } from './file.ts';
import { showRaw } from './raw-cells.ts';

export interface JupyterNotebook {
  file: JupyterFile;
  dialect: Dialect;
  /** One for each of the file's. */
  cells: Cell[];
  /** For each cell, what the file has before its source. */
  headers: string[];
  /** Of the file's JSON. Empty if that is on one line. */
  indent: string;
  /** Writes out in `prose` the pictures that are attached to the cell at `position`. */
  withPictures(this: void, prose: string, position?: number): string;
}

function readCell({ cell_type: type, source }: JupyterCell, dialect: Dialect): CodeCell {
  const text = textOf(source).replace(/\r\n?/g, '\n');
  if (type === 'code') return readCodeCell(text, dialect);
  return { kind: 'markdown', source: type === 'markdown' ? text : showRaw(text), header: '' };
}

export function readJupyter(text: string): JupyterNotebook {
  const file = parseJupyterFile(text);
  const dialect = dialectOf(file);
  const read = file.cells.map((cell) => readCell(cell, dialect));
  const cells = read.map(({ kind, source, name }) => ({ id: newCellId(), kind, source, name }));
  return {
    file,
    dialect,
    cells: dialect.isDatabricks ? withDatabricksResults(cells) : cells,
    headers: read.map(({ header }) => header),
    indent: /^\s*\{\r?\n([ \t]+)/.exec(text)?.[1] ?? '',
    withPictures: (prose, position = -1) => withPictures(prose, file.cells[position]?.attachments),
  };
}
