import { KindlingError } from '../../core/common/errors.ts';
import type { Block, Resolved } from '../../core/driver/dataset.ts';
import type { Job } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import { defineTask, type TaskContext } from '../../core/executor/task.ts';
import type { Heap } from '../../core/memory/heap.ts';
import type { Plan } from '../../core/plan/plan.ts';
import { isNumeric, isTemporal, LONG, typeName } from '../../data/columns/data-types.ts';
import { gather } from '../../data/columns/gather.ts';
import { columnReader } from '../../data/columns/read.ts';
import { allocateArray } from '../../data/columns/scratch.ts';
import { trimDictionaries } from '../../data/columns/trim-dictionaries.ts';
import type { Schema, Table, Batch, DataType } from '../../data/columns/types.ts';
import { Analysis } from '../analysis/analysis.ts';
import { Grouping } from '../analysis/grouping.ts';
import { visibleAttributes } from '../analysis/relation.ts';
import { constant, type Attribute } from '../bound.ts';
import type { Logical } from '../logical.ts';
import { requestFor, sourcesOf } from '../operators/actions.ts';
import { toTable } from '../physical/query-execution.ts';
import { isOrderable } from '../values/ordering.ts';
import type { Zoned } from '../values/session-zone.ts';
import { valueText } from '../values/value-text.ts';
import { pageRanges, rowsInRange, sortDirection } from './browser.ts';
import type { PageRequest, RowRange, SortOrder, SummaryRequest } from './browser.ts';
import { parseFilter } from './filter-syntax.ts';
import { rowTest, type RowFilter } from './row-filter.ts';
import { shownReader } from './shown-values.ts';
import { binsFor, countInBins, mergeSummaries, partialSummary, toSummary } from './summary.ts';
import type { Bins, ValueCounts, PartialSummary, ColumnSummary } from './summary.ts';

/** The first pages of a sort come from a top-k of this many rows, since most people look no further. */
const TOP_K_ROWS = 1000;
const ROWS_BETWEEN_CHECKS = 1 << 14;

/** Computes a displayed DataFrame once for all its pages, as a dry run: its functions neither print nor accumulate. */
export const browseTable = defineOperator('browse', async (job, [input]: [Plan<Table>], sources: string) => {
  const request = await requestFor(job, input);
  if (sourcesOf(request.node) !== sources) {
    throw new KindlingError('The data behind this table has changed. Run the cell again.');
  }
  return toTable(job, { ...request, isDryRun: true, retention: 'recent' });
});

const keepPassing = defineTask(
  'sql.keepPassing',
  (
    task,
    { schema, filter, timeZone }: Zoned & { schema: Schema; filter: RowFilter },
    { rows, columns }: Batch,
  ): Batch => {
    const passes = rowTest(
      filter,
      schema.map(({ type }, i) => shownReader(task.heap, columns[i], type, timeZone, task)),
      schema.map(({ type }) => ({ type: typeName(type) })),
    );
    const [kept] = allocateArray(task, 'i32', rows);
    let count = 0;
    for (let row = 0; row < rows; row++) {
      if (row % ROWS_BETWEEN_CHECKS === 0) task.checkCancelled();
      if (passes(row)) kept[count++] = row;
    }
    task.rows = rows;
    if (count === rows) return { rows, columns };
    const passing = columns.map((column) => gather(task, column, kept.subarray(0, count)));
    return trimDictionaries(task, { rows: count, columns: passing });
  },
);

/** The filter is given as conditions, or as the text that was typed. */
export const filterTable = defineOperator(
  'table.filter',
  async (job, [input]: [Plan<Table>], { filter, timeZone }: Zoned & { filter: RowFilter | string }): Promise<Table> => {
    const { schema, partitions } = await job.lower(input);
    const shared = { schema, timeZone, filter: typeof filter === 'string' ? parseFilter(filter, schema) : filter };
    const { blocks } = job.dataset({
      name: 'Filter the table',
      task: keepPassing,
      shared,
      partitions,
      retention: 'recent',
    });
    return { schema, partitions: blocks };
  },
);

export const countTable = defineOperator('table.count', async (job, [input]: [Plan<Table>], _options: undefined) => {
  const { partitions } = await job.lower(input);
  return (await job.summarize(partitions)).reduce((total, { rows }) => total + rows, 0);
});

/** The table in the order shown. Rows beyond the first `wanted` may be left out. */
export async function inOrder(job: Job, table: Table, order: SortOrder | undefined, wanted = Infinity): Promise<Table> {
  if (!order) return table;
  const relation = new Analysis(job).scan('table', table);
  const columns = visibleAttributes(relation);
  const expression = columns[order.column];
  if (!isOrderable(expression.type)) {
    throw new KindlingError(`The values in "${expression.name}" have no order. Sort by another column.`);
  }
  const keys = [{ expression, ...sortDirection(order) }];
  const sorted: Logical = { kind: 'sort', child: relation.node, keys };
  const node: Logical = wanted <= TOP_K_ROWS ? { kind: 'limit', child: sorted, count: TOP_K_ROWS, offset: 0 } : sorted;
  return toTable(job, { node, columns, retention: 'recent' });
}

interface Page {
  schema: Schema;
  ranges: (RowRange & { batch: Block<Batch> })[];
}

/** The partitions that hold a page, and its range in each. After the first page it runs no task. */
export const pageOfRows = defineOperator(
  'table.rows',
  async (job, [input]: [Plan<Table>], request: PageRequest): Promise<Page> => {
    const { schema, partitions } = await inOrder(
      job,
      await job.lower(input),
      request.order,
      request.start + request.count,
    );
    const sizes = (await job.summarize(partitions)).map(({ rows }) => rows);
    return {
      schema,
      ranges: pageRanges(sizes, request).map((range) => ({ ...range, batch: partitions[range.partition] })),
    };
  },
);

export function readPage({ schema, ranges }: Resolved<Page>, heap: Heap, timeZone: string): unknown[][] {
  return ranges.flatMap((range) => {
    const readers = schema.map(({ type }, i) => shownReader(heap, range.batch.columns[i], type, timeZone));
    return rowsInRange(readers, range);
  });
}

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
    if (skipsGrouping && isQuantity(type)) {
      return { ...(await summaryOf(job, table, { type, values: column, timeZone })), distinct: undefined, top: [] };
    }
    return summaryOf(job, await countByValue(job, table, column), { type, values: 0, counts: 1, timeZone });
  },
);
