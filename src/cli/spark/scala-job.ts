import { join } from 'node:path';
import { KindlingError } from '../../engine/core/common/errors.ts';
import type { FileStore } from '../../engine/core/host/host.ts';
import type { ScalaApplication } from '../../spark-export/application.ts';
import { MAIN_CLASS, SOURCE_FILES } from '../../spark-export/scala/application.ts';
import { givenLocations, inputArguments, locationOf } from './locations.ts';
import { runProgram } from './program.ts';
import { keepCopy, submit, type Submission } from './submission.ts';

async function compile({ spark, folder, signal }: Submission): Promise<string> {
  const jar = join(folder, 'job.jar');
  const compiler = ['-Xss16m', '-XX:TieredStopAtLevel=1', '-cp', join(spark.jars, '*'), 'scala.tools.nsc.Main'];
  const options = ['-usejavacp', '-nowarn', '-encoding', 'UTF-8', '-d', jar];
  const sources = SOURCE_FILES.map((name) => join(folder, name));
  if (await runProgram(spark.java, [...compiler, ...options, ...sources], { onLine: console.error, signal }))
    return jar;
  throw new KindlingError(`The application did not compile. Its source is in ${await keepCopy(folder)}.`);
}

/** Gives the number of outputs. */
export async function submitScala(
  submission: Submission<ScalaApplication>,
  given: string[],
  files: FileStore,
): Promise<number> {
  const { application, master, out } = submission;
  const locations = givenLocations(given, application.inputs);
  for (const name of application.inputs)
    if (!locations.has(name)) locations.set(name, (await files.open(name)).content as string);
  console.error('Compiling');
  const jar = await compile(submission);
  console.error(`Submitting to ${master}`);
  await submit(submission, ['--class', MAIN_CLASS, jar, '--out', locationOf(out), ...inputArguments(locations)]);
  return application.outputs.length;
}
