import { execFile, type ExecFileOptions } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { peakBytes } from './process-memory.ts';
import { parseResult, type Measured } from './result.ts';

const run = promisify(execFile);

const PEAK_POLL_MS = 200;

/** The peak is gone with the process, so it is read again and again until then. */
async function runPeer<T>(program: string, args: string[], options: ExecFileOptions = {}): Promise<Measured<T>> {
  const running = run(program, args, { ...options, encoding: 'utf8', maxBuffer: 1 << 28 });
  let peak = NaN;
  const poll = setInterval(() => (peak = peakBytes(running.child.pid!) || peak), PEAK_POLL_MS);
  const { stdout } = await running.finally(() => clearInterval(poll));
  return { result: parseResult(stdout), peakBytes: peak };
}

function peerFile(name: string): string {
  return fileURLToPath(new URL(`../peers/${name}`, import.meta.url));
}

/**
 * Runs `bench/peers/<mainClass>.scala` on Spark `local[2]`, and gives what it passed to `Bench.report`. Gives undefined
 * if `SPARK_HOME` is not set.
 */
export async function inSpark<T>(mainClass: string, args: string[]): Promise<Measured<T> | undefined> {
  const sparkHome = process.env.SPARK_HOME;
  if (!sparkHome) return undefined;
  const folder = await mkdtemp(join(tmpdir(), 'kindling-bench-'));
  try {
    const jar = join(folder, 'peer.jar');
    const sources = [peerFile('Bench.scala'), peerFile(`${mainClass}.scala`)];
    const compiler = ['-cp', join(sparkHome, 'jars', '*'), 'scala.tools.nsc.Main', '-usejavacp'];
    await run('java', [...compiler, '-d', jar, ...sources]);
    const settings = ['--conf', 'spark.ui.enabled=false', '--conf', 'spark.driver.host=127.0.0.1'];
    return await runPeer(
      join(sparkHome, 'bin', 'spark-submit'),
      ['--master', 'local[2]', '--driver-memory', '8g', ...settings, '--class', mainClass, jar, ...args],
      { cwd: folder, env: { ...process.env, SPARK_LOCAL_IP: '127.0.0.1' } },
    );
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Runs a program on the PySpark in `SPARK_HOME`, in `local[2]`. Gives undefined if that is not set. */
export async function inPySpark<T>(source: string): Promise<Measured<T> | undefined> {
  const sparkHome = process.env.SPARK_HOME;
  if (!sparkHome) return undefined;
  const python = process.env.PYSPARK_PYTHON ?? join(sparkHome, '../../../../bin/python');
  const settings = '--master local[2] --driver-memory 8g --conf spark.ui.enabled=false pyspark-shell';
  const env = { SPARK_LOCAL_IP: '127.0.0.1', PYSPARK_PYTHON: python, PYSPARK_SUBMIT_ARGS: settings };
  return runPeer(python, ['-c', source], { cwd: tmpdir(), env: { ...process.env, ...env } });
}

/** Runs a script of `bench/peers` with the Python in `IGRAPH_PYTHON`. Gives undefined if that has no igraph. */
export async function inIgraph<T>(script: string, args: string[]): Promise<Measured<T> | undefined> {
  const python = process.env.IGRAPH_PYTHON ?? 'python3';
  try {
    await run(python, ['-c', 'import igraph']);
  } catch {
    return undefined;
  }
  return runPeer(python, [peerFile(script), ...args]);
}

/** Runs `bench/peers/graphology-peer.ts` in a Node process of its own. */
export function inGraphology<T>(args: string[]): Promise<Measured<T>> {
  const flags = ['--max-old-space-size=12000', '--import', 'tsx'];
  return runPeer(process.execPath, [...flags, peerFile('graphology-peer.ts'), ...args]);
}
