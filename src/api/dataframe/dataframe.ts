import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, checkOptions, is, type Rule } from '../../engine/core/common/options.ts';
import { PARTITION_COUNT } from '../../engine/data/columns/partitioning.ts';
import type { Table } from '../../engine/data/columns/types.ts';
import { rowsOfTable } from '../../engine/rdd/sources.ts';
import type { RelationalOperator } from '../../engine/sql/analysis/analysis.ts';
import * as columns from '../../engine/sql/operators/columns.ts';
import { join, setOperation, unionByName } from '../../engine/sql/operators/combining.ts';
import * as rows from '../../engine/sql/operators/rows.ts';
import { describe, unpivot } from '../../engine/sql/operators/summaries.ts';
import { parseExpressionText } from '../../engine/sql/syntax/parse.ts';
import { RDD } from '../rdd/rdd.ts';
import { planOf, sessionOf, type PlanHandle } from '../session/plan-handle.ts';
import { DataFrameWriter } from '../write/writer.ts';
import { type Row, DataFrameActions } from './actions.ts';
import { conditionOf, entriesOf, aliasOf, NAMES, sampleDraw, splitDraws, joinCriteria } from './arguments.ts';
import type { SampleOptions, SplitOptions, JoinTypeName } from './arguments.ts';
import { buildPlan } from './build-plan.ts';
import { defineView } from './catalog.ts';
import { Column, type ColumnOrName, type Columns } from './column/column.ts';
import { columnReference, expressionOf, sortKeyOf } from './column/expressions.ts';
import { GroupedData, type Aggregates } from './grouped.ts';
import { MissingValues } from './missing-values.ts';
import { DataFrameStatFunctions } from './statistics.ts';
import { sampleByFractions, sampleEachStratum, type StratumFractions } from './stratified.ts';

/** Names given one by one, or in arrays. */
type Names = (string | readonly string[])[];

const BASIC_STATISTICS = ['count', 'mean', 'stddev', 'min', 'max'];

function checkedNames(method: string, names: Names): string[] {
  checkArgument(`The names given to ${method}`, names.flat(), NAMES);
  return names.flat();
}

/** A table with named, typed columns, spread over the executors. It is lazy: nothing runs before an action. */
export class DataFrame extends DataFrameActions {
  /** A column of this DataFrame. In a join, it is distinct from the other side's column of the same name. */
  col(name: string): Column {
    checkArgument('The name of a column', name, is.text);
    return new Column(columnReference(name, planOf(this).id));
  }

  /** These columns, given by name or as expressions. */
  select(...selected: Columns): DataFrame {
    return derive(this, columns.select, { items: selected.flat().map(expressionOf) });
  }

  /** Like `select`, in SQL's syntax: `selectExpr('title', 'rating * 2 AS stars')`. */
  selectExpr(...expressions: Names): DataFrame {
    return derive(this, columns.select, { items: checkedNames('selectExpr', expressions).map(parseExpressionText) });
  }

  /** Adds a column, or replaces the one of that name. */
  withColumn(name: string, column: ColumnOrName): DataFrame {
    return derive(this, columns.withColumns, { columns: [aliasOf(name, column)] });
  }

  /** Adds or replaces several columns. */
  withColumns(added: Record<string, ColumnOrName>): DataFrame {
    return derive(this, columns.withColumns, {
      columns: entriesOf('The argument of withColumns', added).map(([name, column]) => aliasOf(name, column)),
    });
  }

  /** Gives one column another name. An unknown column is an error. */
  withColumnRenamed(name: string, newName: string): DataFrame {
    checkedNames('withColumnRenamed', [name, newName]);
    return derive(this, columns.rename, { names: [[name, newName]] });
  }

  /** Renames several columns, given the new name for each old one. */
  withColumnsRenamed(newNames: Record<string, string>): DataFrame {
    const names = entriesOf('The argument of withColumnsRenamed', newNames);
    checkedNames('withColumnsRenamed', names);
    return derive(this, columns.rename, { names });
  }

