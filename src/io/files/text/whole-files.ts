// Files that Python reads whole and decodes itself, for `wholeTextFiles`, `binaryFiles` and their relatives.
import { formatBytes } from '../../../engine/core/common/format.ts';
import type { FileRef } from '../../../engine/core/host/host.ts';
import { sumOf } from '../../../engine/data/columns/concat.ts';
import { defineRdd, fromSource } from '../../../engine/rdd/lowered.ts';
import { countedPackets, packet } from '../../../engine/rdd/packets.ts';
import { defineSource } from '../../../engine/rdd/pipeline.ts';
import { recordsOfArray } from '../../../engine/rdd/records.ts';
import { chooseFiles } from '../input/choose-files.ts';
import { fileError } from '../input/errors.ts';
import { MAX_DOCUMENT_BYTES } from '../input/limits.ts';
import { MAX_SPLIT_BYTES } from '../input/splits.ts';

/** Each packet is one file: its name, a zero byte and its content. */
const wholeSource = defineSource('wholeFiles', async (task, _: undefined, split) => {
  const packets: Uint8Array[] = [];
  for (const file of split.file as FileRef[]) {
    task.checkCancelled();
    packets.push(packet(1, new TextEncoder().encode(`${file.name}\0`), await task.readFile(file, 0, file.size)));
  }
  return countedPackets(task, recordsOfArray(packets));
});

/** As in Spark, a partition takes files until it has its share of the bytes. */
function groupFiles(files: FileRef[], minSplits: number): FileRef[][] {
  const share = Math.min(MAX_SPLIT_BYTES, sumOf(files.map(({ size }) => size)) / minSplits);
  const groups: FileRef[][] = [];
  let bytes = Infinity;
  for (const file of files) {
    if (bytes >= share) {
      groups.push([]);
      bytes = 0;
    }
    groups.at(-1)!.push(file);
    bytes += file.size;
  }
  return groups;
}

interface WholeRead {
  name: string;
  /** Without it, each file is a partition. */
  minSplits?: number;
}

export const wholeFiles = defineRdd('wholeFiles', async (job, _: [], { name, minSplits = Infinity }: WholeRead) => {
  const files = (await chooseFiles(job, name, { likeSpark: true, ignoresKeys: true })).map(({ file }) => file);
  const large = files.find(({ size }) => size > MAX_DOCUMENT_BYTES);
  if (large) {
    const limit = formatBytes(MAX_DOCUMENT_BYTES);
    throw fileError(
      large.name,
      `it is over the limit of ${limit} for a file that is read whole. Divide it, or use textFile.`,
    );
  }
  const splits = groupFiles(files, minSplits).map((group, index) => ({
    index,
    file: group,
    fileBytes: sumOf(group.map(({ size }) => size)),
  }));
  return fromSource(job, wholeSource(undefined), splits);
});
