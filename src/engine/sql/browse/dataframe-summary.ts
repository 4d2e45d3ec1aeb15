import type { Job } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { isOutOfMemory } from '../../core/driver/refusal.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { isNumeric, isTemporal, LONG } from '../../data/columns/data-types.ts';
import { isLarge } from '../../data/columns/partitioning.ts';
import { columnReader } from '../../data/columns/read.ts';
import type { Batch, DataType, Table } from '../../data/columns/types.ts';
import { Analysis } from '../analysis/analysis.ts';
import { Grouping } from '../analysis/grouping.ts';
import { visibleAttributes } from '../analysis/relation.ts';
import { constant, type Attribute } from '../bound.ts';
import { toTable } from '../physical/query-execution.ts';
import type { Zoned } from '../values/session-zone.ts';
import { valueText } from '../values/value-text.ts';
import type { SummaryRequest } from './browser.ts';
import { shownReader } from './shown-values.ts';
import { binsFor, countInBins, mergeSummaries, partialSummary, toSummary } from './summary.ts';
import type { Bins, ColumnSummary, PartialSummary, ValueCounts } from './summary.ts';

/** The positions of the columns of values and of counts in a batch. Without `counts` each row counts once. */
interface Layout extends Zoned {
  type: DataType;
  values: number;
  counts?: number;
}

function isQuantity(type: DataType): boolean {
  return isNumeric(type) || isTemporal(type);
}

function valueCountsOf(
  task: TaskContext,
  { type, values, counts, timeZone }: Layout,
  { rows, columns }: Batch,
): ValueCounts {
  const column = columns[values];
  const nulls = column.nulls && task.heap.view(column.nulls);
  const valueAt = shownReader(task.heap, column, type, timeZone, task);
  task.rows = rows;
  return {
    length: rows,
    valueAt: type.kind === 'object' ? (row) => valueText(valueAt(row) as never, type) : valueAt,
    countAt:
      counts === undefined ? () => 1 : (columnReader(task.heap, columns[counts], LONG) as (row: number) => number),
    isNullAt: (row) => nulls?.[row] === 1,
  };
}

const summarizeValues = defineTask('sql.tally', (task, layout: Layout, batch: Batch) =>
  partialSummary(valueCountsOf(task, layout, batch), isQuantity(layout.type)),
);

const binValues = defineTask('sql.bin', (task, { layout, bins }: { layout: Layout; bins: Bins }, batch: Batch) =>
  countInBins(valueCountsOf(task, layout, batch), bins),
);

async function summaryOf(job: Job, { partitions }: Table, layout: Layout): Promise<ColumnSummary> {
  const partials = await job.summarize(
    job.dataset({ name: 'Tally', task: summarizeValues, shared: layout, partitions }),
  );
  const total = (partials as PartialSummary[]).reduce(mergeSummaries, { nulls: 0, distinct: 0, top: [] });
  const bins = binsFor(total);
  const binned = bins && job.dataset({ name: 'Histogram', task: binValues, shared: { layout, bins }, partitions });
  return toSummary(total, binned ? await job.summarize(binned) : []);
}

function countByValue(job: Job, table: Table, column: number): Promise<Table> {
  const analysis = new Analysis(job);
  const relation = analysis.scan('table', table);
  const grouping = new Grouping(analysis);
  const key = grouping.addKey(visibleAttributes(relation)[column]);
  const count = grouping.addCall({ name: 'count', args: [constant(1, LONG)] }) as Attribute;
  return toTable(job, { node: grouping.over(relation.node), columns: [key, count] });
}

/** One column of a large table, so that its reader can leave out the others. */
async function onlyColumn(job: Job, table: Table, column: number): Promise<[Table, position: number]> {
  if (!isLarge(table.partitions)) return [table, column];
  const relation = new Analysis(job).scan('table', table);
  return [await toTable(job, { node: relation.node, columns: [visibleAttributes(relation)[column]] }), 0];
}

/** Exact statistics of one column. */
export const summarizeColumn = defineOperator(
  'table.summary',
  async (
    job,
    [input]: [Plan<Table>],
    { column, skipsGrouping, timeZone }: SummaryRequest & Zoned,
  ): Promise<ColumnSummary> => {
    const table = await job.lower(input);
    const { type } = table.schema[column];
    const withoutGrouping = async (): Promise<ColumnSummary> => {
      const [narrow, values] = await onlyColumn(job, table, column);
      return { ...(await summaryOf(job, narrow, { type, values, timeZone })), distinct: undefined, top: [] };
    };
    if (skipsGrouping && isQuantity(type)) return withoutGrouping();
    try {
      return await summaryOf(job, await countByValue(job, table, column), { type, values: 0, counts: 1, timeZone });
    } catch (error) {
      if (!isOutOfMemory(error)) throw error;
      return { ...(await withoutGrouping()), hasTooManyValues: true };
    }
  },
);
