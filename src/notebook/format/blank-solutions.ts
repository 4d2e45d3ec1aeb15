import { KindlingError } from '../../engine/errors.ts';
import type { Cell } from '../cell.ts';
import { parseNotebook } from './parse.ts';

const MARKER = /^(\s*)(\/\/|--|<!--)\s*(BEGIN SOLUTION|STARTER|END SOLUTION)\s*(-->)?\s*$/;
/** What an author meant for a marker. Passing over it would hand out the solution. */
const NEAR_MISS =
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

/**
 * The student's copy of a notebook: each part from `BEGIN SOLUTION` to `END SOLUTION` gives way to the commented lines
 * after its `STARTER`, or to a placeholder. Everything else stays byte for byte. `name` is the file's, for errors.
 */
export function blankSolutions(text: string, name: string): { text: string; solutions: number } {
  const cells = parseNotebook(text);
  const cellAt = (line: number): Cell | undefined => cells.findLast(({ written }) => written!.firstSourceLine <= line);
  const fault = (line: number, message: string): Error => new KindlingError(`${name}, line ${line}: ${message}`);
  const kept: string[] = [];
  let open: OpenSolution | undefined;
  let solutions = 0;

  for (const [index, written] of text.split(/(?<=\n|\r(?!\n))/).entries()) {
    const line = index + 1;
    const [, indent, comment, word, closer] = MARKER.exec(written) ?? [];
    if (!word || (comment === PROSE) !== Boolean(closer)) {
      if (NEAR_MISS.test(written.replace(/`[^`]*`/g, ''))) {
        const spellings = 'BEGIN SOLUTION, STARTER or END SOLUTION, in capitals, in a comment on a line of its own';
        throw fault(line, `"${written.trim()}" looks like a marker, but is none. Write ${spellings}.`);
      }
      if (!open) kept.push(written);
      else if (open.hasStarter) {
        const starter = starterLine(written, open.comment);
        if (starter === undefined) throw fault(line, `each line after STARTER must begin with ${open.comment}.`);
        kept.push(starter);
      }
    } else if (word === 'BEGIN SOLUTION') {
      if (open) throw fault(line, `the solution that begins at line ${open.line} has not ended. Add END SOLUTION.`);
      if (comment === PROSE && cellAt(line)?.kind !== 'markdown') {
        throw fault(line, 'this marker is for prose. In a code cell write // BEGIN SOLUTION, and in SQL use --.');
      }
      open = { line, indent, comment, hasStarter: false };
    } else if (!open) {
      throw fault(line, `${word} has no BEGIN SOLUTION before it. Add one above the solution.`);
    } else if (open.comment === PROSE ? cellAt(line)?.kind !== 'markdown' : cellAt(line) !== cellAt(open.line)) {
      const place = open.comment === PROSE ? 'prose' : 'the same cell';
      throw fault(open.line, `this solution must end in ${place}, but its ${word} is elsewhere, at line ${line}.`);
    } else if (word === 'STARTER') {
      if (open.hasStarter) throw fault(line, 'a solution has only one STARTER. Remove this one.');
      open.hasStarter = true;
    } else {
      if (!open.hasStarter) kept.push(open.indent + PLACEHOLDERS[open.comment] + /[\r\n]*$/.exec(written)![0]);
      open = undefined;
      solutions++;
    }
  }
  if (open) throw fault(open.line, 'this solution never ends. Add END SOLUTION below it.');
  return { text: kept.join(''), solutions };
}

/** A starter is commented out, so that the notebook runs with its solutions. */
function starterLine(written: string, comment: string): string | undefined {
  if (comment === PROSE || written.trim() === '') return written;
  const commented = new RegExp(`^(\\s*)${comment} ?`);
  return commented.test(written) ? written.replace(commented, '$1') : undefined;
}
