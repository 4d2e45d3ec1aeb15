// The decoder and its libraries are loaded when an executor first reads Parquet.
import { countBytesRead, defineTask, type TaskContext } from '../../../engine/core/executor/task.ts';
import { gather } from '../../../engine/data/columns/gather.ts';
import type { Batch } from '../../../engine/data/columns/types.ts';
import { fileError } from '../input/errors.ts';
import type { Source } from '../input/source.ts';
import { addBadRow, noFaults, SKIP_ADVICE, type SplitFaults } from '../rows/bad-rows.ts';
import type { TypedPlan } from '../rows/typed-rows.ts';
import type { DecodedColumn, SharedGroup, SplitColumns } from './columns/decode.ts';
import { inParquet } from './columns/damage.ts';

const loadDecoder = () => import('./columns/decode.ts');

export const footerTask = defineTask('files.parquetFooter', async (task, _: undefined, source: Source) => {
  const { inspectFile } = await import('./columns/statistics.ts');
  return { footer: await inParquet(source, undefined, () => inspectFile(task, source)) };
});

export const sharesTask = defineTask('files.parquetPages', async (task, _: undefined, group: SharedGroup) =>
  (await loadDecoder()).findShares(task, group),
);

export const wholeNumbersTask = defineTask(
  'files.parquetWholeNumbers',
  async (task, _: undefined, split: SplitColumns) => ({
    isWhole: await (await loadDecoder()).areWhole(task, split),
  }),
);

/** What to do with the columns that a split's task decodes. */
export interface BatchPlan {
  settings: TypedPlan['settings'];
  /** The first so many are the batch. The others are decoded only because they can make a row bad. */
  wanted: number;
}

export interface ParquetBatch extends Batch {
  report: { rows: number; faults: SplitFaults };
  /** The names of the columns that lost their nanoseconds. */
  rounded: string[];
}

function findBadRows(
  task: TaskContext,
  { source, readings, firstRow, rows }: SplitColumns,
  decoded: DecodedColumn[],
  { mode = 'failfast' }: BatchPlan['settings'],
): { faults: SplitFaults; kept?: Int32Array } {
  const faults = noFaults();
  const bad = [...decoded.keys()].filter((i) => decoded[i].isBad);
  if (bad.length === 0) return { faults };
  const causes = new Map(bad.toReversed().flatMap((i) => decoded[i].causes!));
  const flags = bad.map((i) => task.heap.view(decoded[i].isBad!));
  const dropsRows = bad.map((i) => readings[i].isRequired || mode === 'dropmalformed');
  const kept: number[] = [];
  for (let row = 0; row < rows; row++) {
    if (flags.some((isBad) => isBad[row])) {
      const cause = causes.get(row) ?? '';
      if (mode === 'failfast')
        throw fileError(source.name, `in row ${firstRow + row + 1}, ${cause} Correct it, or ${SKIP_ADVICE}.`);
      addBadRow(faults, row, cause);
    }
    if (!flags.some((isBad, i) => isBad[row] && dropsRows[i])) kept.push(row);
  }
  return { faults, kept: kept.length < rows ? Int32Array.from(kept) : undefined };
}

export const batchTask = defineTask(
  'files.parquetBatch',
  async (task, { settings, wanted }: BatchPlan, split: SplitColumns): Promise<ParquetBatch> => {
    const decoded = await (await loadDecoder()).decodeColumns(task, split, settings);
    const { faults, kept } = findBadRows(task, split, decoded, settings);
    const rows = kept?.length ?? split.rows;
    task.rows = rows;
    countBytesRead(task, 0);
    const columns = decoded.slice(0, wanted).map(({ column }) => (kept ? gather(task, column, kept) : column));
    const rounded = split.readings.filter((_, i) => decoded[i].losses.nanoseconds).map(({ name }) => name);
    return { rows, columns, report: { rows, faults }, rounded };
  },
);
