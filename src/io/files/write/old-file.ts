// What an append finds: the file that it continues, or one of the folder that it adds to.
import type { OpenDraft } from '../../../engine/core/cluster/open-drafts.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import { parentOf, segmentsOf } from '../../../engine/core/host/file-names.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { isNumeric, isTemporal, typeName } from '../../../engine/data/columns/data-types.ts';
import type { DataType, Schema } from '../../../engine/data/columns/types.ts';
import { positionOf, type ColumnSources } from '../../../engine/sql/operators/fit-columns.ts';
import { isUtf8 } from '../input/bytes.ts';
import { keysIn } from '../input/choose-files.ts';
import { FORMAT_NAMES, type Format } from '../input/format.ts';
import { openInput, type Input } from '../input/open.ts';
import type { Kept } from './draft-files.ts';
import { checksumToContinue, GZIP_HEADER, GZIP_TRAILER_BYTES } from './gzip.ts';

export interface OldFile {
  /** Of the file or the folder that the user named. */
  name: string;
  file: FileRef;
  isInFolder: boolean;
  /** The line break that its last line lacks, and the one that its lines end in. Kindling's gzipped files lack none. */
  missingBreak: string;
  lineBreak: string;
  /** Empty if it is gzipped. */
  firstLine: string;
  /** To judge by its start. */
  isUtf8: boolean;
  /** All but its `dropped` last bytes. */
  keep(dropped: number): Kept;
}

const END_BYTES = 2 ** 16;

const readEnds = defineTask('files.readEnds', async (task, file: FileRef) => {
  const start = await task.readFile(file, 0, Math.min(file.size, END_BYTES));
  const end = await task.readFile(file, Math.max(0, file.size - 2 * GZIP_TRAILER_BYTES), file.size);
  const isGzipped = start[0] === GZIP_HEADER[0] && start[1] === GZIP_HEADER[1];
  const [, firstLine, lineBreak = '\n'] = /^([^\r\n]*)(\r\n?|\n)?/.exec(
    isGzipped ? '' : new TextDecoder().decode(start),
  )!;
  return {
    isGzipped,
    checksum: isGzipped ? checksumToContinue(end) : undefined,
    firstLine,
    lineBreak,
    missingBreak: isGzipped || end.at(-1) === lineBreak.charCodeAt(lineBreak.length - 1) ? '' : lineBreak,
    // Zeros are those of UTF-16. The last character may be cut short.
    isUtf8:
      isGzipped ||
      (!start.subarray(0, 4).includes(0) && isUtf8(start, 0, start.findLastIndex((byte) => byte < 0x80) + 1)),
  };
});

export function cannotAppend({ name }: { name: string }, reason: string): KindlingError {
  return new KindlingError(
    `Rows cannot be appended to "${name}": ${reason}. ` +
      "Write to another name, or read it, add the rows with unionByName, and write that with { mode: 'overwrite' }.",
  );
}

function checkPartitioning({ name }: OpenDraft, files: readonly string[], columns: readonly string[]): void {
  const spell = (names: readonly string[]): string =>
    names.length > 0 ? `partitionBy(${names.map((column) => `'${column}'`).join(', ')})` : 'no partitionBy';
  const found = files.map((path) => spell(keysIn(segmentsOf(parentOf(path))).map((key) => key.name)));
  const other = found.find((spelled) => spelled !== spell(columns));
  if (other)
    throw new KindlingError(
      `"${name}" was written with ${other}, but this write has ${spell(columns)}. Make them the same.`,
    );
}

/** Undefined if there is nothing to add to, or only empty files. */
export async function findOldFile(
  job: Job,
  draft: OpenDraft,
  partitionBy: readonly string[],
): Promise<OldFile | undefined> {
  const { name, existing } = draft;
  if (!existing) return undefined;
  checkPartitioning(draft, existing.files ?? [], partitionBy);
  for (const path of existing.files?.map((file) => `${name}/${file}`) ?? [name]) {
    const file = await job.openFile(path);
    if (file.size === 0) continue;
    const ends = job.dataset({ name: `Open ${name}`, task: readEnds, shared: file, partitions: 1 });
    const [{ isGzipped, checksum, ...text }] = await job.summarize(ends);
    if (checksum?.size === 0 && file.size < END_BYTES && existing.files) continue;
    const keep = (dropped: number): Kept => {
      if (!isGzipped) return { bytes: file.size - dropped };
      if (!checksum) throw cannotAppend(draft, 'it was compressed in a way that cannot be continued');
      return { bytes: file.size - GZIP_TRAILER_BYTES, checksum };
    };
    return { name, file, isInFolder: existing.files !== undefined, keep, ...text };
  }
  return undefined;
}

export function checkUtf8(old: OldFile): void {
  if (!old.isUtf8) throw cannotAppend(old, 'it is not text in UTF-8');
}

/** Undefined if it unpacks to nothing. */
export async function openOldFile(job: Job, old: OldFile, format: Format): Promise<Input | undefined> {
  const input = await openInput(job, old.file.name);
  if (input.parts[0].size === 0) return undefined;
  if (input.format !== format)
    throw cannotAppend(old, `it holds ${FORMAT_NAMES[input.format]}, not ${FORMAT_NAMES[format]}`);
  if (format !== 'parquet') checkUtf8(old);
  return input;
}

/** Whether values of `type`, written as text, leave a column that was read as `found` the kind of column that it was. */
function isAlike(type: DataType, found: DataType): boolean {
  // A column with no values is read as text.
  if (type.kind === 'null' || found.kind === 'null' || found.kind === 'string') return true;
  if (type.kind === 'array') return found.kind === 'array' && isAlike(type.element, found.element);
  if (type.kind === 'struct' && found.kind === 'struct') {
    const types = new Map(found.fields.map((field) => [field.name, field.type]));
    return (
      type.fields.length === types.size &&
      type.fields.every(({ name, type: own }) => types.has(name) && isAlike(own, types.get(name)!))
    );
  }
  if (type.kind === 'struct' || type.kind === 'map') return found.kind === 'struct' || found.kind === 'map';
  return type.kind === found.kind || [isNumeric, isTemporal].some((isKind) => isKind(type) && isKind(found));
}

/** Puts the new columns in the order of those `found` in a file of text, whose types were only inferred. */
export function matchInferred({ name }: OldFile, found: Schema, schema: Schema): ColumnSources {
  const positions = found.map((field, i) => positionOf(schema, field.name, i));
  const isOneEach = found.length === schema.length && new Set(positions).size === schema.length;
  if (isOneEach && positions.every((at, i) => at >= 0 && isAlike(schema[at].type, found[i].type)))
    return positions.map((position, i) => ({
      name: found[i].name,
      position,
      from: schema[position].type,
      to: schema[position].type,
    }));
  const spell = (fields: Schema): string => fields.map((field) => `${field.name} ${typeName(field.type)}`).join(', ');
  throw new KindlingError(
    `Rows with the columns (${spell(schema)}) cannot be appended to "${name}", which has (${spell(found)}). ` +
      'Select and cast the columns to match.',
  );
}
