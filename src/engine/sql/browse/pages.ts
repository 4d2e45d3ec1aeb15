import { KindlingError } from '../../core/common/errors.ts';
import type { Job } from '../../core/driver/job.ts';
import { defineOperator } from '../../core/driver/operator.ts';
import type { Plan } from '../../core/plan/plan.ts';
import type { Table } from '../../data/columns/types.ts';
import { requestFor, sourcesOf } from '../actions.ts';
import { Analysis } from '../analysis/analysis.ts';
import { visibleAttributes } from '../analysis/relation.ts';
import { toTable } from '../execution.ts';
import { isOrderable } from '../functions/ordering.ts';
import type { Logical } from '../logical.ts';

export interface SortOrder {
  /** A position among the table's columns. */
  column: number;
  descending: boolean;
}

/** The head of an order is found without sorting the rest, and most people look no further. */
const HEAD_ROWS = 1000;

/** A displayed DataFrame, computed once for all the pages that are asked of it. Its functions neither print nor count. */
export const browsed = defineOperator('browse', async (job, [input]: [Plan<Table>], sources: string) => {
  const request = await requestFor(job, input);
  if (sourcesOf(request.node) !== sources) {
    throw new KindlingError('The data behind this table has changed. Run the cell again.');
  }
  return toTable(job, { ...request, isRehearsal: true, retention: 'recent' });
});

/** Nulls come last either way, and equal rows keep their order. Rows beyond `wanted` may be left out. */
export async function inOrder(job: Job, table: Table, order: SortOrder | undefined, wanted = Infinity): Promise<Table> {
  if (!order) return table;
  const relation = new Analysis(job).scan('table', table);
  const columns = visibleAttributes(relation);
  const expression = columns[order.column];
  if (!isOrderable(expression.type)) {
    throw new KindlingError(`The values in "${expression.name}" have no order. Sort by another column.`);
  }
  const keys = [{ expression, descending: order.descending, nullsFirst: false }];
  const sorted: Logical = { kind: 'sort', child: relation.node, keys };
  const node: Logical = wanted <= HEAD_ROWS ? { kind: 'limit', child: sorted, count: HEAD_ROWS, offset: 0 } : sorted;
  return toTable(job, { node, columns, retention: 'recent' });
}

export interface PageRequest {
  start: number;
  count: number;
  order?: SortOrder;
}

/** The partitions that hold a run of rows, and where it lies in each. After the first page it runs no task. */
export const pageOfRows = defineOperator(
  'table.rows',
  async (job, [input]: [Plan<Table>], { start, count, order }: PageRequest) => {
    const { schema, partitions } = await inOrder(job, await job.lower(input), order, start + count);
    let passed = 0;
    const pieces = (await job.summarize(partitions)).flatMap(({ rows }, i) => {
      const [from, to] = [Math.max(0, start - passed), Math.min(rows, start + count - passed)];
      passed += rows;
      return from < to ? [{ batch: partitions[i], from, to }] : [];
    });
    return { schema, pieces };
  },
);
