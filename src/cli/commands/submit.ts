import { createWriteStream, statSync } from 'node:fs';
import { cp, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { finished } from 'node:stream/promises';
import { KindlingError, suggest } from '../../engine/core/common/errors.ts';
import { countOf } from '../../engine/core/common/format.ts';
import type { FileStore } from '../../engine/core/host/host.ts';
import { createTemporaryFolder } from '../../engine/core/host/temporary-files.ts';
import { MAIN_CLASS, SOURCE_FILES, type Application } from '../../spark-export/application/application.ts';
import { choiceFlag, repeatedFlag, UsageError, type Command, type FlagValues } from '../arguments/command.ts';
import { checkAllFree } from '../arguments/files.ts';
import { untilInterrupted } from '../process/signals.ts';
import { PLANNING_FLAGS, planNotebook, writeApplication } from '../spark/application.ts';
import { JobLog } from '../spark/job-log.ts';
import { findSpark, runProgram, type SparkInstallation } from '../spark/program.ts';

const DEPLOY_MODES = ['client', 'cluster'] as const;
const HAS_SCHEME = /^[a-z][a-z\d+.-]+:\//i;
const IS_ON_THIS_MACHINE = /^(local|spark:\/\/(127\.0\.0\.1|localhost):)/;
const LOG_FILE = 'spark.log';
const POLL_MS = 1000;

interface Submission {
  spark: SparkInstallation;
  application: Application;
  master: string;
  isInCluster: boolean;
  out: string;
  /** Holds the source, the jar and the log. */
  folder: string;
  signal: AbortSignal;
}

/** A plain path becomes a `file:` URL, whatever Spark's default file system is. */
function locationOf(pathOrUrl: string): string {
  return HAS_SCHEME.test(pathOrUrl) ? pathOrUrl : `file:${resolve(pathOrUrl)}`;
}

/** Undefined for a location that only the cluster can see. */
function localPath(pathOrUrl: string, ...names: string[]): string | undefined {
  const path = /^file:(?:\/\/(?=\/))?(.*)/s.exec(locationOf(pathOrUrl))?.[1];
  return path && join(path, ...names);
}

async function inputArguments({ inputs }: Application, given: string[], files: FileStore): Promise<string[]> {
  const locations = new Map<string, string>();
  for (const pair of given) {
    const name = inputs.filter((input) => pair.startsWith(`${input}=`)).sort((a, b) => b.length - a.length)[0];
    if (!name)
      throw new UsageError(
        `--input takes NAME=LOCATION, and the job has no input "${pair.split('=')[0]}". ${suggest(pair.split('=')[0], inputs)}`,
      );
    locations.set(name, pair.slice(name.length + 1));
  }
  for (const name of inputs) if (!locations.has(name)) locations.set(name, (await files.open(name)).content as string);
  return [...locations].flatMap(([name, location]) => ['--input', name, locationOf(location)]);
}

/** After a failure the source and the log are the user's to read, so they go where no later run removes them. */
async function keepCopy(folder: string): Promise<string> {
  const kept = await mkdtemp(join(tmpdir(), 'kindling-job-'));
  await cp(folder, kept, { recursive: true });
  return kept;
}

async function compile({ spark, application, folder, signal }: Submission): Promise<string> {
  await writeApplication(application, folder);
  const jar = join(folder, 'job.jar');
  const compiler = ['-Xss16m', '-XX:TieredStopAtLevel=1', '-cp', join(spark.jars, '*'), 'scala.tools.nsc.Main'];
  const options = ['-usejavacp', '-nowarn', '-encoding', 'UTF-8', '-d', jar];
  const sources = SOURCE_FILES.map((name) => join(folder, name));
  if (await runProgram(spark.java, [...compiler, ...options, ...sources], { onLine: console.error, signal }))
    return jar;
  throw new KindlingError(`The application did not compile. Its source is in ${await keepCopy(folder)}.`);
}

/** The user's own arguments follow these, and so override them. */
function defaultSettings({ master, isInCluster }: Submission): string[] {
  return [
    // A job on this machine has no reason to listen to the network.
    ...(IS_ON_THIS_MACHINE.test(master) ? ['spark.driver.host=127.0.0.1', 'spark.driver.bindAddress=127.0.0.1'] : []),
    ...(isInCluster ? ['spark.standalone.submit.waitAppCompletion=true', 'spark.master.rest.enabled=false'] : []),
  ];
}

/**
 * Polls for finished outputs, since a driver in the cluster prints its progress elsewhere. The returned function stops
 * polling, and says whether all the outputs are there.
 */
function watchOutputs({ application: { outputs }, out }: Submission): () => boolean {
  const markedAt = (name: string): number | undefined =>
    statSync(localPath(out, name, '_SUCCESS') ?? '', { throwIfNoEntry: false })?.mtimeMs;
  // A folder that is appended to has an older marker.
  const before = outputs.map(markedAt);
  let written = 0;
  const poll = (): void => {
    while (written < outputs.length && markedAt(outputs[written]) !== before[written])
      console.error(`[${written + 1}/${outputs.length}] wrote ${outputs[written++]}`);
  };
  const timer = setInterval(poll, POLL_MS);
  return () => {
    clearInterval(timer);
    poll();
    return written === outputs.length;
  };
}

async function submit(submission: Submission, sparkArgs: string[], jarAndArgs: string[]): Promise<void> {
  const { spark, application, master, isInCluster, folder, signal } = submission;
  const logFile = createWriteStream(join(folder, LOG_FILE));
  const log = new JobLog(application.outputs, console.error);
  const args = [
    ...['--master', master, '--deploy-mode', isInCluster ? 'cluster' : 'client', '--class', MAIN_CLASS],
    ...defaultSettings(submission).flatMap((setting) => ['--conf', setting]),
    ...sparkArgs,
    ...jarAndArgs,
  ];
  const stopWatching = isInCluster ? watchOutputs(submission) : () => true;
  const onLine = (line: string): void => {
    logFile.write(`${line}\n`);
    log.read(line);
  };
  const env = IS_ON_THIS_MACHINE.test(master) ? { SPARK_LOCAL_IP: '127.0.0.1' } : undefined;
  const exitedWithZero = await runProgram(spark.submit, args, { onLine, signal, env }).finally(() => {
    if (signal.aborted && isInCluster)
      console.error(`The driver ${log.driver.id ?? ''} may still be running. spark-submit --kill ends it.`);
  });
  const areAllThere = stopWatching();
  await finished(logFile.end());
  // In cluster mode spark-submit exits with 0 even if the job fails, so success needs the driver's state or all
  // outputs.
  const succeeded = exitedWithZero && (!isInCluster || (log.driverSucceeded ?? (areAllThere || undefined)));
  if (succeeded) return;
  const { id } = log.driver;
  const lines = [
    succeeded === undefined
      ? 'Spark did not say how the job ended, and its outputs cannot be seen from here.'
      : 'The Spark job failed.',
    ...log.explanation.map((cause) => `  ${cause}`),
    ...(id ? [`The driver's own output is on the worker that ran it, in the folder ${id} of its work directory.`] : []),
    `Spark's log is ${join(await keepCopy(folder), LOG_FILE)}, beside the application's source.`,
  ];
  throw new KindlingError(lines.join('\n'));
}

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
  description:
    'Exports a notebook, compiles it with the jars in SPARK_HOME and runs spark-submit. Exits with 1 if the job fails.',
  operands: ['NOTEBOOK.md'],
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
    ...PLANNING_FLAGS,
  },
  passesOn: 'SPARK_ARGS',
  async run([file, ...sparkArgs], flags) {
    const [master, out] = [String(flags.master), String(flags.out)];
    const isInCluster = deployModeOf(flags, sparkArgs) === 'cluster';
    const spark = await findSpark();
    return untilInterrupted(async (signal) => {
      const { application, files } = await planNotebook(file, flags, signal);
      const inputs = await inputArguments(application, repeatedFlag(flags, 'input'), files);
      checkAllFree(application.newOutputs.flatMap((name) => localPath(out, name) ?? []));
      const folder = await createTemporaryFolder();
      const submission = { spark, application, master, isInCluster, out, folder, signal };
      console.error('Compiling');
      const jar = await compile(submission);
      console.error(`Submitting to ${master}`);
      await submit(submission, sparkArgs, [jar, '--out', locationOf(out), ...inputs]);
      console.log(`Spark wrote ${countOf(application.outputs.length, 'output')} to ${out}.`);
      return 0;
    });
  },
};
