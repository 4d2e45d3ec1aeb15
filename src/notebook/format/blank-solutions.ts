import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Cell } from '../cell.ts';
import { linesWithEndings, parseNotebook } from './parse.ts';

const MARKER = /^(\s*)(\/\/|--|<!--)\s*(BEGIN SOLUTION|STARTER|END SOLUTION)\s*(-->)?\s*$/;
/** Matches a misspelt marker. Ignoring one would leave the solution in the student's copy. */
const MISSPELT_MARKER =
  /(\/\/|--|\/\*|#)\W*((begin|start|end)[\s_-]*(of )?solu|solution[\s_-]*(begin|start|end))|(\/\/|--|\/\*)\W*(solution|starter)\W*$/i;
const PROSE = '<!--';
const PLACEHOLDERS: Record<string, string> = {
  '//': '// Your code here',
  '--': '-- Your query here',
  [PROSE]: '*Your answer here.*',
};

interface OpenSolution {
  line: number;
  indent: string;
  comment: string;
  hasStarter: boolean;
}

/** Goes through a notebook line by line, and keeps what a student is to get. */
class Blanker {
  readonly kept: string[] = [];
  solutions = 0;
  private open: OpenSolution | undefined;

  constructor(
    private readonly cells: readonly Cell[],
    private readonly name: string,
  ) {}

  read(written: string, line: number): void {
    const [, indent, comment, word, closer] = MARKER.exec(written) ?? [];
    if (!word || (comment === PROSE) !== Boolean(closer)) return this.readOrdinary(written, line);
    if (word === 'BEGIN SOLUTION') return this.begin({ line, indent, comment, hasStarter: false });
    const open = this.solutionAround(word, line);
    if (word === 'END SOLUTION') return this.end(open, written);
    if (open.hasStarter) throw this.errorAt(line, 'a solution has only one STARTER. Remove this one.');
    open.hasStarter = true;
  }

  checkEnded(): void {
    if (this.open) throw this.errorAt(this.open.line, 'this solution never ends. Add END SOLUTION below it.');
  }

  private readOrdinary(written: string, line: number): void {
    if (MISSPELT_MARKER.test(written.replace(/`[^`]*`/g, ''))) {
      const spellings = 'BEGIN SOLUTION, STARTER or END SOLUTION, in capitals, in a comment on a line of its own';
      throw this.errorAt(line, `"${written.trim()}" looks like a marker, but is none. Write ${spellings}.`);
    }
    const { open } = this;
    if (!open) this.kept.push(written);
    else if (open.hasStarter) {
      const starter = starterLine(written, open.comment);
      if (starter === undefined) throw this.errorAt(line, `each line after STARTER must begin with ${open.comment}.`);
      this.kept.push(starter);
    }
  }

  private begin(solution: OpenSolution): void {
    const { line, comment } = solution;
    if (this.open) {
      throw this.errorAt(line, `the solution that begins at line ${this.open.line} has not ended. Add END SOLUTION.`);
    }
    if (comment === PROSE && this.cellAt(line)?.kind !== 'markdown') {
      throw this.errorAt(line, 'this marker is for prose. In a code cell write // BEGIN SOLUTION, and in SQL use --.');
    }
    this.open = solution;
  }

  private end({ hasStarter, indent, comment }: OpenSolution, written: string): void {
    if (!hasStarter) this.kept.push(indent + PLACEHOLDERS[comment] + /[\r\n]*$/.exec(written)![0]);
    this.open = undefined;
    this.solutions++;
  }

  /** The solution that the marker `word` continues or ends. */
  private solutionAround(word: string, line: number): OpenSolution {
    const { open } = this;
    if (!open) throw this.errorAt(line, `${word} has no BEGIN SOLUTION before it. Add one above the solution.`);
    const [isProse, cell] = [open.comment === PROSE, this.cellAt(line)];
    if (isProse ? cell?.kind === 'markdown' : cell === this.cellAt(open.line)) return open;
    const place = isProse ? 'prose' : 'the same cell';
    throw this.errorAt(open.line, `this solution must end in ${place}, but its ${word} is elsewhere, at line ${line}.`);
  }

  private cellAt(line: number): Cell | undefined {
    return this.cells.findLast(({ written }) => written!.firstSourceLine <= line);
  }

  private errorAt(line: number, message: string): Error {
    return new KindlingError(`${this.name}, line ${line}: ${message}`);
  }
}

/**
 * The student's copy of a notebook: each part from `BEGIN SOLUTION` to `END SOLUTION` is replaced by the commented
 * lines after its `STARTER`, or by a placeholder. Everything else stays byte for byte. `name` is the file's, for
 * errors.
 */
export function blankSolutions(text: string, name: string): { text: string; solutions: number } {
  const blanker = new Blanker(parseNotebook(text), name);
  linesWithEndings(text).forEach((written, index) => blanker.read(written, index + 1));
  blanker.checkEnded();
  return { text: blanker.kept.join(''), solutions: blanker.solutions };
}

/** A starter is commented out, so that the notebook runs with its solutions. */
function starterLine(written: string, comment: string): string | undefined {
  if (comment === PROSE || written.trim() === '') return written;
  const commented = new RegExp(`^(\\s*)${comment} ?`);
  return commented.test(written) ? written.replace(commented, '$1') : undefined;
}
