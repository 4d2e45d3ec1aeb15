import type { TaskContext } from '../../engine/core/executor/task.ts';
import { defineRdd, fromSource } from '../../engine/rdd/lowered.ts';
import { defineFileFormat } from '../../engine/rdd/pipeline.ts';
import { afterLineBreak, countLineBreaks, decodeText, endOfLine } from './input/bytes.ts';
import { fileError, RECORD_TOO_LONG, Unreadable } from './input/errors.ts';
import { openInput } from './input/open.ts';
import { CHUNK_BYTES, readBytes, type Source } from './input/source.ts';
import { splitRanges, MIN_SPLITS, withLines, type Lines, type Range } from './input/splits.ts';

interface TextFileOptions {
  name: string;
  minSplits?: number;
  encoding?: string;
}

interface TextSplit extends Range {
  source: Source;
}

/** The number of the line that starts at `position`. It reads all that comes before, so it is for errors only. */
async function lineAt(task: TaskContext, source: Source, position: number): Promise<number> {
  let line = 1;
  for (let start = 0; start < position; start += CHUNK_BYTES) {
    task.checkCancelled();
    const end = Math.min(position, start + CHUNK_BYTES);
    line += countLineBreaks(await readBytes(task, source, start, end + 1), 0, end - start);
  }
  return line;
}

/** Where the first line that is too long or is not UTF-8 starts, and which it is. */
function findFault({ bytes, start, limit }: Lines): { position: number; cause: string } {
  let position = start;
  try {
    for (; position < limit; position = afterLineBreak(bytes, endOfLine(bytes, position))) {
      decodeText(bytes, position, endOfLine(bytes, position));
    }
  } catch (error) {
    return { position, cause: (error as Unreadable).message };
  }
  return { position, cause: RECORD_TOO_LONG };
}

function* splitLines(text: string): Generator<string> {
  let start = 0;
  for (const { index, 0: lineBreak } of text.matchAll(/\r\n?|\n/g)) {
    yield text.slice(start, index);
    start = index + lineBreak.length;
  }
  if (start < text.length) yield text.slice(start);
}

/** The lines that start in a split, without their line breaks or a byte-order mark. */
async function readTextLines(task: TaskContext, split: TextSplit): Promise<Iterable<string>> {
  const lines = await withLines(task, split.source, split, (read) => read);
  const { bytes, start, limit } = lines;
  try {
    if (lines.isCutShort) throw new Unreadable();
    return start < limit
      ? splitLines(decodeText(bytes, start, afterLineBreak(bytes, endOfLine(bytes, limit - 1))))
      : [];
  } catch {
    const { position, cause } = findFault(lines);
    throw fileError(split.source.name, cause, await lineAt(task, split.source, lines.offset + position));
  }
}

const textSource = defineFileFormat('text', readTextLines);

/** An RDD of the lines of a text file, a gzip file or a folder of them. */
export const textFile = defineRdd('textFile', async (job, _: [], options: TextFileOptions) => {
  const { name, minSplits = MIN_SPLITS, encoding } = options;
  const { parts } = await openInput(job, name, encoding);
  const minPerPart = Math.ceil(minSplits / parts.length);
  const splits = parts
    .flatMap(({ source, size }) => splitRanges(0, size, minPerPart).map((range) => ({ source, ...range })))
    .map((file, index) => ({ index, file, fileBytes: file.to - file.from }));
  return fromSource(job, textSource, splits);
});
