import { extname } from 'node:path';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { countOf } from '../../engine/core/common/format.ts';
import { blankSolutions } from '../../notebook/format/blank-solutions.ts';
import { whyNotRunnable } from '../../notebook/format/unrun-code.ts';
import { UsageError, type Command } from '../arguments/command.ts';
import { readNotebookFile, checkOutputPath, writeOutput } from '../arguments/files.ts';

const JUPYTER = /\.ipynb$/i;

export const blankCommand: Command = {
  description: "Makes the students' copy of a notebook, without the parts from BEGIN SOLUTION to END SOLUTION.",
  operands: ['NOTEBOOK'],
  flags: { out: { value: 'FILE', description: 'Where to write the copy. A file of that name is replaced' } },
  async run([file], { out }) {
    if (typeof out !== 'string') throw new UsageError('kindling blank needs --out FILE, such as --out student.md.');
    const example = `student${extname(file)}`;
    await checkOutputPath('--out', out, file, example);
    if (JUPYTER.test(out) !== JUPYTER.test(file))
      throw new UsageError(`The copy has the format of "${file}", so --out takes a name such as ${example}.`);
    const original = await readNotebookFile(file);
    const { text, solutions } = blankSolutions(original.text, file);
    if (solutions === 0) {
      throw new KindlingError(
        whyNotRunnable(file, text, original.notebook) ??
          `"${file}" has no marked solution, so a copy would hide nothing. ` +
            'Put each between the lines // BEGIN SOLUTION and // END SOLUTION, with # for // in Python.',
      );
    }
    await writeOutput("The students' copy", out, text);
    console.error(`Blanked ${countOf(solutions, 'solution')}. The students' copy is ${out}.`);
    return 0;
  },
};
