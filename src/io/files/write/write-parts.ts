// Writes a file that is no table: a graph, or an RDD's lines.
import type { OpenDraft } from '../../../engine/core/cluster/open-drafts.ts';
import type { Block, Dataset } from '../../../engine/core/driver/dataset.ts';
import type { Job } from '../../../engine/core/driver/job.ts';
import { defineOperator } from '../../../engine/core/driver/operator.ts';
import { defineTask } from '../../../engine/core/executor/task.ts';
import type { Slice } from '../../../engine/core/memory/slice.ts';
import type { Plan } from '../../../engine/core/plan/plan.ts';
import { changeDraft, DraftFile } from './draft-files.ts';
import type { Chunks } from './encode.ts';
import { packChunks } from './pieces.ts';

/** The session adds the draft to a writer's options as it submits the plan. */
export interface Drafted {
  draft?: OpenDraft;
}

export function hasGzipName(name: string): boolean {
  return /\.gz\/*$/i.test(name);
}

type Encoded = Chunks | Slice<'u8'>;

const compress = defineTask('files.compress', (task, _: undefined, encoded: Encoded) =>
  packChunks(task, [encoded].flat(), true),
);

type Packed = Awaited<ReturnType<typeof packChunks>>;

function forEachPacked(
  job: Job,
  blocks: readonly Block<Encoded>[],
  isGzipped: boolean,
  add: (piece: Packed, partition: number) => Promise<void>,
): Promise<void> {
  if (!isGzipped) return job.forEachInOrder(blocks, (encoded, i) => add({ chunks: [encoded].flat(), size: 0 }, i));
  const packed = job.dataset({
    name: 'Compress',
    task: compress,
    shared: undefined,
    partitions: blocks,
    retention: 'once',
  });
  return job.forEachInOrder(packed.blocks, add);
}

/** A file's texts and runs of blocks, in order. */
export type Sections = (string | readonly Block<Encoded>[])[];

export async function writeParts(job: Job, { id, name }: OpenDraft, parts: Sections): Promise<void> {
  const isGzipped = hasGzipName(name);
  const file = new DraftFile('', isGzipped);
  const add = (piece: Packed): Promise<void> =>
    changeDraft(job, { id, additions: [file.addPiece({ ...piece, key: [] })] });
  await changeDraft(job, { id, start: { isFolder: false, keptBytes: 0 } });
  for (const part of parts) {
    if (typeof part === 'string') await file.addLiteral(part);
    else await forEachPacked(job, part, isGzipped, add);
  }
  await changeDraft(job, { id, additions: [await file.end()] });
}

export const writeLines = defineOperator(
  'rdd.writeLines',
  async (job, [lines]: [Plan<Dataset<Slice<'u8'>>>], { draft }: Drafted) =>
    writeParts(job, draft!, [(await job.lower(lines)).blocks]),
);

/** A folder with a file of lines for each partition, named as Spark's `saveAsTextFile` names them. */
export const writeLineParts = defineOperator(
  'rdd.writeLineParts',
  async (job, [lines]: [Plan<Dataset<Slice<'u8'>>>], { draft, isGzipped }: Drafted & { isGzipped: boolean }) => {
    const { id } = draft!;
    const { blocks } = await job.lower(lines);
    const add = async (piece: Packed, partition: number): Promise<void> => {
      const file = new DraftFile(`part-${String(partition).padStart(5, '0')}${isGzipped ? '.gz' : ''}`, isGzipped);
      await changeDraft(job, { id, additions: [file.addPiece({ ...piece, key: [] }), await file.end()] });
    };
    await changeDraft(job, { id, start: { isFolder: true, keptBytes: 0 } });
    await forEachPacked(job, blocks, isGzipped, add);
  },
);
