import { readFile } from 'node:fs/promises';
import { parse, resolve } from 'node:path';
import { MODES, MAX_EXECUTORS } from '../../engine/core/cluster/settings.ts';
import { sampleFileName } from '../../engine/sampling/sample-names.ts';
import { type Cell, isRunnable } from '../../notebook/cell.ts';
import { cellsWithPictures } from '../../notebook/format/load.ts';
import { titleOf } from '../../notebook/format/title.ts';
import { reportOf } from '../../notebook/report/report.ts';
import { NotebookRunner } from '../../notebook/runner/notebook-runner.ts';
import { choiceFlag, integerFlag, UsageError, type Command } from '../arguments/command.ts';
import { writeOutput, readNotebook, checkOutputPath } from '../arguments/files.ts';
import { DATA_FOLDER, hostFor, dialPosition, SAMPLE_FLAGS } from '../arguments/notebook-flags.ts';
import { MONGO_URL_VARIABLE, mongoUrl } from '../process/mongo-url.ts';
import { whenInterrupted, whenOutputCloses } from '../process/signals.ts';
import { Reporter } from '../terminal/reporter.ts';

async function writeReport(path: string, notebook: string, cells: Cell[], runner: NotebookRunner): Promise<void> {
  const report = reportOf(titleOf(cells) ?? parse(notebook).name, cells, runner);
  // The cells ran once and in order, so one that a later cell's file made stale still shows its true result.
  report.cells = report.cells.map((cell) => ({ ...cell, stale: false }));
  const { isReportOfSample, reportHtml } = await import('../../notebook/report/html.ts');
  const { fraction } = runner.dial.position;
  const older = fraction < 1 ? await readFile(path, 'utf8').catch(() => undefined) : undefined;
  const target = older === undefined || isReportOfSample(older) ? path : sampleFileName(path, fraction);
  await writeOutput('The report', target, reportHtml(report));
  console.error(`The report is in ${target}${target === path ? '' : `, since a sample's never replaces ${path}`}.`);
}

export const runCommand: Command = {
  description: 'Runs a .md or .ipynb notebook or a .py script, and exits with 1 if a cell or a check fails.',
  operands: ['NOTEBOOK'],
  passesOn: 'PYTHON-ARGUMENTS',
  flags: {
    executors: { value: 'N', description: 'How many executors. By default one for each core, and at least two.' },
    mode: { value: MODES.join('|'), description: 'Where the driver runs. By default client.' },
    ...SAMPLE_FLAGS,
    'data-dir': {
      value: 'DIR',
      description: `Where saved tables and spark.db live. By default ${DATA_FOLDER}, beside the notebook.`,
    },
    nodes: { value: 'A,B,C', description: 'The folders of the storage nodes. By default those in DIR/nodes.' },
    'mongo-url': {
      value: 'URL',
      description: `Keeps spark.db in this MongoDB. If it has a password, set ${MONGO_URL_VARIABLE} instead: others can see arguments.`,
    },
    html: { value: 'OUT', description: 'Also writes a report, as one HTML file, whether or not the run succeeds.' },
    'download-packages': {
      description: "Downloads the packages that Python imports, such as pandas, from Pyodide's site.",
    },
    'keep-going': { description: 'Runs the later cells after one fails.' },
  },
  async run([file, ...args], flags) {
    const url = mongoUrl(flags['mongo-url']?.toString());
    const cluster = {
      executors: integerFlag(flags, 'executors', 1, MAX_EXECUTORS),
      mode: choiceFlag(flags, 'mode', MODES),
    };
    const sample = dialPosition(flags);
    const html = flags.html?.toString();
    if (html !== undefined) await checkOutputPath('--html', html, file, 'report.html');
    const notebook = await readNotebook(file);
    const cells = notebook.cells.filter(isRunnable);
    if (args.length > 0 && !cells.some(({ kind }) => kind === 'python'))
      throw new UsageError(`Arguments after -- are for Python's sys.argv, and "${file}" has no Python.`);
    const isScript = notebook.format === 'script';
    const reporter: Reporter = new Reporter(file, notebook, () => runner.dial.isProvisional(cells));
    const host = await hostFor(file, flags, { mongoUrl: url, isScript });
    const runner = new NotebookRunner(host, {
      cluster,
      sample,
      program: { argv: [file, ...args], scriptPath: isScript ? resolve(file) : undefined },
      onOutput: (cell, output) => reporter.output(cell, output),
      onRedraw: (reason) => reporter.startAgain(reason),
    });
    const showProgress = (): void => reporter.progress((id) => runner.stateOf(id), runner.manager.log.jobs);
    runner.subscribe(showProgress);
    runner.manager.log.subscribe(showProgress);
    runner.setCells(cells);
    runner.manager.services.storage.startMaintenance();

    const keepGoing = flags['keep-going'] === true;
    const areAllDone = (): boolean => cells.every(({ id }) => runner.stateOf(id).status === 'done');
    const ran = runner.runAll({ keepGoing });
    const finished = ran
      .then(() => (keepGoing || areAllDone() ? runner.settle() : undefined))
      .then(() => runner.manager.services.storage.finishMaintenance());
    const interruption = await Promise.race([finished, whenInterrupted(), whenOutputCloses()]);
    if (interruption) await runner.stop();
    await ran;
    const succeeded = !reporter.hasFailures && areAllDone();
    await runner.shutDown(succeeded ? 'succeeded' : 'failed');
    reporter.summarize(cells.map(({ id }) => runner.stateOf(id)));
    if (html !== undefined) await writeReport(html, file, cellsWithPictures(notebook), runner);
    return interruption || (succeeded ? 0 : (reporter.exitCode ?? 1));
  },
};
