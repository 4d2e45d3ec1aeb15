// The decoder and its libraries are loaded when an executor first reads Parquet.
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { countBytesRead, defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import { fileError, Unreadable } from '../input/errors.ts';
import type { Source } from '../input/source.ts';
import { addBadRow, noFaults, SKIP_ADVICE, type SplitFaults } from '../rows/bad-rows.ts';
import type { TypedPlan } from '../rows/typed-rows.ts';
import type { ColumnSplit, DecodedColumn, SharedColumn } from './columns/decode.ts';

/** Anything that goes wrong in decoding, such as a read past the end of a page, means that the file is damaged. */
async function inParquet<T>(source: Source, column: string | undefined, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof KindlingError) throw error;
    const subject = column === undefined ? '' : `column "${column}" `;
    if (error instanceof Unreadable) throw fileError(source.name, subject + error.message);
    const cause =
      error instanceof RangeError || error instanceof TypeError ? 'it is malformed' : (error as Error).message;
    throw fileError(source.name, `${subject || 'this Parquet file '}is damaged (${cause}). Export it again.`);
  }
}

async function withDecoder<T>(
  { source, reading }: Pick<ColumnSplit, 'source' | 'reading'>,
  read: (decoder: typeof import('./columns/decode.ts')) => Promise<T>,
): Promise<T> {
  const decoder = await import('./columns/decode.ts');
  return inParquet(source, reading.name, () => read(decoder));
}

export const footerTask = defineTask('files.parquetFooter', async (task, _: undefined, source: Source) => {
  const { inspectFile } = await import('./columns/statistics.ts');
  return { footer: await inParquet(source, undefined, () => inspectFile(task, source)) };
});

export const sharesTask = defineTask('files.parquetPages', (task, _: undefined, shared: SharedColumn) =>
  withDecoder(shared, ({ findShares }) => findShares(task, shared)),
);

export const wholeNumbersTask = defineTask('files.parquetWholeNumbers', (task, _: undefined, split: ColumnSplit) =>
  withDecoder(split, async ({ isWholeColumn }) => ({ isWhole: await isWholeColumn(task, split) })),
);

export const columnTask = defineTask(
  'files.parquetColumn',
  async (task, settings: TypedPlan['settings'], split: ColumnSplit): Promise<DecodedColumn> => {
    const decoded = await withDecoder(split, ({ decodeColumn }) => decodeColumn(task, split, settings));
    if (!decoded.causes || (settings.mode ?? 'failfast') !== 'failfast') return decoded;
    const [[row, cause]] = decoded.causes;
    throw fileError(split.source.name, `in row ${split.firstRow + row + 1}, ${cause} Correct it, or ${SKIP_ADVICE}.`);
  },
);

export interface SplitColumns {
  rows: number;
  columns: DecodedColumn[];
  /** The columns that can make a row bad, whether or not they are wanted, and whether that drops it. */
  checked: { decoded: DecodedColumn; dropsRows: boolean }[];
}

function findBadRows(task: TaskContext, { rows, checked }: SplitColumns): { faults: SplitFaults; kept?: Int32Array } {
  const faults = noFaults();
  const bad = checked.filter(({ decoded }) => decoded.isBad);
  if (bad.length === 0) return { faults };
  const causes = new Map(bad.toReversed().flatMap(({ decoded }) => decoded.causes!));
  const flags = bad.map(({ decoded }) => task.heap.view(decoded.isBad!));
  const kept: number[] = [];
  for (let row = 0; row < rows; row++) {
    if (flags.some((isBad) => isBad[row])) addBadRow(faults, row, causes.get(row) ?? '');
    if (!flags.some((isBad, i) => isBad[row] && bad[i].dropsRows)) kept.push(row);
  }
  return { faults, kept: kept.length < rows ? Int32Array.from(kept) : undefined };
}

/** Puts columns side by side. It copies nothing, unless there are bad rows to drop. */
export const batchTask = defineTask(
  'files.parquetBatch',
  (task, _: undefined, split: SplitColumns): Batch & { report: { rows: number; faults: SplitFaults } } => {
    const { faults, kept } = findBadRows(task, split);
    const rows = kept?.length ?? split.rows;
    task.rows = rows;
    countBytesRead(task, 0);
    const columns = split.columns.map(({ column }) => (kept ? gather(task, column, kept) : column));
    return { rows, columns, report: { rows, faults } };
  },
);
