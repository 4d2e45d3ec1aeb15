import { KindlingError } from '../../core/common/errors.ts';
import { formatCount } from '../../core/common/format.ts';
import { findAll, replaceAll } from '../../core/common/nested-values.ts';
import { defineTask } from '../../core/executor/task.ts';
import { isNumeric, STRING } from '../../data/columns/data-types.ts';
import { valueReader } from '../../data/columns/read.ts';
import type { Batch, DataType } from '../../data/columns/types.ts';
import type { Value } from '../../data/columns/values.ts';
import { constant, TRUE, type Attribute, type Bound } from '../bound.ts';
import type { Logical } from '../logical.ts';
import { toTable } from '../physical/query-execution.ts';
import type { Call, Expression, ExpressionOf, QueryOf } from '../syntax/ast.ts';
import { inSessionZone, timeZoneOf } from '../values/session-zone.ts';
import { valueText } from '../values/value-text.ts';
import { rewriteAggregate } from './aggregate-functions.ts';
import type { Environment } from './analysis.ts';
import { Binder } from './binder.ts';
import { distinctRows, Grouping } from './grouping.ts';
import { oneRow } from './query.ts';
import { findColumn, visibleAttributes, type Relation } from './relation.ts';
import { addColumns, aggregateCallsIn, type SelectEntry } from './select-list.ts';
import { select } from './select.ts';
import { itemOf, type SelectItem } from './stars.ts';
import { apply, castTo, checkOrderable } from './typing.ts';

export interface Pivot {
  column: Expression;
  /** Constants, which may have aliases. By default, all the column's values. */
  values?: Expression[];
}

const MAX_PIVOT_VALUES = 1000;

const readValues = defineTask('sql.readValues', (task, type: DataType, { rows, columns }: Batch): unknown[] => {
  const valueAt = valueReader(task.heap, columns[0], type, task);
  return Array.from({ length: rows }, (_, row) => valueAt(row));
});

/** The values of a column of a plan that has one partition. */
async function valuesOf(node: Logical, column: Attribute, { analysis: { job } }: Environment): Promise<Value[]> {
  const { partitions } = await toTable(job, { node, columns: [column] });
  const name = 'Find the pivot values';
  const [values] = await job.summarize(
    job.dataset({ name, task: readValues, shared: column.type, partitions, retention: 'kept' }),
  );
  return values as Value[];
}

function namedValue(value: Value, type: DataType, { analysis }: Environment): SelectItem {
  const name = inSessionZone(timeZoneOf(analysis.job.plan), () => valueText(value, value === null ? STRING : type));
  return { name, value: constant(value, type) };
}

export async function distinctValues(
  child: Logical,
  column: Attribute,
  environment: Environment,
): Promise<SelectItem[]> {
  checkOrderable(column, undefined);
  const keys = [{ expression: column, descending: false, nullsFirst: true }];
  const node: Logical = { kind: 'sort', child: distinctRows(child, [column]), keys, top: MAX_PIVOT_VALUES + 1 };
  const values = await valuesOf(node, column, environment);
  if (values.length <= MAX_PIVOT_VALUES) return values.map((value) => namedValue(value, column.type, environment));
  throw new KindlingError(
    `The pivot column "${column.name}" has over ${formatCount(MAX_PIVOT_VALUES)} values, and each would be a column. List those you want, as in pivot(column, [...]).`,
  );
}

/** A column is named after its value, so those that are expressions are computed first, all in one row. */
async function listedValues(listed: Expression[], environment: Environment): Promise<SelectItem[]> {
  const binder = new Binder(environment, oneRow(environment), { clause: 'the values of a pivot' });
  const bound: Bound[] = [];
  for (const value of listed) bound.push(await binder.bind(value));
  const computed = bound.filter(({ kind }) => kind !== 'constant');
  const fields = computed.flatMap((value, i) => [constant(String(i), STRING), value]);
  const row = computed.length > 0 && binder.materialise(apply('named_struct', fields));
  const [results] = row ? ((await valuesOf(binder.node, row, environment)) as Value[][]) : [[]];
  return bound.map((value, i) => {
    const item = namedValue(
      value.kind === 'constant' ? value.value : results[computed.indexOf(value)],
      value.type,
      environment,
    );
    const written = listed[i];
    return written.kind === 'alias' ? { ...item, name: written.names[0] } : item;
  });
}

