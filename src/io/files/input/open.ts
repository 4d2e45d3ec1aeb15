import { formatBytes } from '../../../engine/core/common/format.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { remember } from './cached-metadata.ts';
import { fileError } from './errors.ts';
import { identify, IDENTIFYING_BYTES, type Format, type Identity } from './format.ts';
import { maxFileBytes, maxUnpackedBytes } from './limits.ts';
import { readBytes, sourceOf, type Source } from './source.ts';
import { unpack } from './unpack.ts';

/** One file, with any gzip and other encoding taken off. */
export interface Part {
  name: string;
  size: number;
  source: Source | Block<Source>;
}

/** What a name stands for: one file, or the part files of a folder. */
export interface Input {
  name: string;
  format: Format;
  parts: Part[];
}

const identifyPart = defineTask('files.identify', async (task, _: undefined, source: Source) => ({
  identity: { ...identify(await readBytes(task, source, 0, IDENTIFYING_BYTES)), size: source.size },
}));

/** Opens a file or folder, and tells its format. Text in another `encoding` becomes UTF-8. */
export async function openInput(job: Job, name: string, encoding?: string): Promise<Input> {
  const opened = await job.openFile(name);
  const limit = maxFileBytes(job.memoryBudget);
  if (opened.size > limit) {
    throw fileError(
      name,
      `at ${formatBytes(opened.size)} it is over the limit of ${formatBytes(limit)}, four times the memory budget. ` +
        'Read a part of it.',
    );
  }
  const identifyAll = (partitions: (Source | Block<Source>)[]): Promise<(Identity & { size: number })[]> =>
    remember(job, job.dataset({ name: `Open ${name}`, task: identifyPart, shared: undefined, partitions }), 'identity');

  const files = (opened.parts ?? [opened]).map(sourceOf);
  const foreign = encoding && new TextDecoder(encoding).encoding !== 'utf-8' ? encoding : undefined;
  let identities = await identifyAll(files);
  let sources: (Source | Block<Source>)[] = files;
  const gzipped = identities.map((identity) => 'format' in identity && identity.format === 'gzip');
  if (foreign || gzipped.includes(true)) {
    sources = [
      ...job.dataset({
        name: `Unpack ${name}`,
        task: unpack,
        shared: { limit: maxUnpackedBytes(job.memoryBudget) },
        partitions: files.map((source, i) => ({ source, gzip: gzipped[i], encoding: foreign })),
      }).blocks,
    ];
    identities = await identifyAll(sources);
  }

  const formats = identities.map((identity, i) => {
    if ('refusal' in identity) throw fileError(files[i].name, identity.refusal);
    if (identity.format === 'gzip') throw fileError(files[i].name, 'it was compressed twice. Unpack it first.');
    return identity.format;
  });
  const parts = files.map((file, i) => ({ name: file.name, size: identities[i].size, source: sources[i] }));
  // Spark writes an empty part file for an empty partition.
  const first = Math.max(
    0,
    parts.findIndex((part) => part.size > 0),
  );
  return { name, format: formats[first], parts: parts.filter((part, i) => part.size > 0 || i === first) };
}
