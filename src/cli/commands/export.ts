import { join } from 'node:path';
import { countOf } from '../../engine/core/common/format.ts';
import type { Command } from '../arguments/command.ts';
import { checkAllFree } from '../arguments/files.ts';
import { untilInterrupted } from '../process/signals.ts';
import { PLANNING_FLAGS, planNotebook, writeApplication } from '../spark/application.ts';

export const exportCommand: Command = {
  description: 'Turns a notebook into an application for Spark 4: Python as it is, and TypeScript into Scala.',
  operands: ['NOTEBOOK'],
  flags: {
    out: { value: 'DIR', isRequired: true, description: 'The folder for its source. Nothing there is overwritten.' },
    ...PLANNING_FLAGS,
  },
  async run([file], flags) {
    const out = String(flags.out);
    // Every application has this file, so an earlier export is noticed before the notebook runs.
    checkAllFree([join(out, 'README.md')]);
    return untilInterrupted(async (signal) => {
      const { application } = await planNotebook(file, flags, signal);
      checkAllFree(Object.keys(application.files).map((name) => join(out, name)));
      await writeApplication(application, out);
      const { inputs, outputs } = application;
      const what =
        application.language === 'python'
          ? 'the program'
          : `${countOf(outputs.length, 'output')} from ${countOf(inputs.length, 'input')}`;
      console.log(`Exported ${what}. ${join(out, 'README.md')} says how to run it.`);
      return 0;
    });
  },
};
