import { isNumeric, isTemporal, LONG } from '../../columns/data-types.ts';
import { columnReader } from '../../columns/read.ts';
import type { Batch, DataType, Table } from '../../columns/types.ts';
import { defineTask, type TaskContext } from '../../executor/task.ts';
import { defineOperator, type Plan } from '../../plan/plan.ts';
import { Analysis } from '../analysis/analysis.ts';
import { Grouping } from '../analysis/grouping.ts';
import { visibleAttributes } from '../analysis/relation.ts';
import { constant, type Attribute } from '../bound.ts';
import { toTable } from '../execution.ts';
import { valueText } from '../functions/value-text.ts';
import { binsFor, countInBins, mergeTallies, tally, toSummary, type Bins, type Census } from './tally.ts';

function censusOf(task: TaskContext, type: DataType, { rows, columns: [values, counts] }: Batch): Census {
  const nulls = values.nulls && task.heap.view(values.nulls);
  const valueAt = columnReader(task.heap, values, type, task);
  task.rows = rows;
  return {
    length: rows,
    valueAt: type.kind === 'object' ? (row) => valueText(valueAt(row) as never, type) : valueAt,
    countAt: columnReader(task.heap, counts, LONG) as (row: number) => number,
    isNullAt: (row) => nulls?.[row] === 1,
  };
}

const tallyValues = defineTask('sql.tally', (task, type: DataType, batch: Batch) =>
  tally(censusOf(task, type, batch), isNumeric(type) || isTemporal(type)),
);

const binValues = defineTask('sql.bin', (task, { type, bins }: { type: DataType; bins: Bins }, batch: Batch) =>
  countInBins(censusOf(task, type, batch), bins),
);

/** Exact figures for one column, from a count of its rows by value. */
export const summarizeColumn = defineOperator('table.summary', async (job, [input]: [Plan<Table>], column: number) => {
  const analysis = new Analysis(job);
  const relation = analysis.scan('table', await job.lower(input));
  const grouping = new Grouping(analysis);
  const key = grouping.addKey(visibleAttributes(relation)[column]);
  const count = grouping.addCall({ name: 'count', args: [constant(1, LONG)] }) as Attribute;
  const { partitions } = await toTable(job, { node: grouping.over(relation.node), columns: [key, count] });
  const { type } = key;
  const tallies = await job.summarize(job.dataset({ name: 'Tally', task: tallyValues, shared: type, partitions }));
  const total = (tallies as ReturnType<typeof tally>[]).reduce(mergeTallies, { nulls: 0, distinct: 0, top: [] });
  const bins = binsFor(total);
  const binned = bins && job.dataset({ name: 'Histogram', task: binValues, shared: { type, bins }, partitions });
  return toSummary(total, binned ? await job.summarize(binned) : []);
});