/** What each aggregate is for a group with no rows. */
async function resultsOfNoRows(input: Relation, aggregates: Expression[], environment: Environment): Promise<Bound[]> {
  const aggregated = new Map<Expression, Bound>();
  const binder = new Binder(environment, input, { aggregated });
  for (const call of aggregates.flatMap(aggregateCallsIn)) {
    const use = await binder.bindAggregateUse(call);
    aggregated.set(
      call,
      rewriteAggregate(use, ({ type }) => constant(null, type), true),
    );
  }
  return binder.bindAll(aggregates);
}

function isFirstOrLast(part: object): part is Call {
  const expression = part as Expression;
  return expression.kind === 'call' && /^(first|last)(_value)?$/.test(expression.name);
}

/** Aggregates by the keys and the pivot column, and then spreads the rows of each key over columns. */
export async function pivoted(
  input: Relation,
  keys: SelectEntry[],
  aggregates: Expression[],
  pivot: Pivot,
  environment: Environment,
): Promise<Relation> {
  const groupBy = [...keys, pivot.column];
  const aggregate = (calls: Expression[]): Promise<Relation> =>
    select(input, { items: [...groupBy, ...calls], groupBy }, environment);
  const asWritten = await aggregate(aggregates);
  // Unless all results are numbers or booleans, Spark aggregates each cell over all the rows, with the others' values set
  // to null. A cell with no rows then has a count of 0 and not null, and `first` and `last` skip nulls.
  const masksRows = visibleAttributes(asWritten)
    .slice(groupBy.length)
    .some(({ type }) => !isNumeric(type) && type.kind !== 'boolean');
  const skippingNulls = replaceAll(aggregates, isFirstOrLast, (call) => ({ ...call, ignoreNulls: true }));
  const long = masksRows ? await aggregate(skippingNulls as Expression[]) : asWritten;
  const ofNoRows = masksRows ? await resultsOfNoRows(input, aggregates, environment) : undefined;

  const [column, ...results] = visibleAttributes(long).slice(keys.length);
  const values = await (pivot.values
    ? listedValues(pivot.values, environment)
    : distinctValues(long.node, column, environment));
  const grouping = new Grouping(environment.analysis);
  const keyColumns = long.columns.slice(0, keys.length);
  for (const { attribute } of keyColumns) grouping.addKey(attribute);
  const items = values.flatMap(({ name, value }) => {
    const filter = apply('<=>', [column, castTo(value, column.type, pivot.column.place)]);
    const cellOf = (result: Bound): Bound => grouping.addCall({ name: 'first', args: [result], filter });
    return results.map((result, i) => ({
      name: results.length > 1 ? `${name}_${result.name}` : name,
      value: ofNoRows ? apply('case', [cellOf(TRUE), cellOf(result), ofNoRows[i]]) : cellOf(result),
    }));
  });
  const binder = new Binder(environment, { ...long, node: grouping.over(long.node) });
  const columns = addColumns(binder, [...keyColumns.map(itemOf), ...items]);
  return { node: binder.node, columns, hidden: [] };
}

/** SQL's PIVOT groups by the columns that it does not use. */
export function analysePivot(input: Relation, query: QueryOf<'pivot'>, environment: Environment): Promise<Relation> {
  const isColumn = (part: object): part is ExpressionOf<'column'> => (part as Expression).kind === 'column';
  const references = findAll([query.aggregates, query.column], isColumn);
  const used = new Set(references.map((reference) => findColumn(input, reference, false)?.column));
  const keys = input.columns.filter((column) => !used.has(column)).map(itemOf);
  return pivoted(input, keys, query.aggregates, query, environment);
}
