import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { TextReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js/lib/zip-core-native.js';
import type { FileStore } from '../../engine/core/host/host.ts';
import type { Cell } from '../../notebook/cell.ts';
import { siteOfLine } from '../../notebook/export/python-program.ts';
import type { PythonApplication } from '../../spark-export/application.ts';
import { LAUNCHER } from '../../spark-export/python/application.ts';
import { UsageError } from '../arguments/command.ts';
import { SAMPLES_FOLDER } from '../process/installation.ts';
import { placeOf } from './application.ts';
import { givenLocations, inputArguments, locationOf } from './locations.ts';
import { submit, type Submission } from './submission.ts';

const WRITING = /^kindling: (writing .*)/;
const PROGRAM_FRAME = /File "[^"]*\/program\.py", line (\d+)/;

interface Source {
  file: string;
  cells: readonly Cell[];
  files: FileStore;
  /** Where its relative names start. */
  folder: string;
  /** Each is `NAME=LOCATION`. */
  inputs: string[];
  programArgs: string[];
}

/** A computed name is in no list, so it must at least be a file that is there, or a text in the program. */
async function locationsOf(application: PythonApplication, source: Source): Promise<Map<string, string>> {
  const named = source.inputs.map((pair) => pair.split('=')[0]);
  const isPlausible = (name: string): boolean =>
    existsSync(resolve(source.folder, name)) || application.texts.some((text) => text.startsWith(`${name}/`));
  const known = [...application.inputs, ...application.texts, ...source.programArgs, ...named.filter(isPlausible)];
  const locations = givenLocations(source.inputs, known.filter(Boolean), application.inputs);
  for (const name of application.inputs.filter((input) => /^https?:/i.test(input) && !locations.has(input)))
    locations.set(name, (await source.files.open(name)).content as string);
  return locations;
}

/** The executors, and a driver in the cluster, import the job's modules from it. */
async function writeArchive({ application, folder }: Submission): Promise<string> {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { level: 0, useWebWorkers: false });
  for (const name of new Set(Object.keys(application.files).map(dirname)))
    if (name !== '.') await zip.add(`${name}/`, undefined, { directory: true });
  for (const [name, text] of Object.entries(application.files)) await zip.add(name, new TextReader(text));
  const path = join(folder, 'job.zip');
  await writeFile(path, await zip.close());
  return path;
}

/** Of two `--py-files`, spark-submit takes only the last. */
function givenModules(sparkArgs: string[]): string[] {
  return sparkArgs.flatMap((arg, i) =>
    sparkArgs[i - 1] === '--py-files' ? arg : (/^--py-files=(.*)/.exec(arg)?.[1] ?? []),
  );
}

/** Gives the number of outputs. */
export async function submitPython(submission: Submission<PythonApplication>, source: Source): Promise<number> {
  const { application, master, isInCluster, out, sparkArgs, folder } = submission;
  if (isInCluster && master.startsWith('spark:'))
    throw new UsageError('A standalone cluster runs Python only in client mode. Leave out --deploy-mode.');
  const locations = await locationsOf(application, source);
  const modules = [await writeArchive(submission), ...givenModules(sparkArgs)];
  let written = 0;
  const inNotebook = (_: string, line: string): string =>
    placeOf(source.file, source.cells, siteOfLine(application.cellStarts, Number(line))).text;
  function print(line: string): void {
    const [, progress] = WRITING.exec(line) ?? [];
    if (progress) console.error(`[${++written}] ${progress}`);
    else console.log(line.replace(PROGRAM_FRAME, inNotebook));
  }
  console.error(`Submitting to ${master}`);
  const jobArgs = [
    ...['--py-files', modules.join(), join(folder, LAUNCHER), '--out', locationOf(out)],
    ...['--inputs', locationOf(source.folder), '--samples', locationOf(SAMPLES_FOLDER)],
    `--script=${relative(source.folder, source.file)}`,
    ...inputArguments(locations),
    ...source.programArgs.map((arg) => `--arg=${arg}`),
  ];
  await submit(submission, jobArgs, print);
  return isInCluster ? application.outputs.length : written;
}