  /** Renames all the columns, in order. */
  toDF(...names: Names): DataFrame {
    return names.length === 0 ? this : derive(this, columns.nameColumns, { names: checkedNames('toDF', names) });
  }

  /** Removes these columns. */
  drop(...dropped: Columns): DataFrame {
    const references = dropped.flat().map((column) => {
      const expression = expressionOf(column);
      if (expression.kind !== 'column') throw new KindlingError('drop takes columns or their names, not expressions.');
      return typeof column === 'string' ? column : expression;
    });
    return derive(this, columns.drop, { columns: references });
  }

  /** Names the DataFrame, so that its columns can be written `name.column`, as a self-join needs. */
  alias(name: string): DataFrame {
    checkArgument('An alias', name, is.text);
    return derive(this, columns.alias, { name });
  }

  /** The same as `alias`. */
  as(name: string): DataFrame {
    return this.alias(name);
  }

  /** The rows for which a condition holds: `'rating >= 4'`, `F.col('rating').geq(4)` or, more slowly, `row => row.rating >= 4`. */
  filter(condition: string | Column | ((row: Row) => unknown)): DataFrame {
    return derive(this, rows.filter, { condition: conditionOf(condition) });
  }

  /** The same as `filter`. */
  where(condition: string | Column | ((row: Row) => unknown)): DataFrame {
    return this.filter(condition);
  }

  /** Sorts by these columns: ascending with nulls first, unless marked with `desc`. Rows that tie keep their order. */
  orderBy(...keys: Columns): DataFrame {
    return derive(this, rows.sort, { keys: keys.flat().map(sortKeyOf), withinPartitions: false });
  }

  /** The same as `orderBy`. */
  sort(...keys: Columns): DataFrame {
    return this.orderBy(...keys);
  }

  /** Sorts each partition by itself, with no shuffle. */
  sortWithinPartitions(...keys: Columns): DataFrame {
    return derive(this, rows.sort, { keys: keys.flat().map(sortKeyOf), withinPartitions: true });
  }

  /** The first rows. After `orderBy` it finds them without sorting the rest. */
  limit(count: number): DataFrame {
    checkArgument('The count given to limit', count, is.integer(0));
    return derive(this, rows.limit, { count, offset: 0 });
  }

  /** Skips the first rows. */
  offset(count: number): DataFrame {
    checkArgument('The count given to offset', count, is.integer(0));
    return derive(this, rows.limit, { count: Infinity, offset: count });
  }

  /** Removes duplicate rows. */
  distinct(): DataFrame {
    return derive(this, rows.dropDuplicates, {});
  }

  /** Keeps the first of the rows that agree in these columns: by default, in all. */
  dropDuplicates(...subset: Names): DataFrame {
    const names = checkedNames('dropDuplicates', subset);
    return derive(this, rows.dropDuplicates, { subset: names.length > 0 ? names : undefined });
  }

  /**
   * Joins on columns that both sides name alike, which then appear once, or on a condition. Null matches nothing. A whole
   * number matches text by its digits: 10 matches `'10'`, and not `'010'`.
   */
  join(other: DataFrame, on?: string | readonly string[] | Column, how: JoinTypeName = 'inner'): DataFrame {
    return derive(this, join, joinCriteria(on, how), other);
  }

  /** Every row with every row of the other. */
  crossJoin(other: DataFrame): DataFrame {
    return derive(this, join, { type: 'cross' }, other);
  }

