import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Cell } from '../cell.ts';
import { attachmentsUsedBy } from './jupyter/attachments.ts';
import type { JupyterNotebook } from './jupyter/read.ts';
import { writeJupyter } from './jupyter/write.ts';
import { loadNotebook } from './load.ts';
import { linesWithEndings } from './parse.ts';
import { pythonStub } from './python-stub.ts';

/** nbgrader writes three `#`. */
const MARKER = /^(\s*)(\/\/|--|<!--|#)#*\s*(BEGIN SOLUTION|STARTER|END SOLUTION)\s*(-->)?\s*$/;
/** Matches a misspelt marker. Ignoring one would leave the solution in the student's copy. */
const MISSPELT_MARKER =
  /(\/\/|--|\/\*|#)\W*((begin|start|end)[\s_-]*(of )?(solu|hidden test)|solution[\s_-]*(begin|start|end))|===\s*begin mark scheme|(\/\/|--|\/\*)\W*(solution|starter)\W*$/i;
/** In prose this is a heading. */
const MISSPELT_IN_PYTHON = /#\W*(solution( no prompt)?|starter)\W*$/i;
const PROSE = '<!--';
const PYTHON = '#';
const PLACEHOLDERS: Record<string, string> = {
  '//': '// Your code here',
  '--': '-- Your query here',
  [PROSE]: '*Your answer here.*',
};

interface Line {
  /** With its ending. */
  text: string;
  cell: Cell | undefined;
  /** Its position in the cell's source, from 0. */
  index: number;
  /** How a message names it. */
  place: string;
}

interface OpenSolution {
  start: Line;
  indent: string;
  comment: string;
  hasStarter: boolean;
}

export interface Blanked {
  text: string;
  solutions: number;
}

/** Goes through a notebook line by line. */
class Blanker {
  solutions = 0;
  private open: OpenSolution | undefined;

  constructor(private readonly name: string) {}

  /** What a student gets in place of the line. */
  read(line: Line): string {
    const [, indent, comment, word, closer] = MARKER.exec(line.text) ?? [];
    const isMarker = word && (comment === PROSE) === Boolean(closer);
    if (!isMarker || (comment === PYTHON && line.cell?.kind !== 'python')) return this.readOrdinary(line);
    if (word === 'BEGIN SOLUTION') return this.begin({ start: line, indent, comment, hasStarter: false });
    const open = this.solutionAround(word, line);
    if (word === 'END SOLUTION') return this.end(open, line);
    if (open.hasStarter) throw this.errorAt(line, 'a solution has only one STARTER. Remove this one.');
    open.hasStarter = true;
    return '';
  }

  /** Whether whole cells are being left out. */
  get isHiding(): boolean {
    return this.open?.hasStarter === false;
  }

  checkEnded(): void {
    if (this.open) throw this.errorAt(this.open.start, 'this solution never ends. Add END SOLUTION below it.');
  }

  private readOrdinary(line: Line): string {
    const { text, cell } = line;
    const bare = text.replace(/`[^`]*`/g, '');
    if (MISSPELT_MARKER.test(bare) || (cell?.kind === 'python' && !this.open && MISSPELT_IN_PYTHON.test(bare))) {
      const spellings = 'BEGIN SOLUTION, STARTER or END SOLUTION, in capitals, in a comment on a line of its own';
      throw this.errorAt(line, `"${text.trim()}" looks like a marker, but is none. Write ${spellings}.`);
    }
    const { open } = this;
    if (!open?.hasStarter) return open ? '' : text;
    const starter = starterLine(text, open.comment);
    if (starter === undefined) throw this.errorAt(line, `each line after STARTER must begin with ${open.comment}.`);
    return starter;
  }

  private begin(solution: OpenSolution): string {
    const { start, comment } = solution;
    if (this.open)
      throw this.errorAt(
        start,
        `the solution that begins at ${this.open.start.place} has not ended. Add END SOLUTION.`,
      );
    if (comment === PROSE && start.cell?.kind !== 'markdown') {
      const spellings = 'In a code cell write // BEGIN SOLUTION, in Python use #, and in SQL --';
      throw this.errorAt(start, `this marker is for prose. ${spellings}.`);
    }
    this.open = solution;
    return '';
  }

  private end(open: OpenSolution, line: Line): string {
    this.open = undefined;
    this.solutions++;
    return open.hasStarter ? '' : this.placeholder(open, line) + /[\r\n]*$/.exec(line.text)![0];
  }

  private placeholder({ start, indent, comment }: OpenSolution, end: Line): string {
    if (comment !== PYTHON) return indent + PLACEHOLDERS[comment];
    const lines = end.cell!.source.split('\n');
    const part = (from: number, to?: number): string => lines.slice(from, to).join('\n');
    const stub = pythonStub(part(0, start.index), part(start.index, end.index), part(end.index), indent);
    if (stub !== undefined) return stub;
    const advice = 'Put the markers around whole statements, or give a STARTER';
    throw this.errorAt(start, `without this solution the cell would not be valid Python. ${advice}.`);
  }

  /** The solution that the marker `word` continues or ends. */
  private solutionAround(word: string, line: Line): OpenSolution {
    const { open } = this;
    if (!open) throw this.errorAt(line, `${word} has no BEGIN SOLUTION before it. Add one above the solution.`);
    const isProse = open.comment === PROSE;
    if (isProse ? line.cell?.kind === 'markdown' : line.cell === open.start.cell) return open;
    const place = isProse ? 'prose' : 'the same cell';
    throw this.errorAt(
      open.start,
      `this solution must end in ${place}, but its ${word} is elsewhere, at ${line.place}.`,
    );
  }

  errorAt({ place }: Pick<Line, 'place'>, message: string): Error {
    return new KindlingError(`${this.name}, ${place}: ${message}`);
  }
}

function blankText(text: string, cells: readonly Cell[], blanker: Blanker): string {
  const kept = linesWithEndings(text).map((written, i) => {
    const cell = cells.findLast((each) => each.written!.firstSourceLine <= i + 1);
    const index = i + 1 - (cell?.written!.firstSourceLine ?? 0);
    return blanker.read({ text: written, cell, index, place: `line ${i + 1}` });
  });
  return kept.join('');
}

/** Any output may give an answer away, and so may a widget's state or a picture, so only the pictures in use are kept. */
function blankJupyter(notebook: JupyterNotebook, blanker: Blanker): string {
  const cells = notebook.cells.flatMap((cell, position) => {
    const wasHiding = blanker.isHiding;
    const source = linesWithEndings(cell.source)
      .map((text, index) => blanker.read({ text, cell, index, place: `cell ${position + 1}, line ${index + 1}` }))
      .join('');
    if (source === cell.source && source.trim() && Object(notebook.file.cells[position].metadata?.nbgrader).solution)
      throw blanker.errorAt(
        { place: `cell ${position + 1}` },
        'nbgrader has this cell as an answer, and it has no markers. Put BEGIN SOLUTION and END SOLUTION around the answer.',
      );
    if (source === '' && (wasHiding || blanker.isHiding)) return [];
    return { ...cell, position, outputs: [], source: source === cell.source ? source : source.replace(/\n$/, '') };
  });
  const prose = new Map(cells.map(({ position, source }) => [position, source]));
  const file = {
    ...notebook.file,
    metadata: { ...notebook.file.metadata, widgets: undefined },
    cells: notebook.file.cells.map((cell, i) =>
      cell.attachments ? { ...cell, attachments: attachmentsUsedBy(prose.get(i) ?? '', cell.attachments) } : cell,
    ),
  };
  return writeJupyter(cells, { ...notebook, file });
}

/**
 * The student's copy of a notebook: each part from `BEGIN SOLUTION` to `END SOLUTION` is replaced by the commented
 * lines after its `STARTER`, or by a placeholder. Everything else stays byte for byte, except in a Jupyter notebook.
 * `name` is the file's.
 */
export function blankSolutions(text: string, name: string): Blanked {
  const [notebook, blanker] = [loadNotebook(name, text), new Blanker(name)];
  const blanked =
    notebook.format === 'jupyter' ? blankJupyter(notebook.jupyter, blanker) : blankText(text, notebook.cells, blanker);
  blanker.checkEnded();
  return { text: blanked, solutions: blanker.solutions };
}

/** A starter is commented out, so that the notebook runs with its solutions. */
function starterLine(written: string, comment: string): string | undefined {
  if (comment === PROSE || written.trim() === '') return written;
  const commented = new RegExp(`^(\\s*)${comment} ?`);
  return commented.test(written) ? written.replace(commented, '$1') : undefined;
}
