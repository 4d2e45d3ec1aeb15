import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const LOOPBACK = { SPARK_LOCAL_IP: '127.0.0.1', SPARK_PUBLIC_DNS: '127.0.0.1' };

/** Small jobs spend their time on starting tasks and on compiling code that runs once. */
export const QUICK_SPARK = [
  'spark.ui.enabled=false',
  'spark.sql.shuffle.partitions=2',
  'spark.default.parallelism=2',
  'spark.sql.adaptive.enabled=false',
  'spark.sql.codegen.wholeStage=false',
  'spark.locality.wait=0',
  'spark.driver.extraJavaOptions=-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m',
  'spark.executor.extraJavaOptions=-XX:TieredStopAtLevel=1',
].flatMap((setting) => ['--conf', setting]);

/** PySpark needs pandas and NumPy, so this is the Python of the environment that it is installed in. */
export function sparkPython(home: string) {
  return process.env.PYSPARK_PYTHON ?? join(home, '../../../../bin/python');
}

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return String(port);
}

/** Starts one of Spark's daemons, and waits until its log has `ready`. */
async function startDaemon(name: string, args: string[], ready: string) {
  const options = '-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false';
  const env = { ...process.env, ...LOOPBACK, LANG: 'C.UTF-8', SPARK_DAEMON_JAVA_OPTS: options };
  const child = spawn(
    join(process.env.SPARK_HOME!, 'bin', 'spark-class'),
    [`org.apache.spark.deploy.${name}`, '--host', '127.0.0.1', '--webui-port', await freePort(), ...args],
    { env, stdio: ['ignore', 'ignore', 'pipe'] },
  );
  const exited = once(child, 'exit');
  const lines: string[] = [];
  await new Promise<void>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => (line.includes(ready) ? resolve() : lines.push(line)));
    exited.then(() => reject(new Error(`${name} ended:\n${lines.join('\n')}`)), reject);
  });
  return () => (child.kill(), exited);
}

/** A standalone master and one worker, on loopback. A driver in the cluster takes one of its cores. */
export async function startStandaloneCluster(workFolder: string) {
  const port = await freePort();
  const url = `spark://127.0.0.1:${port}`;
  const stopMaster = await startDaemon('master.Master', ['--port', port], 'ALIVE');
  const workerArgs = ['--cores', '3', '--memory', '3g', '--work-dir', workFolder, url];
  const stopWorker = await startDaemon('worker.Worker', workerArgs, 'Successfully registered').catch(async (error) => {
    await stopMaster();
    throw error;
  });
  return { url, stop: () => stopWorker().then(stopMaster) };
}
