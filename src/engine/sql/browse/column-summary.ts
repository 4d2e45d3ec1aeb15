import type { Job } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { isNumeric, isTemporal, LONG } from '../../data/columns/data-types.ts';
import { columnReader } from '../../data/columns/read.ts';
import type { Batch, DataType, Table } from '../../data/columns/types.ts';
import { Analysis } from '../analysis/analysis.ts';
import { Grouping } from '../analysis/grouping.ts';
import { visibleAttributes } from '../analysis/relation.ts';
import { constant, type Attribute } from '../bound.ts';
import { toTable } from '../execution.ts';
import { valueText } from '../functions/value-text.ts';
import {
  binsFor,
  countInBins,
  mergeTallies,
  tally,
  toSummary,
  type Bins,
  type Census,
  type ColumnSummary,
} from './tally.ts';

export interface SummaryRequest {
  column: number;
  /** Numbers and times are then only scanned, which is far quicker but tells nothing of equal values. */
  skipsGrouping?: boolean;
}

/** Positions in a batch. Without `counts` each row counts once. */
interface Layout {
  type: DataType;
  values: number;
  counts?: number;
}

function isQuantity(type: DataType): boolean {
  return isNumeric(type) || isTemporal(type);
}

function censusOf(task: TaskContext, { type, values, counts }: Layout, { rows, columns }: Batch): Census {
  const column = columns[values];
  const nulls = column.nulls && task.heap.view(column.nulls);
  const valueAt = columnReader(task.heap, column, type, task);
  task.rows = rows;
  return {
    length: rows,
    valueAt: type.kind === 'object' ? (row) => valueText(valueAt(row) as never, type) : valueAt,
    countAt:
      counts === undefined ? () => 1 : (columnReader(task.heap, columns[counts], LONG) as (row: number) => number),
    isNullAt: (row) => nulls?.[row] === 1,
  };
}

const tallyValues = defineTask('sql.tally', (task, layout: Layout, batch: Batch) =>
  tally(censusOf(task, layout, batch), isQuantity(layout.type)),
);

const binValues = defineTask('sql.bin', (task, { layout, bins }: { layout: Layout; bins: Bins }, batch: Batch) =>
  countInBins(censusOf(task, layout, batch), bins),
);

async function summaryOf(job: Job, { partitions }: Table, layout: Layout): Promise<ColumnSummary> {
  const tallies = await job.summarize(job.dataset({ name: 'Tally', task: tallyValues, shared: layout, partitions }));
  const total = (tallies as ReturnType<typeof tally>[]).reduce(mergeTallies, { nulls: 0, distinct: 0, top: [] });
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

/** Exact figures for one column. */
export const summarizeColumn = defineOperator(
  'table.summary',
  async (job, [input]: [Plan<Table>], { column, skipsGrouping }: SummaryRequest): Promise<ColumnSummary> => {
    const table = await job.lower(input);
    const { type } = table.schema[column];
    if (skipsGrouping && isQuantity(type)) {
      return { ...(await summaryOf(job, table, { type, values: column })), distinct: undefined, top: [] };
    }
    return summaryOf(job, await countByValue(job, table, column), { type, values: 0, counts: 1 });
  },
);
