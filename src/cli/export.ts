import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { fileLog } from '../engine/documents/file-log.ts';
import { CancelledError, KindlingError } from '../engine/errors.ts';
import type { FileStore } from '../engine/host/host.ts';
import { nodeFiles } from '../engine/host/node-files.ts';
import { nodeHost } from '../engine/host/node-host.ts';
import { storageIn } from '../engine/storage/nodes/disk-storage.ts';
import { isRunnable, type Cell } from '../notebook/cell.ts';
import { exportNotebook } from '../notebook/export/export-notebook.ts';
import { APPLICATION_FILES, type Application } from '../spark-export/application.ts';
import type { Refusal } from '../spark-export/translation.ts';
import { type Command, type FlagValues } from './command.ts';
import { SAMPLES_FOLDER, WORKERS_FOLDER } from './installation.ts';
import { DATA_FOLDER, readNotebook } from './notebook-file.ts';
import { count } from './render.ts';
import { dialPosition, SAMPLE_FLAGS } from './sample-flags.ts';
import { interruption } from './signals.ts';

export const PLANNING_FLAGS: Command['flags'] = {
  ...SAMPLE_FLAGS,
  sample: { value: 'FRACTION', description: 'Runs the cells on a sample while planning. The job reads everything.' },
  'data-dir': { value: 'DIR', description: 'Where the saved tables and collections are that cells look at.' },
};

function describe(file: string, cells: readonly Cell[], { site, message }: Refusal): string {
  const index = cells.findIndex(({ id }) => id === site?.cell);
  if (!site || index < 0) return message;
  const { source, written } = cells[index];
  const fileLine = written!.firstSourceLine + site.line - 1;
  const code = source.split('\n')[site.line - 1] ?? '';
  return `Cell ${index + 1}, line ${site.line} (${file}:${fileLine})\n  ${fileLine} | ${code}\n${message}`;
}

/** Plans the notebook, and tells of its progress. It throws with every refusal. */
export async function planNotebook(
  file: string,
  flags: FlagValues,
  signal: AbortSignal,
): Promise<{ application: Application; files: FileStore }> {
  const sample = dialPosition(flags);
  const cells = (await readNotebook(file)).filter(isRunnable);
  const folder = dirname(resolve(file));
  const dataFolder = String(flags['data-dir'] ?? join(folder, DATA_FOLDER));
  const files = nodeFiles(folder, SAMPLES_FOLDER);
  const host = nodeHost(WORKERS_FOLDER, files, storageIn(dataFolder), { log: fileLog(join(dataFolder, 'db')) });
  const title = basename(file, extname(file));
  const { application, refusals, notes } = await exportNotebook(host, cells, {
    title,
    sample,
    signal,
    onProgress: console.error,
  });
  for (const note of notes) console.error(describe(file, cells, note));
  if (application) return { application, files };
  const listed = refusals.map((refusal) => describe(file, cells, refusal));
  throw new KindlingError(
    [
      '',
      ...listed.map((text) => `${text}\n`),
      `${file} was not exported: ${count(refusals.length, 'thing')} to change.`,
    ].join('\n'),
  );
}

export async function writeApplication({ files }: Application, folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) await writeFile(join(folder, name), text, { flag: 'wx' });
  } catch (error) {
    throw new KindlingError(
      `The application was not written to "${folder}" (${(error as Error).message}). Choose another --out.`,
    );
  }
}

/** Gives the exit code of `work`, or the one that a shell expects if Ctrl-C or `kill` ended it. */
export async function untilInterrupted(work: (signal: AbortSignal) => Promise<number>): Promise<number> {
  const signal = interruption();
  return work(signal).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    console.error(new CancelledError().message);
    return signal.reason as number;
  });
}

export const exportCommand: Command = {
  description: "Turns a notebook's writes into a Scala application for Spark 4.",
  operands: ['NOTEBOOK.md'],
  flags: {
    out: { value: 'DIR', isRequired: true, description: 'The folder for its source. Nothing there is overwritten.' },
    ...PLANNING_FLAGS,
  },
  async run([file], flags) {
    const out = String(flags.out);
    const taken = APPLICATION_FILES.map((name) => join(out, name)).find((path) => existsSync(path));
    if (taken)
      throw new KindlingError(
        `"${taken}" exists already, and nothing is overwritten. Remove it, or choose another --out.`,
      );
    return untilInterrupted(async (signal) => {
      const { application } = await planNotebook(file, flags, signal);
      await writeApplication(application, out);
      const { inputs, outputs } = application;
      console.log(
        `Exported ${count(outputs.length, 'output')} from ${count(inputs.length, 'input')}. ${join(out, 'README.md')} says how to run it.`,
      );
      return 0;
    });
  },
};
