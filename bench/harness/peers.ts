import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { parseResult } from './result.ts';

const run = promisify(execFile);

function peerFile(name: string): string {
  return fileURLToPath(new URL(`../peers/${name}`, import.meta.url));
}

/**
 * Runs `bench/peers/<mainClass>.scala` on Spark `local[2]`, and gives what it passed to `Bench.report`. Gives undefined
 * if `SPARK_HOME` is not set.
 */
export async function inSpark<T>(mainClass: string, args: string[]): Promise<T | undefined> {
  const sparkHome = process.env.SPARK_HOME;
  if (!sparkHome) return undefined;
  const folder = await mkdtemp(join(tmpdir(), 'kindling-bench-'));
  try {
    const jar = join(folder, 'peer.jar');
    const sources = [peerFile('Bench.scala'), peerFile(`${mainClass}.scala`)];
    const compiler = ['-cp', join(sparkHome, 'jars', '*'), 'scala.tools.nsc.Main', '-usejavacp'];
    await run('java', [...compiler, '-d', jar, ...sources]);
    const settings = ['--conf', 'spark.ui.enabled=false', '--conf', 'spark.driver.host=127.0.0.1'];
    const { stdout } = await run(
      join(sparkHome, 'bin', 'spark-submit'),
      ['--master', 'local[2]', '--driver-memory', '8g', ...settings, '--class', mainClass, jar, ...args],
      { cwd: folder, env: { ...process.env, SPARK_LOCAL_IP: '127.0.0.1' }, maxBuffer: 1 << 28 },
    );
    return parseResult(stdout);
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Runs a script of `bench/peers` with the Python in `IGRAPH_PYTHON`. Gives undefined if that has no igraph. */
export async function inIgraph<T>(script: string, args: string[]): Promise<T | undefined> {
  const python = process.env.IGRAPH_PYTHON ?? 'python3';
  try {
    await run(python, ['-c', 'import igraph']);
  } catch {
    return undefined;
  }
  return parseResult((await run(python, [peerFile(script), ...args], { maxBuffer: 1 << 28 })).stdout);
}
