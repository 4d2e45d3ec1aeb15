import * as v from 'valibot';
import { KindlingError, toErrorData } from '../../../engine/core/common/errors.ts';
import { portableShape } from '../../../io/tables/catalog/entry.ts';
import { checkFormat } from '../../../io/tables/catalog/file-names.ts';
import { settingsShape } from '../../../io/tables/catalog/usage.ts';
import { BlobReader, BlobWriter, ZipReader, ZipWriter } from '../../common/zip.ts';
import { INDEX_PATH, type Backup } from './find-backup.ts';

/**
 * Version 2 added `collections`, `settings`, `sample`, `writer` and a notebook's `id`, which the index of version 1 goes
 * without. Version 3 added `jupyter`, and in it `python` fences are cells.
 */
const BACKUP_VERSION = 3;
const MAX_NAME_CHARS = 80;

const timeShape = v.pipe(v.number(), v.minValue(0), v.maxValue(8.64e15));

const notebookShape = v.object({
  id: v.optional(v.string()),
  title: v.string(),
  path: v.string(),
  savedAt: timeShape,
  deletedAt: v.optional(timeShape),
  origin: v.optional(
    v.object({
      address: v.pipe(
        v.string(),
        v.check((address) => URL.canParse(address, document.baseURI)),
      ),
      published: v.string(),
      update: v.optional(v.string()),
      isDuplicate: v.optional(v.boolean()),
      hasPythonAsProse: v.optional(v.boolean()),
    }),
  ),
  jupyter: v.optional(
    v.object({
      name: v.string(),
      positions: v.array(v.nullable(v.number())),
      /** Of the file, and of its update if one is waiting. */
      paths: v.array(v.string()),
    }),
  ),
  history: v.array(
    v.object({
      id: v.string(),
      savedAt: timeShape,
      note: v.optional(v.string()),
      edition: v.optional(v.string()),
      path: v.string(),
    }),
  ),
});

/** What data with a sample's name was computed from. A fraction of 1 is no sample. */
const sampleShape = v.optional(
  v.object({ fraction: v.pipe(v.number(), v.gtValue(0), v.maxValue(1)), source: v.optional(v.string()) }),
);

const indexShape = v.object({
  notebooks: v.array(notebookShape),
  files: v.array(
    v.object({
      name: v.string(),
      isWritten: v.boolean(),
      writer: v.optional(v.string()),
      path: v.string(),
      sample: sampleShape,
    }),
  ),
  units: v.array(v.object({ unit: portableShape, paths: v.array(v.string()), sample: sampleShape })),
  collections: v.optional(v.array(v.object({ name: v.string(), path: v.string(), sample: sampleShape })), []),
  settings: v.optional(settingsShape),
});

/** The index that describes each file in a backup. */
export type BackupIndex = v.InferOutput<typeof indexShape>;

/** A backup is a zip file, so that its notebooks and files can also be extracted without Kindling. */
export class ArchiveWriter {
  private readonly zip = new ZipWriter(new BlobWriter('application/zip'), { level: 0 });
  private count = 0;

  /** Returns the entry's path in the archive. `name` only makes that path readable for whoever unpacks it. */
  async add(folder: string, name: string, content: Blob): Promise<string> {
    const path = `${folder}/${++this.count}-${name.replace(/[^\p{L}\p{M}\p{N}.]+/gu, '-').slice(-MAX_NAME_CHARS)}`;
    await this.zip.add(path, new BlobReader(content));
    return path;
  }

  async finish(index: BackupIndex): Promise<Blob> {
    await this.zip.add(INDEX_PATH, new BlobReader(new Blob([JSON.stringify({ format: BACKUP_VERSION, ...index })])));
    return this.zip.close();
  }
}

export interface Archive {
  index: BackupIndex;
  /** Its `python` fences are prose. */
  predatesPython: boolean;
  /** Rejects if the content is missing or fails its checksum. */
  read(this: void, path: string): Promise<Blob>;
}

type Read = Archive['read'];

function missing(path: string): never {
  throw new KindlingError(`${path} is missing`);
}

async function zipReader(file: File): Promise<Read> {
  const listed = await new ZipReader(new BlobReader(file), { checkSignature: true }).getEntries();
  const entries = new Map(listed.map((entry) => [entry.filename, entry]));
  return async (path) => {
    const entry = entries.get(path);
    if (!entry || entry.directory) return missing(path);
    return entry.getData(new BlobWriter()).catch((error: unknown) => {
      throw new KindlingError(`${path} is damaged: ${toErrorData(error).message}`);
    });
  };
}

function folderReader(folder: string, files: File[]): Read {
  // A file system may change how accented letters are composed.
  const byPath = new Map(files.map((file) => [file.name.normalize(), file]));
  return async (path) => byPath.get(`${folder}/${path}`.normalize()) ?? missing(path);
}

export async function openArchive(backup: Backup): Promise<Archive> {
  const refuse = (cause: string): never => {
    throw new KindlingError(`${backup.name} is not a whole Kindling backup (${cause}). Nothing was changed.`);
  };
  const read =
    backup instanceof File
      ? await zipReader(backup).catch(() => refuse('it is not a zip file, or it was cut short'))
      : folderReader(backup.name, backup.files);
  const json = await read(INDEX_PATH)
    .then(async (content) => JSON.parse(await content.text()))
    .catch((error: unknown) => refuse(toErrorData(error).message));
  checkFormat('This backup was', json?.format, BACKUP_VERSION);
  const { success, output } = v.safeParse(indexShape, json);
  return success
    ? { index: output, predatesPython: json.format < 3, read }
    : refuse(`${INDEX_PATH} is not as it was written`);
}
