import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { nodeFiles } from '../../engine/core/host/node-files.ts';
import { removeAbandonedFiles } from '../../engine/core/host/temporary-files.ts';
import { IS_FRACTION } from '../../engine/sampling/dial-setting.ts';
import { fileLog } from '../../io/documents/file-log.ts';
import type { DocumentHost } from '../../io/documents/host.ts';
import { nodeWheels } from '../../io/packages/node-wheels.ts';
import type { ServiceHost } from '../../io/services.ts';
import { storageIn, storageOn } from '../../io/tables/nodes/disk-storage.ts';
import type { StorageHost } from '../../io/tables/nodes/storage-host.ts';
import type { DialPosition } from '../../notebook/sampling/dial-controller.ts';
import { nodeHost } from '../../workers/node/host.ts';
import { SAMPLES_FOLDER, WORKERS_FOLDER } from '../process/installation.ts';
import { UsageError, type FlagValues, type Command } from './command.ts';

export const DATA_FOLDER = 'kindling-data';

function chooseStorage({ nodes }: FlagValues, dataFolder: string): StorageHost {
  if (nodes === undefined) return storageIn(dataFolder);
  const folders = String(nodes).split(',');
  if (folders.includes('')) throw new UsageError(`--nodes takes folders with commas between, but it is "${nodes}".`);
  return storageOn(folders);
}

async function chooseDocuments(url: string | undefined, dataFolder: string): Promise<DocumentHost> {
  const log = fileLog(join(dataFolder, 'db'));
  if (url === undefined) return { log };
  const { mongoServer } = await import('../../io/documents/mongo-server.ts');
  return { log, ...mongoServer(url) };
}

interface HostOptions {
  mongoUrl?: string;
  isScript?: boolean;
}

/** Where relative names start. For a script that is the working folder, as under `python`. */
export function folderOf(notebook: string, isScript = false): string {
  return isScript ? process.cwd() : dirname(resolve(notebook));
}

/** The threads, files and storage for a notebook: beside its file, unless the flags name other places. */
export async function hostFor(
  notebook: string,
  flags: FlagValues,
  { mongoUrl, isScript }: HostOptions = {},
): Promise<ServiceHost> {
  const folder = folderOf(notebook, isScript);
  const dataFolder = String(flags['data-dir'] ?? join(dirname(resolve(notebook)), DATA_FOLDER));
  await Promise.all([folder, tmpdir()].map(removeAbandonedFiles));
  const files = nodeFiles(folder, SAMPLES_FOLDER);
  const wheels = nodeWheels(WORKERS_FOLDER, { mayDownload: flags['download-packages'] === true });
  return nodeHost(
    WORKERS_FOLDER,
    files,
    chooseStorage(flags, dataFolder),
    await chooseDocuments(mongoUrl, dataFolder),
    wheels,
  );
}

export const SAMPLE_FLAGS: Command['flags'] = {
  sample: { value: 'FRACTION', description: 'Runs on a sample, such as 0.1 or 10%. What is written is kept apart.' },
  'sample-source': { value: 'NAME', description: 'The file or saved table to sample. By default the largest.' },
};

/** Undefined without `--sample`. */
export function dialPosition({ sample, 'sample-source': source }: FlagValues): DialPosition | undefined {
  if (sample === undefined && source === undefined) return undefined;
  if (sample === undefined) throw new UsageError('--sample-source needs --sample, as in --sample 0.1.');
  const text = String(sample);
  const fraction = text.endsWith('%') ? Number(text.slice(0, -1)) / 100 : Number(text);
  if (IS_FRACTION.accepts(fraction)) return { fraction, source: source?.toString() };
  throw new UsageError(`--sample must be ${IS_FRACTION.expected}, such as 0.1 or 10%, but it is "${text}".`);
}
