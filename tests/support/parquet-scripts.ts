import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { sparkPython } from './real-spark.ts';

/** Runs a script of `fixtures/parquet` in a folder, with the Python of the Spark in SPARK_HOME. Gives what it printed. */
export async function runParquetScript(folder: string, script: string, ...args: string[]) {
  const path = fileURLToPath(new URL(`../fixtures/parquet/${script}`, import.meta.url));
  const options = { cwd: folder, env: { ...process.env, SPARK_LOCAL_IP: '127.0.0.1' }, maxBuffer: 2 ** 28 };
  return (await promisify(execFile)(sparkPython(process.env.SPARK_HOME!), [path, ...args], options)).stdout;
}
