import { defineRdd, fromSource } from '../../engine/rdd/lowered.ts';
import { defineFileFormat } from '../../engine/rdd/pipeline.ts';
import { readTextLines, textSplits } from './text-lines.ts';

interface TextFileOptions {
  name: string;
  minSplits?: number;
  encoding?: string;
}

const textSource = defineFileFormat('text', readTextLines);

/** An RDD of a file's lines. */
export const textFile = defineRdd('textFile', async (job, _: [], { name, ...options }: TextFileOptions) => {
  const splits = (await textSplits(job, name, options)).map((file, index) => ({ index, file }));
  return fromSource(job, textSource, splits);
});
