// Runs spark-submit, and finds out how the job ended.
import { createWriteStream, statSync } from 'node:fs';
import { cp, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { Application } from '../../spark-export/application.ts';
import { JobLog } from './job-log.ts';
import { localPath } from './locations.ts';
import { runProgram, type SparkInstallation } from './program.ts';

const IS_ON_THIS_MACHINE = /^(local|spark:\/\/(127\.0\.0\.1|localhost):)/;
const LOG_FILE = 'spark.log';
const POLL_MS = 1000;

export interface Submission<Job extends Application = Application> {
  spark: SparkInstallation;
  application: Job;
  master: string;
  isInCluster: boolean;
  out: string;
  /** The user's own arguments for spark-submit. */
  sparkArgs: string[];
  /** Holds the source, what is built from it, and the log. */
  folder: string;
  signal: AbortSignal;
}

/** After a failure the source and the log are the user's to read, so they go where no later run removes them. */
export async function keepCopy(folder: string): Promise<string> {
  const kept = await mkdtemp(join(tmpdir(), 'kindling-job-'));
  await cp(folder, kept, { recursive: true });
  return kept;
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

/** `jobArgs` name the application and end the command. `onPrint` gets what the job prints, where that is the user's own. */
export async function submit(
  submission: Submission,
  jobArgs: string[],
  onPrint?: (line: string) => void,
): Promise<void> {
  const { spark, application, master, isInCluster, sparkArgs, folder, signal } = submission;
  const logFile = createWriteStream(join(folder, LOG_FILE));
  const log = new JobLog(application.outputs, console.error);
  const args = [
    ...['--master', master, '--deploy-mode', isInCluster ? 'cluster' : 'client'],
    ...defaultSettings(submission).flatMap((setting) => ['--conf', setting]),
    ...sparkArgs,
    ...jobArgs,
  ];
  const stopWatching = isInCluster ? watchOutputs(submission) : () => true;
  const onLine = (line: string): void => {
    logFile.write(`${line}\n`);
    log.read(line);
  };
  const env = IS_ON_THIS_MACHINE.test(master) ? { SPARK_LOCAL_IP: '127.0.0.1' } : undefined;
  const exitedWithZero = await runProgram(spark.submit, args, { onLine, onPrint, signal, env }).finally(() => {
    if (signal.aborted && isInCluster)
      console.error(`The driver ${log.driver.id ?? ''} may still be running. spark-submit --kill ends it.`);
  });
  const areAllThere = stopWatching();
  await finished(logFile.end());
  // In cluster mode spark-submit exits with 0 even if the job fails, so success needs the driver's state or all
  // outputs.
  const succeeded =
    exitedWithZero &&
    (!isInCluster || (log.driverSucceeded ?? ((areAllThere && application.language === 'scala') || undefined)));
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
