import { MODES, MAX_EXECUTORS } from '../engine/core/cluster/settings.ts';
import { isRunnable } from '../notebook/cell.ts';
import { NotebookRunner } from '../notebook/runner/notebook-runner.ts';
import { choiceFlag, integerFlag, type Command } from './command.ts';
import { readNotebook } from './notebook-file.ts';
import { DATA_FOLDER, hostFor } from './notebook-host.ts';
import { checkOutputPath } from './output-path.ts';
import { writeReport } from './report-file.ts';
import { Reporter } from './reporter.ts';
import { dialPosition, SAMPLE_FLAGS } from './sample-flags.ts';
import { whenInterrupted, whenOutputCloses } from './signals.ts';

export const runCommand: Command = {
  description: 'Runs a notebook from top to bottom, and exits with 1 if a cell or a check fails.',
  operands: ['NOTEBOOK.md'],
  flags: {
    executors: { value: 'N', description: 'How many executors. By default one for each core, and at least two.' },
    mode: { value: MODES.join('|'), description: 'Where the driver runs. By default client.' },
    ...SAMPLE_FLAGS,
    'data-dir': {
      value: 'DIR',
      description: `Where saved tables and spark.db live. By default ${DATA_FOLDER}, beside the notebook.`,
    },
    nodes: { value: 'A,B,C', description: 'The folders of the storage nodes. By default those in DIR/nodes.' },
    'mongo-url': { value: 'URL', description: 'Keeps spark.db in this MongoDB, in place of the data folder.' },
    html: { value: 'OUT', description: 'Also writes a report, as one HTML file, whether or not the run succeeds.' },
    'keep-going': { description: 'Runs the later cells after one fails.' },
  },
  async run([file], flags) {
    const cluster = {
      executors: integerFlag(flags, 'executors', 1, MAX_EXECUTORS),
      mode: choiceFlag(flags, 'mode', MODES),
    };
    const sample = dialPosition(flags);
    const html = flags.html?.toString();
    if (html !== undefined) await checkOutputPath('--html', html, file, 'report.html');
    const notebook = await readNotebook(file);
    const cells = notebook.filter(isRunnable);
    const reporter = new Reporter(file, cells);
    const host = await hostFor(file, flags);
    const runner = new NotebookRunner(host, {
      cluster,
      sample,
      onOutput: (cell, output) => reporter.output(cell, output),
    });
    const showProgress = (): void => reporter.progress((id) => runner.stateOf(id), runner.manager.log.jobs);
    runner.subscribe(showProgress);
    runner.manager.log.subscribe(showProgress);
    runner.setCells(cells);
    runner.manager.storage.startMaintenance();

    const keepGoing = flags['keep-going'] === true;
    const areAllDone = (): boolean => cells.every(({ id }) => runner.stateOf(id).status === 'done');
    const ran = runner.runAll({ keepGoing });
    const finished = ran
      .then(() => (keepGoing || areAllDone() ? runner.settle() : undefined))
      .then(() => runner.manager.storage.finishMaintenance());
    const interruption = await Promise.race([finished, whenInterrupted(), whenOutputCloses()]);
    if (interruption) await runner.stop();
    await ran;
    const succeeded = !reporter.hasFailures && areAllDone();
    await runner.shutDown(succeeded ? 'succeeded' : 'failed');
    reporter.summarize(cells.map(({ id }) => runner.stateOf(id)));
    if (html !== undefined) await writeReport(html, file, notebook, runner);
    return interruption || (succeeded ? 0 : 1);
  },
};
