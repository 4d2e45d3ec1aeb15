import { join } from 'node:path';
import { countOf } from '../../engine/core/common/format.ts';
import { APPLICATION_FILES } from '../../spark-export/application/application.ts';
import type { Command } from '../arguments/command.ts';
import { checkAllFree } from '../arguments/files.ts';
import { untilInterrupted } from '../process/signals.ts';
import { PLANNING_FLAGS, planNotebook, writeApplication } from '../spark/application.ts';

export const exportCommand: Command = {
  description: "Turns a notebook's writes into a Scala application for Spark 4.",
  operands: ['NOTEBOOK.md'],
  flags: {
    out: { value: 'DIR', isRequired: true, description: 'The folder for its source. Nothing there is overwritten.' },
    ...PLANNING_FLAGS,
  },
  async run([file], flags) {
    const out = String(flags.out);
    checkAllFree(APPLICATION_FILES.map((name) => join(out, name)));
    return untilInterrupted(async (signal) => {
      const { application } = await planNotebook(file, flags, signal);
      await writeApplication(application, out);
      const { inputs, outputs } = application;
      console.log(
        `Exported ${countOf(outputs.length, 'output')} from ${countOf(inputs.length, 'input')}. ${join(out, 'README.md')} says how to run it.`,
      );
      return 0;
    });
  },
};
