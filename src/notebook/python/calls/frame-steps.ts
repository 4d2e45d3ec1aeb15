// The steps that PySpark has, and the DataFrames of TypeScript lack or take in another form.
import { Column } from '../../../api/dataframe/column/column.ts';
import { contentsOf, expressionOf, here, sortKeyOf } from '../../../api/dataframe/column/expressions.ts';
import { aliasOf, joinCriteria } from '../../../api/dataframe/arguments.ts';
import { DataFrame, derive } from '../../../api/dataframe/dataframe.ts';
import { queryPlan } from '../../../api/dataframe/build-plan.ts';
import { planOf, sessionOf } from '../../../api/session/plan-handle.ts';
import { KindlingError } from '../../../engine/core/common/errors.ts';
import { checkArgument } from '../../../engine/core/common/options.ts';
import { PARTITION_COUNT } from '../../../engine/data/columns/partitioning.ts';
import type { Schema } from '../../../engine/data/columns/types.ts';
import { drop, nameColumns, rename, withColumns } from '../../../engine/sql/operators/columns.ts';
import { groupBy } from '../../../engine/sql/operators/grouping.ts';
import { fillMissing, replaceValues } from '../../../engine/sql/operators/missing-values.ts';
import * as partitions from '../../../engine/sql/operators/partitions.ts';
import { conform, transpose } from '../../../engine/sql/operators/reshaping.ts';
import { sort } from '../../../engine/sql/operators/rows.ts';
import { ascending, type ExpressionOf, type Query } from '../../../engine/sql/syntax/ast.ts';

interface Groups {
  keys: Column[];
  sets?: 'rollup' | 'cube' | Column[][];
  pivot?: Column;
  pivotValues?: Column[];
}

function literalIn(column: Column): ExpressionOf<'literal'> {
  return expressionOf(column) as ExpressionOf<'literal'>;
}

export function asQuery(frame: DataFrame): Query {
  return { kind: 'view', name: 'subquery', frame, place: here() };
}

export const FRAME_STEPS = {
  aggregate: (frame: DataFrame, { keys, sets, pivot, pivotValues }: Groups, aggregates: Column[] | string): DataFrame =>
    derive(frame, groupBy, {
      keys: keys.map(expressionOf),
      sets: Array.isArray(sets) ? sets.map((set) => set.map(expressionOf)) : sets,
      pivot: pivot && { column: expressionOf(pivot), values: pivotValues?.map(expressionOf) },
      aggregates: typeof aggregates === 'string' ? aggregates : aggregates.map(expressionOf),
    }),

  sort(frame: DataFrame, columns: Column[], withinPartitions: boolean): DataFrame {
    const keys = columns.map(contentsOf).map(({ expression, order }) => {
      if (!order && expression.kind === 'alias' && /^desc$/i.test(expression.names[0]))
        sessionOf(frame).notify(
          'In expr, DESC is only a name for the column, so as on Spark it is sorted upwards. Use .desc().',
        );
      return order ?? ascending(expression);
    });
    return derive(frame, sort, { keys, withinPartitions });
  },

  withColumns: (frame: DataFrame, added: [string, Column][]): DataFrame =>
    derive(frame, withColumns, { columns: added.map(([name, column]) => aliasOf(name, column)) }),

  rename: (frame: DataFrame, names: [string, string][]): DataFrame => derive(frame, rename, { names }),

  nameColumns: (frame: DataFrame, names: string[]): DataFrame => derive(frame, nameColumns, { names }),

  /** An expression that is no column drops nothing. */
  drop(frame: DataFrame, dropped: (string | Column)[]): DataFrame {
    const given = dropped.map((column) => (typeof column === 'string' ? column : expressionOf(column)));
    return derive(frame, drop, {
      columns: given.flatMap((one) => (typeof one === 'string' || one.kind === 'column' ? [one] : [])),
    });
  },

  fill: (frame: DataFrame, value: Column, subset: string[] | null): DataFrame =>
    derive(frame, fillMissing, { value: literalIn(value), subset: subset ?? undefined }),

  fillByColumn: (frame: DataFrame, fills: [string, Column][]): DataFrame =>
    derive(frame, fillMissing, { byColumn: fills.map(([name, value]) => ({ name, value: literalIn(value) })) }),

  replace: (frame: DataFrame, pairs: [Column, Column][], subset: string[] | null): DataFrame =>
    derive(frame, replaceValues, {
      subset: subset ?? undefined,
      pairs: pairs.map(([from, to]) => ({ from: literalIn(from), to: literalIn(to) })),
    }),

  lateralJoin(frame: DataFrame, other: DataFrame, on: Column | null, how: string): DataFrame {
    const criteria = { ...joinCriteria(on ?? undefined, how), isLateral: true };
    if (!['inner', 'cross', 'left'].includes(criteria.type))
      throw new KindlingError(`A lateral join is inner, cross or left, but this one is ${how}.`);
    const session = sessionOf(frame);
    const query: Query = { kind: 'join', left: asQuery(frame), right: asQuery(other), criteria, place: here() };
    return new DataFrame(session, queryPlan(session, query));
  },

  repartitionByRange(frame: DataFrame, count: number | null, keys: Column[]): DataFrame {
    if (count !== null) checkArgument('The number of partitions', count, PARTITION_COUNT);
    return derive(frame, partitions.repartitionByRange, { partitions: count ?? undefined, keys: keys.map(sortKeyOf) });
  },

  repartitionById(frame: DataFrame, count: number, id: Column): DataFrame {
    checkArgument('The number of partitions', count, PARTITION_COUNT);
    return derive(frame, partitions.repartitionById, { partitions: count, id: expressionOf(id) });
  },

  to: (frame: DataFrame, schema: Schema, required: string[]): DataFrame => derive(frame, conform, { schema, required }),

  transpose: (frame: DataFrame, index: Column | null): DataFrame =>
    derive(frame, transpose, { index: index ? expressionOf(index) : undefined }),
};

/** DataFrames that are only collected, and so are not analysed first. */
export const FRAME_PARTS = {
  partition: (frame: DataFrame, index: number): DataFrame =>
    new DataFrame(sessionOf(frame), partitions.onePartition([planOf(frame)], index)),

  tail: (frame: DataFrame, count: number): DataFrame =>
    new DataFrame(sessionOf(frame), partitions.lastRows([planOf(frame)], count)),
};

export const SUBQUERIES = {
  subquery: (frame: DataFrame, form: 'scalar' | 'exists'): Column =>
    new Column({ kind: 'subquery', form, query: asQuery(frame), operands: [], place: here() }),

  /** As in SQL, a struct stands for several values. */
  isIn(column: Column, frame: DataFrame): Column {
    const value = expressionOf(column);
    const operands = value.kind === 'call' && value.name === 'struct' ? value.args : [value];
    return new Column({ kind: 'subquery', form: 'in', query: asQuery(frame), operands, place: here() });
  },

  outer(column: Column): Column {
    const value = expressionOf(column);
    return value.kind === 'column' ? new Column({ ...value, firstOrigin: undefined, isOuter: true }) : column;
  },
};