  /** These rows and then the other's, with columns matched by position. Duplicates stay. */
  union(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'union', all: true }, other);
  }

  /** The same as `union`. */
  unionAll(other: DataFrame): DataFrame {
    return this.union(other);
  }

  /** Like `union`, with columns matched by name. */
  unionByName(other: DataFrame, options: { allowMissingColumns?: boolean } = {}): DataFrame {
    const { allowMissingColumns = false } = checkOptions('unionByName', options, { allowMissingColumns: is.boolean });
    return derive(this, unionByName, { allowMissingColumns }, other);
  }

  /** The distinct rows that the other has too. */
  intersect(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'intersect', all: false }, other);
  }

  /** Like `intersect`, but keeps duplicates: each row occurs as often as on the side that has fewer of it. */
  intersectAll(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'intersect', all: true }, other);
  }

  /** The distinct rows that the other lacks. */
  except(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'except', all: false }, other);
  }

  /** The same as `except`. */
  subtract(other: DataFrame): DataFrame {
    return this.except(other);
  }

  /** Like `except`, but each row of the other removes only one copy. */
  exceptAll(other: DataFrame): DataFrame {
    return derive(this, setOperation, { operator: 'except', all: true }, other);
  }

  /** Groups the rows that agree in these columns. Go on with `agg`, `count` or `pivot`. */
  groupBy(...keys: Columns): GroupedData {
    return new GroupedData(this, { keys: keys.flat().map(expressionOf) });
  }

  /** Like `groupBy`, with subtotals: it groups by all these columns, then without the last, and so on down to none. */
  rollup(...keys: Columns): GroupedData {
    return new GroupedData(this, { keys: keys.flat().map(expressionOf), sets: 'rollup' });
  }

  /** Like `groupBy`, with subtotals for every subset of these columns. */
  cube(...keys: Columns): GroupedData {
    return new GroupedData(this, { keys: keys.flat().map(expressionOf), sets: 'cube' });
  }

  /** Groups by each of these sets of the `keys`, as in `groupingSets([['a', 'b'], ['b'], []], 'a', 'b')`. */
  groupingSets(sets: readonly (readonly ColumnOrName[])[], ...keys: Columns): GroupedData {
    checkArgument('The sets given to groupingSets', sets, {
      expected: 'an array of one or more arrays of columns',
      accepts: (value) => Array.isArray(value) && value.length > 0 && value.every(Array.isArray),
    });
    return new GroupedData(this, {
      keys: keys.flat().map(expressionOf),
      sets: sets.map((set) => set.map(expressionOf)),
    });
  }

  /** Aggregates all the rows into one. */
  agg(...aggregates: Aggregates): DataFrame {
    return this.groupBy().agg(...aggregates);
  }

  /** Turns columns into rows: each of `values`, by default all but the `ids`, gives a row with its name and its value. */
  unpivot(
    ids: string | readonly string[],
    values?: readonly string[],
    nameColumn = 'variable',
    valueColumn = 'value',
  ): DataFrame {
    checkedNames('unpivot', [ids, values ?? [], nameColumn, valueColumn]);
    return derive(this, unpivot, {
      ids: [ids].flat(),
      values: values && [...values],
      names: [nameColumn, valueColumn],
    });
  }

  /** The count, mean, standard deviation, least and greatest of these columns: by default, all with numbers or text. */
  describe(...names: Names): DataFrame {
    return derive(this, describe, { names: checkedNames('describe', names), statistics: BASIC_STATISTICS });
  }

  /** Like `describe`, with quartiles, or with the statistics that you name, such as `'mean'` and `'90%'`. */
  summary(...statistics: Names): DataFrame {
    const chosen = checkedNames('summary', statistics);
    const rule = is.either(is.oneOf([...BASIC_STATISTICS, 'count_distinct', 'approx_count_distinct']), {
      expected: 'a percentage such as "90%"',
      accepts: (text) => /^\d+(\.\d+)?%$/.test(text as string),
    });
    for (const statistic of chosen) checkArgument('A statistic', statistic, rule);
    return derive(this, describe, {
      names: [],
      statistics: chosen.length > 0 ? chosen : BASIC_STATISTICS.toSpliced(4, 0, '25%', '50%', '75%'),
    });
  }

  /** Drops, fills or replaces missing values. */
  get na(): MissingValues {
    return new MissingValues(this);
  }

  /** Correlations, quantiles, cross tables and frequent values. */
  get stat(): DataFrameStatFunctions {
    return new DataFrameStatFunctions(this);
  }

  /** About this fraction of the rows. With one seed, a smaller sample lies within a larger one. */
  sample(fraction: number, options: SampleOptions | number = {}): DataFrame {
    const draw = sampleDraw(sessionOf(this), fraction, options);
    const { stratify } = options as SampleOptions;
    if (stratify) return sampleEachStratum(this, [stratify].flat(), fraction, draw.sampling.seed);
    return derive(this, rows.sample, draw);
  }

  /** About the given fraction of each stratum, as in `sampleBy('label', { spam: 1, ham: 0.1 })`, and none of the others. */
  sampleBy(column: ColumnOrName, fractions: StratumFractions, options: { seed?: number } | number = {}): DataFrame {
    const given = typeof options === 'number' ? { seed: options } : options;
    const { seed = sessionOf(this).nextSeed() } = checkOptions('sampleBy', given, { seed: is.integer() });
    return sampleByFractions(this, column, fractions, seed);
  }

  /** Parts whose sizes are about in proportion to the weights. Every row is in exactly one. */
  randomSplit(weights: readonly number[], options: SplitOptions | number = {}): DataFrame[] {
    return splitDraws(sessionOf(this), weights, options).map((draw) => derive(this, rows.sample, draw));
  }

  /** Shuffles into this many partitions: evenly, or so that rows that agree in the columns are together. */
  repartition(first: number | ColumnOrName, ...keys: Columns): DataFrame {
    if (typeof first !== 'number')
      return derive(this, rows.repartition, {
        partitions: undefined,
        keys: [first, ...keys].flat().map(expressionOf),
        shuffle: true,
      });
    checkArgument('The number of partitions', first, PARTITION_COUNT);
    return derive(this, rows.repartition, { partitions: first, keys: keys.flat().map(expressionOf), shuffle: true });
  }

  /** Merges neighbouring partitions down to this many. Rows keep their order. */
  coalesce(partitions: number): DataFrame {
    checkArgument('The number of partitions', partitions, PARTITION_COUNT);
    return derive(this, rows.repartition, { partitions, keys: [], shuffle: false });
  }

  /** Gives `change(this)`, so that your own steps fit in a chain. */
  transform<T>(change: (dataFrame: DataFrame) => T): T {
    return change(this);
  }

  /** Lets SQL read this DataFrame by a name, in this cell and those below. */
  createOrReplaceTempView(name: string): void {
    defineView(sessionOf(this), name, planOf(this), true);
  }

  /** Like `createOrReplaceTempView`, but a name that is taken is an error. */
  createTempView(name: string): void {
    defineView(sessionOf(this), name, planOf(this), false);
  }

  /** The rows as an RDD of plain objects, in the same partitions. */
  get rdd(): RDD<Row> {
    return new RDD(sessionOf(this), rowsOfTable([planOf(this)], { method: 'rdd' }));
  }

  /** Writes the rows as a file. */
  get write(): DataFrameWriter {
    return new DataFrameWriter(sessionOf(this), planOf(this));
  }
}

/** The DataFrame that an operator makes of `input`, and of `other` if it takes two. */
export function derive<Options extends object>(
  input: PlanHandle<Table>,
  operator: RelationalOperator<Options>,
  options: NoInfer<Options>,
  ...other: [DataFrame] | []
): DataFrame {
  if (other.length > 0) checkArgument('The other side', other[0], is.instanceOf(DataFrame, 'a DataFrame'));
  const session = sessionOf(input);
  return new DataFrame(session, buildPlan(session, operator, [input, ...other].map(planOf), options));
}

export const isDataFrame: Rule = { expected: 'a DataFrame', accepts: (value) => value instanceof DataFrame };

export function checkData(call: string, data: DataFrame): void {
  checkArgument(`The data given to ${call}`, data, isDataFrame);
}
