import { KindlingError } from '../../core/common/errors.ts';
import { formatCount } from '../../core/common/format.ts';
import { defineTask } from '../../core/executor/task.ts';
import { isNumeric, STRING } from '../../data/columns/data-types.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { defineRelational, type Environment } from '../analysis/analysis.ts';
import { Binder } from '../analysis/binder.ts';
import { distinctRows, Grouping } from '../analysis/grouping.ts';
import { visibleAttributes, type Relation } from '../analysis/relation.ts';
import { addColumns } from '../analysis/select-list.ts';
import { select } from '../analysis/select.ts';
import { itemOf } from '../analysis/stars.ts';
import { apply, checkOrderable } from '../analysis/typing.ts';
import { constant, type Attribute } from '../bound.ts';
import type { Logical } from '../logical.ts';
import { toTable } from '../physical/query-execution.ts';
import { call, type Expression, type ExpressionOf } from '../syntax/ast.ts';
import { inSessionZone, timeZoneOf } from '../values/session-zone.ts';
import { valueText } from '../values/value-text.ts';

export interface GroupByOptions {
  keys: Expression[];
  /** The aggregates, or the name of one function to apply to every numeric column. */
  aggregates: Expression[] | string;
  pivot?: { column: Expression; values?: ExpressionOf<'literal'>[] };
}

const MAX_PIVOT_VALUES = 1000;

const readValues = defineTask('sql.readValues', (task, type: DataType, { rows, columns }: Batch): unknown[] => {
  const valueAt = valueReader(task.heap, columns[0], type, task);
  return Array.from({ length: rows }, (_, row) => valueAt(row));
});

async function distinctValues(child: Logical, column: Attribute, { analysis: { job } }: Environment): Promise<Value[]> {
  checkOrderable(column, undefined);
  const keys = [{ expression: column, descending: false, nullsFirst: true }];
  const node: Logical = { kind: 'sort', child: distinctRows(child, [column]), keys, top: MAX_PIVOT_VALUES + 1 };
  const { partitions } = await toTable(job, { node, columns: [column] });
  const [values] = await job.summarize(
    job.dataset({
      name: 'Find the pivot values',
      task: readValues,
      shared: column.type,
      partitions,
      retention: 'kept',
    }),
  );
  if (values.length <= MAX_PIVOT_VALUES) return values as Value[];
  throw new KindlingError(
    `The pivot column "${column.name}" has over ${formatCount(MAX_PIVOT_VALUES)} values, and each would be a column. List those you want, as in pivot(column, [...]).`,
  );
}

/** Aggregates by the keys and the pivot column, and then spreads the rows of each key over columns. */
async function pivoted(
  input: Relation,
  keys: Expression[],
  aggregates: Expression[],
  pivot: NonNullable<GroupByOptions['pivot']>,
  environment: Environment,
): Promise<Relation> {
  const groupBy = [...keys, pivot.column];
  const long = await select(input, { items: [...groupBy, ...aggregates], groupBy }, environment);
  const [column, ...results] = visibleAttributes(long).slice(keys.length);
  const values =
    pivot.values?.map(({ value, type }) => ({ value, type })) ??
    (await distinctValues(long.node, column, environment)).map((value) => ({ value, type: column.type }));
  const grouping = new Grouping(environment.analysis);
  const keyColumns = long.columns.slice(0, keys.length);
  for (const { attribute } of keyColumns) grouping.addKey(attribute);
  const items = values.flatMap(({ value, type }) => {
    const filter = apply('<=>', [column, constant(value, type)]);
    const name = inSessionZone(timeZoneOf(environment.analysis.job.plan), () =>
      valueText(value, value === null ? STRING : type),
    );
    return results.map((result) => ({
      name: results.length > 1 ? `${name}_${result.name}` : name,
      value: grouping.addCall({ name: 'first', args: [result], filter }),
    }));
  });
  const binder = new Binder(environment, { ...long, node: grouping.over(long.node) });
  const columns = addColumns(binder, [...keyColumns.map(itemOf), ...items]);
  return { node: binder.node, columns, hidden: [] };
}

export const groupBy = defineRelational(
  'groupBy',
  1,
  ([input], { keys, aggregates, pivot }: GroupByOptions, environment) => {
    const numbers = input.columns.filter(({ attribute }) => isNumeric(attribute.type));
    const calls =
      typeof aggregates === 'string'
        ? numbers.map(({ name }) => call(aggregates, [{ kind: 'column', path: [name] }]))
        : aggregates;
    return pivot
      ? pivoted(input, keys, calls, pivot, environment)
      : select(input, { items: [...keys, ...calls], groupBy: keys }, environment);
  },
);
