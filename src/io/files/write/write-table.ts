// What the formats of tables share: one file or a folder, `partitionBy`, gzip and appending.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { defineOperator, type Operator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import type { Batch, Table } from '../../../engine/data/columns/types.ts';
import { fitBatch } from '../../../engine/sql/operators/fit-columns.ts';
import { inSessionZone, type Zoned } from '../../../engine/sql/values/session-zone.ts';
import { findOldFile } from './old-file.ts';
import { findPartitionColumns } from './partition-folders.ts';
import { packChunks, type Piece } from './pieces.ts';
import { splitBatch } from './split-batch.ts';
import { TableFiles, type Encoding } from './table-files.ts';
import type { TableFormat } from './table-format.ts';
import type { Drafted } from './write-parts.ts';

export interface TableOptions extends Zoned, Drafted {
  partitionBy: string[];
  isFolder: boolean;
  isGzipped: boolean;
  /** Whether each partition gets files of its own. */
  hasParts?: boolean;
}

/** Declares the operator `write.<name>`. */
export function defineTableWriter<Options extends Zoned, Note = never>(
  name: string,
  format: TableFormat<Options, Note>,
): Operator<[Plan<Table>], Options & TableOptions, void> {
  const encode = defineTask(`files.encode.${name}`, async (task, encoding: Encoding<Options>, batch: Batch) => {
    const { stored, sources, isGzipped, options, timeZone } = encoding;
    const encodeRows = await format.encoder(task, stored, options);
    const pieces: Piece<Note>[] = [];
    for (const { key, rows } of splitBatch(task, encoding, batch)) {
      const fitted = sources ? inSessionZone(timeZone, () => fitBatch(task, rows, sources, { mayRound: false })) : rows;
      const { chunks, note } = encodeRows(fitted);
      pieces.push({ key, note, ...(await packChunks(task, chunks, isGzipped, (chunk) => task.free(chunk))) });
    }
    task.rows = batch.rows;
    return pieces;
  });

  return defineOperator(`write.${name}`, async (job, [input]: [Plan<Table>], given: Options & TableOptions) => {
    const { draft, partitionBy, isFolder: wantsFolder, isGzipped: wantsGzip, hasParts, ...own } = given;
    const { schema, partitions } = await job.lower(input);
    const keys = findPartitionColumns(schema, partitionBy);
    const data = schema.filter((_, position) => !keys.includes(position));
    format.check(data);
    const isFolder = wantsFolder || draft!.existing?.files !== undefined;
    if (wantsFolder && draft!.existing && !draft!.existing.files)
      throw new KindlingError(
        `"${draft!.name}" is a single file, so no folder's files can join it. Write to another name.`,
      );

    const old = await findOldFile(
      job,
      draft!,
      keys.map((position) => schema[position].name),
    );
    const sequel = old && (await format.follow?.(job, old, data, own as unknown as Options));
    const kept = old && !isFolder ? old.keep(sequel?.dropped ?? 0) : undefined;
    const encoding: Encoding<Options> = {
      schema,
      keys,
      timeZone: given.timeZone,
      stored: sequel?.sources?.map((source) => ({ name: source.name, type: source.to })) ?? data,
      sources: sequel?.sources,
      isGzipped: kept ? kept.checksum !== undefined : wantsGzip && !(isFolder && format.isCompressedWithin),
      options: { ...own, ...sequel?.options } as unknown as Options,
    };
    const files = new TableFiles(job, draft!, format, encoding, isFolder);
    await files.start(kept && { kept, joint: sequel?.joint ?? '' });
    const pieces = job.dataset({ name: format.stage, task: encode, shared: encoding, partitions, retention: 'once' });
    await job.forEachInOrder(pieces.blocks, async (ofPartition) => {
      await files.add(ofPartition);
      if (hasParts && ofPartition.length > 0) await files.endFiles();
    });
    await files.end();
  });
}
