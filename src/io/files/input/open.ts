import { formatBytes } from '../../../engine/core/common/format.ts';
import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { cachedMetadata } from './cached-metadata.ts';
import { fileError } from './errors.ts';
import { detectFormat, DETECTION_BYTES, type Format, type Detection } from './format.ts';
import { maxFileBytes, maxUnpackedBytes } from './limits.ts';
import { readBytes, sourceOf, type Source } from './source.ts';
import { unpack } from './unpack.ts';

/** One file, after any decompression and conversion to UTF-8. */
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

const detectPart = defineTask('files.identify', async (task, _: undefined, source: Source) => ({
  detection: { ...detectFormat(await readBytes(task, source, 0, DETECTION_BYTES)), size: source.size },
}));

/** Opens a file or folder, and detects its format. Text in another `encoding` is converted to UTF-8. */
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
  const detectAll = (partitions: (Source | Block<Source>)[]): Promise<(Detection & { size: number })[]> =>
    cachedMetadata(
      job,
      job.dataset({ name: `Open ${name}`, task: detectPart, shared: undefined, partitions }),
      'detection',
    );

  const files = (opened.parts ?? [opened]).map(sourceOf);
  const foreign = encoding && new TextDecoder(encoding).encoding !== 'utf-8' ? encoding : undefined;
  let detections = await detectAll(files);
  let sources: (Source | Block<Source>)[] = files;
  const gzipped = detections.map((detection) => 'format' in detection && detection.format === 'gzip');
  if (foreign || gzipped.includes(true)) {
    sources = [
      ...job.dataset({
        name: `Unpack ${name}`,
        task: unpack,
        shared: { limit: maxUnpackedBytes(job.memoryBudget) },
        partitions: files.map((source, i) => ({ source, gzip: gzipped[i], encoding: foreign })),
      }).blocks,
    ];
    detections = await detectAll(sources);
  }

  const formats = detections.map((detection, i) => {
    if ('refusal' in detection) throw fileError(files[i].name, detection.refusal);
    if (detection.format === 'gzip') throw fileError(files[i].name, 'it was compressed twice. Unpack it first.');
    return detection.format;
  });
  const parts = files.map((file, i) => ({ name: file.name, size: detections[i].size, source: sources[i] }));
  // Spark writes an empty part file for an empty partition.
  const filled = parts.filter((part) => part.size > 0);
  const kept = filled.length > 0 ? filled : parts.slice(0, 1);
  return { name, format: formats[parts.indexOf(kept[0])], parts: kept };
}
