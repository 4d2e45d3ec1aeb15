import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { shareTemporaryFolders } from '../../engine/core/host/temporary-files.ts';

export interface SparkInstallation {
  jars: string;
  submit: string;
  java: string;
}

export async function findSpark(): Promise<SparkInstallation> {
  const { SPARK_HOME, JAVA_HOME } = process.env;
  const advice = 'Set it to the folder of Spark 4, which holds bin and jars.';
  if (!SPARK_HOME) throw new KindlingError(`SPARK_HOME is not set. ${advice}`);
  const [jars, submit] = [resolve(SPARK_HOME, 'jars'), resolve(SPARK_HOME, 'bin', 'spark-submit')];
  const names = await readdir(jars).catch(() => []);
  const version = names.map((name) => /^spark-core_[\d.]+-(.+)\.jar$/.exec(name)?.[1]).find(Boolean);
  if (!version || !existsSync(submit))
    throw new KindlingError(`SPARK_HOME is "${SPARK_HOME}", where there is no Spark. ${advice}`);
  if (!version.startsWith('4.')) throw new KindlingError(`SPARK_HOME holds Spark ${version}. ${advice}`);
  return { jars, submit, java: JAVA_HOME ? join(JAVA_HOME, 'bin', 'java') : 'java' };
}

interface ProgramOptions {
  onLine: (line: string) => void;
  /** Gets the standard output, in place of `onLine`. */
  onPrint?: (line: string) => void;
  signal: AbortSignal;
  env?: Record<string, string>;
}

/** Runs a program with no shell, hands on each line of both its streams, and says whether it exited with 0. */
export async function runProgram(
  program: string,
  args: string[],
  { onLine, onPrint = onLine, signal, env }: ProgramOptions,
): Promise<boolean> {
  signal.throwIfAborted();
  // With no locale, Java garbles every argument and file name that is not ASCII.
  const child = spawn(program, args, {
    stdio: ['ignore', 'pipe', 'pipe'],
    env: { LANG: 'C.UTF-8', ...env, ...process.env },
  });
  if (child.pid !== undefined) shareTemporaryFolders(child.pid);
  createInterface({ input: child.stdout }).on('line', onPrint);
  createInterface({ input: child.stderr }).on('line', onLine);
  signal.addEventListener('abort', () => child.kill());
  const [code] = await once(child, 'close').catch((error: Error) => {
    throw new KindlingError(
      `"${program}" could not be started (${error.message}). Spark needs Java 17 or later, in JAVA_HOME or on the PATH.`,
    );
  });
  signal.throwIfAborted();
  return code === 0;
}
