import { countOf } from '../../engine/core/common/format.ts';
import { createTemporaryFolder } from '../../engine/core/host/temporary-files.ts';
import { choiceFlag, repeatedFlag, UsageError, type Command, type FlagValues } from '../arguments/command.ts';
import { checkAllFree } from '../arguments/files.ts';
import { untilInterrupted } from '../process/signals.ts';
import { PLANNING_FLAGS, planNotebook, writeApplication } from '../spark/application.ts';
import { localPath } from '../spark/locations.ts';
import { findSpark } from '../spark/program.ts';
import { submitPython } from '../spark/python-job.ts';
import { submitScala } from '../spark/scala-job.ts';

const DEPLOY_MODES = ['client', 'cluster'] as const;

function deployModeOf(flags: FlagValues, sparkArgs: string[]): (typeof DEPLOY_MODES)[number] {
  const mode = choiceFlag(flags, 'deploy-mode', DEPLOY_MODES) ?? 'client';
  if (mode === 'cluster' && String(flags.master).startsWith('local'))
    throw new UsageError('--deploy-mode cluster needs a cluster, such as --master spark://host:7077.');
  const own = sparkArgs.find((arg) => /^--(master|deploy-mode|class)(=|$)/.test(arg));
  if (own)
    throw new UsageError(
      `${own} cannot follow --, since kindling submit sets it. Give --master and --deploy-mode before --.`,
    );
  return mode;
}

export const submitCommand: Command = {
  description: 'Exports a notebook and runs it with the spark-submit in SPARK_HOME. Exits with 1 if the job fails.',
  operands: ['NOTEBOOK'],
  flags: {
    master: { value: 'URL', isRequired: true, description: "Spark's master, such as local[*] or spark://host:7077." },
    out: {
      value: 'DIR',
      isRequired: true,
      description: 'Gets each output, by its name. Nothing there is overwritten.',
    },
    'deploy-mode': { value: DEPLOY_MODES.join('|'), description: 'Where the driver runs. By default client.' },
    input: {
      value: 'NAME=LOCATION',
      isRepeatable: true,
      description: 'Where Spark finds a file, such as on HDFS. It may be repeated.',
    },
    arg: { value: 'VALUE', isRepeatable: true, description: 'An argument for a Python program. It may be repeated.' },
    ...PLANNING_FLAGS,
  },
  passesOn: 'SPARK_ARGS',
  async run([file, ...sparkArgs], flags) {
    const [master, out] = [String(flags.master), String(flags.out)];
    const isInCluster = deployModeOf(flags, sparkArgs) === 'cluster';
    const spark = await findSpark();
    return untilInterrupted(async (signal) => {
      const notebook = await planNotebook(file, flags, signal);
      const { application } = notebook;
      const [inputs, programArgs] = [repeatedFlag(flags, 'input'), repeatedFlag(flags, 'arg')];
      if (application.language !== 'python' && programArgs.length > 0)
        throw new UsageError('--arg is for a Python program, and this notebook has no Python.');
      checkAllFree(application.newOutputs.flatMap((name) => localPath(out, name) ?? []));
      const folder = await createTemporaryFolder();
      await writeApplication(application, folder);
      const submission = { spark, master, isInCluster, out, sparkArgs, folder, signal };
      const outputs = await (application.language === 'python'
        ? submitPython({ ...submission, application }, { ...notebook, file, inputs, programArgs })
        : submitScala({ ...submission, application }, inputs, notebook.files));
      const summary = `Spark wrote ${countOf(outputs, 'output')} to ${out}.`;
      // The standard output of a Python program is its own.
      console[application.language === 'python' ? 'error' : 'log'](summary);
      return 0;
    });
  },
};
