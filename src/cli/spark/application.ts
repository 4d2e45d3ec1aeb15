// What kindling export and kindling submit share: from a notebook to the source of a Spark application.
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, extname, join } from 'node:path';
import { KindlingError } from '../../engine/core/common/errors.ts';
import { countOf } from '../../engine/core/common/format.ts';
import type { Site } from '../../engine/core/common/site.ts';
import type { FileStore } from '../../engine/core/host/host.ts';
import { isRunnable, type Cell } from '../../notebook/cell.ts';
import { exportNotebook } from '../../notebook/export/export-notebook.ts';
import type { Application } from '../../spark-export/application.ts';
import type { Refusal } from '../../spark-export/translation.ts';
import type { Command, FlagValues } from '../arguments/command.ts';
import { readNotebook } from '../arguments/files.ts';
import { folderOf, hostFor, dialPosition, SAMPLE_FLAGS } from '../arguments/notebook-flags.ts';

export const PLANNING_FLAGS: Command['flags'] = {
  ...SAMPLE_FLAGS,
  sample: {
    value: 'FRACTION',
    description: 'Runs TypeScript cells on a sample while planning. The job reads everything.',
  },
  'data-dir': { value: 'DIR', description: 'Where the saved tables and collections are that cells look at.' },
};

/** A line's number in the file, or in its cell if the file's lines mean nothing, and the words that name it. */
export function placeOf(file: string, cells: readonly Cell[], site: Site): { line: number; text: string } {
  const index = cells.findIndex(({ id }) => id === site.cell);
  const { written } = cells[index];
  const line = (written?.firstSourceLine ?? 1) + site.line - 1;
  return { line, text: `Cell ${index + 1}, line ${site.line} (${file}${written ? `:${line}` : ''})` };
}

function describeRefusal(file: string, cells: readonly Cell[], { site, message }: Refusal): string {
  const cell = cells.find(({ id }) => id === site?.cell);
  if (!site || !cell) return message;
  const { line, text } = placeOf(file, cells, site);
  return `${text}\n  ${line} | ${cell.source.split('\n')[site.line - 1] ?? ''}\n${message}`;
}

/** Plans the notebook and prints its progress. If it cannot be exported, the error lists every refusal. */
export async function planNotebook(
  file: string,
  flags: FlagValues,
  signal: AbortSignal,
): Promise<{ application: Application; cells: Cell[]; files: FileStore; folder: string }> {
  const sample = dialPosition(flags);
  const notebook = await readNotebook(file);
  const cells = notebook.cells.filter(isRunnable);
  const host = await hostFor(file, flags);
  const title = basename(file, extname(file));
  const { application, refusals, notes } = await exportNotebook(host, cells, {
    title,
    sample,
    signal,
    onProgress: console.error,
  });
  for (const note of notes) console.error(describeRefusal(file, cells, note));
  if (application)
    return { application, cells, files: host.files, folder: folderOf(file, notebook.format === 'script') };
  const listed = refusals.map((refusal) => describeRefusal(file, cells, refusal));
  throw new KindlingError(
    [
      '',
      ...listed.map((text) => `${text}\n`),
      `${file} was not exported: ${countOf(refusals.length, 'thing')} to change.`,
    ].join('\n'),
  );
}

export async function writeApplication({ files }: Application, folder: string): Promise<void> {
  try {
    for (const [name, text] of Object.entries(files)) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), text, { flag: 'wx' });
    }
  } catch (error) {
    throw new KindlingError(
      `The application was not written to "${folder}" (${(error as Error).message}). Choose another --out.`,
    );
  }
}
