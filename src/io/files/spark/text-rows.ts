import { defineTask } from '../../../engine/core/executor/task.ts';
import { readLines, readSeparated, readWhole } from '../text/lines.ts';
import { batchOfLines } from '../text/text-file.ts';
import { textOptionsOf } from './options.ts';
import type { NotedBatch, RowRequest } from './reading.ts';
import { recordsOfLines, type RecordSplit } from './records.ts';

export const readTextRows = defineTask(
  'files.parseSparkText',
  async (task, { options, kept }: RowRequest, given: RecordSplit): Promise<NotedBatch> => {
    if ('strings' in given) throw new Error('Strings are not read as text.');
    const { isWhole, lineSep } = textOptionsOf(options);
    const split = { ...given, isLenient: true };
    // An empty file gives no row.
    const lines = await (isWhole && split.source.size > 0
      ? readWhole(task, split.source, true)
      : lineSep
        ? readSeparated(task, split, lineSep)
        : readLines(task, split));
    const [records, rows] = [recordsOfLines(lines), (task.rows = lines.bounds.length / 2)];
    if (lines.hasReplacements) while (records.next() !== undefined);
    const columns = kept.length > 0 ? batchOfLines(task, lines).columns : [];
    return { rows, columns, report: { ...records.report(), lines: rows } };
  },
);
