import type { Block } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { shortName } from '../../../engine/core/host/file-names.ts';
import { cachedMetadata } from './cached-metadata.ts';
import { chooseFiles, type ChosenFile, type FileChoice, type FolderKey } from './choose-files.ts';
import { fileError } from './errors.ts';
import type { Format } from './format.ts';
import { probe, type Probe } from './probe.ts';
import { sourceOf, type Source } from './source.ts';
import { unpackFiles } from './unpack.ts';

/** One file, after any decompression and conversion to UTF-8. */
export interface Part {
  name: string;
  format: Format;
  isGzip: boolean;
  keys: FolderKey[];
  size: number;
  source: Source | Block<Source>;
}

/** What a name stands for: one file, or those of a folder, a pattern or a list. */
export interface Input {
  /** As the plan has it. */
  given: string;
  /** For messages. */
  name: string;
  /** That of the first part. */
  format: Format;
  parts: Part[];
}

export interface OpenOptions extends FileChoice {
  encoding?: string;
  scan?: { isWhole?: boolean };
}

/** Formats whose first rows can be had from a file's start. */
const STREAMED: Format[] = ['delimited', 'json'];

function formatOf(name: string, { detection }: Probe, { likeSpark }: OpenOptions): Format {
  if ('refusal' in detection && detection.isText && likeSpark) return 'delimited';
  if ('refusal' in detection) throw fileError(name, detection.refusal);
  if (detection.format === 'gzip') throw fileError(name, 'it was compressed twice. Unpack it first.');
  return detection.format;
}

/** Finds the files of a name, and detects their formats. Text in another `encoding` is converted to UTF-8. */
export async function openInput(job: Job, given: string, options: OpenOptions = {}): Promise<Input> {
  return openChosen(job, given, await chooseFiles(job, given, options), options);
}

/** The same, for files that were found already. */
export async function openChosen(job: Job, given: string, chosen: ChosenFile[], options: OpenOptions): Promise<Input> {
  const name = shortName(given);
  const files = chosen.map(({ file }) => file);
  const { encoding } = new TextDecoder(options.encoding);
  const shared = encoding === 'utf-8' ? undefined : encoding;
  const probes = await cachedMetadata(
    job,
    job.dataset({ name: `Open ${name}`, task: probe, shared, partitions: files }),
    'probe',
  );
  const formats = probes.map((found, i) => formatOf(files[i].name, found, options));
  const odd = files.length > 1 && files.find((_, i) => probes[i].seemsUtf8);
  if (odd) {
    throw fileError(
      odd.name,
      `it is in UTF-8, but ${name} is read as ${encoding}. Read the files of each encoding apart, and combine them with unionByName.`,
    );
  }

  const packed = probes.flatMap(({ probed }) => probed ?? []);
  const isWhole = !!options.scan?.isWhole || formats.some((format) => !STREAMED.includes(format));
  const unpacked = (packed.length > 0 ? await unpackFiles(job, name, packed, isWhole) : []).values();
  const parts = chosen.map(({ file, keys }, i): Part => {
    const { probed } = probes[i];
    const content = probed ? unpacked.next().value! : { size: file.size, source: sourceOf(file) };
    return { name: file.name, format: formats[i], isGzip: !!probed?.packed.isGzip, keys, ...content };
  });
  // Spark writes an empty part file for an empty partition.
  const filled = parts.filter((part) => part.size > 0);
  const kept = filled.length > 0 ? filled : parts.slice(0, 1);
  return { given, name, format: kept[0].format, parts: kept };
}
