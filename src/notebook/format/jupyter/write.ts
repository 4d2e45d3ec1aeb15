import { sameContent, type Cell } from '../../cell.ts';
import { headerFor, type Dialect } from './dialect.ts';
import { linesOf, type JupyterCell, type JupyterFile, type JupyterOutput } from './file.ts';
import { rawTextOf } from './raw-cells.ts';
import type { JupyterNotebook } from './read.ts';
import { repaired } from './repair.ts';

export interface CellToWrite extends Cell {
  /** Where it stood in the file that was opened, if it was there. */
  position?: number;
  /** Without them, the cell keeps those of that file. */
  outputs?: JupyterOutput[];
  executionCount?: number;
}

type Opened = Omit<JupyterNotebook, 'withPictures'>;

const KERNELS = {
  python: { display_name: 'Python 3', language: 'python', name: 'python3' },
  code: { display_name: 'TypeScript', language: 'typescript', name: 'typescript' },
};

/** What a notebook that never was a Jupyter file is written into. */
function emptyNotebook(cells: readonly Cell[]): Opened {
  const kinds = new Set(cells.map(({ kind }) => kind));
  const kind = kinds.has('code') && !kinds.has('python') ? 'code' : 'python';
  const metadata = { kernelspec: KERNELS[kind], language_info: { name: KERNELS[kind].language } };
  const file: JupyterFile = { cells: [], metadata, nbformat: 4, nbformat_minor: 5 };
  return { file, dialect: { kind, isDatabricks: false }, cells: [], headers: [], indent: ' ' };
}

function typeAndText(cell: Cell, dialect: Dialect): [type: string, text: string] {
  if (cell.kind !== 'markdown') return ['code', headerFor(cell, dialect) + cell.source];
  const raw = rawTextOf(cell.source);
  return raw === undefined ? ['markdown', cell.source] : ['raw', raw];
}

/** A cell that was not edited is the file's own, and one that was keeps its id, its metadata and its magic. */
function withContent(cell: CellToWrite, { file, cells, headers, dialect }: Opened): JupyterCell {
  const at = cell.position ?? -1;
  const [original, read]: [JupyterCell?, Cell?] = [file.cells[at], cells[at]];
  if (read && sameContent(read, cell)) return original;
  const keepsHeader = read && headers[at] !== '' && sameContent({ ...read, source: cell.source }, cell);
  const [type, text] = keepsHeader
    ? ['code', headers[at].replace(/\S$/, '$&\n') + cell.source]
    : typeAndText(cell, dialect);
  return { ...original, cell_type: type, source: typeof original?.source === 'string' ? text : linesOf(text) };
}

/** A valid file of nbformat 4. All that `opened` has besides its cells' sources and outputs is kept. */
export function writeJupyter(cells: readonly CellToWrite[], opened = emptyNotebook(cells)): string {
  const written = cells.map((cell) => {
    const { outputs, executionCount = null } = cell;
    const content = withContent(cell, opened);
    return outputs ? { ...content, execution_count: executionCount, outputs } : content;
  });
  return `${JSON.stringify(repaired({ ...opened.file, cells: written }), undefined, opened.indent)}\n`;
}
