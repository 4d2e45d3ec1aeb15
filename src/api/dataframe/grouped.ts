import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, is } from '../../engine/core/common/options.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import { groupBy, type GroupByOptions } from '../../engine/sql/operators/grouping.ts';
import { call, type Expression } from '../../engine/sql/syntax/ast.ts';
import { aliasOf } from './arguments.ts';
import { callOf, type Column, type ColumnOrName, type Operand } from './column/column.ts';
import { columnReference, expressionOf, here, literalOf } from './column/expressions.ts';
import { type DataFrame, derive } from './dataframe.ts';

/** Columns such as `F.avg('rating').as('mean')`, or an object: `{ rating: 'avg' }` or `{ mean: F.avg('rating') }`. */
export type Aggregates = (Column | readonly Column[] | Record<string, string | Column>)[];

function aggregatesIn(aggregate: unknown): Expression[] {
  if (!isPlainObject(aggregate)) return [expressionOf(aggregate)];
  return Object.entries(aggregate).map(([name, value]) =>
    typeof value === 'string' ? call(value.toLowerCase(), [columnReference(name)], here()) : aliasOf(name, value),
  );
}

/** The groups of a DataFrame, from `groupBy`. Each method gives a row for each group: its keys, then its aggregates. */
export class GroupedData {
  readonly #input: DataFrame;
  readonly #options: Omit<GroupByOptions, 'aggregates'>;

  constructor(input: DataFrame, options: Omit<GroupByOptions, 'aggregates'>) {
    this.#input = input;
    this.#options = options;
  }

  #each(name: string, columns: string[]): DataFrame {
    const aggregates =
      columns.length === 0 ? name : columns.flat().map((column) => call(name, [expressionOf(column)], here()));
    return derive(this.#input, groupBy, { ...this.#options, aggregates });
  }

  /** A row for each group, with its keys and these aggregates. */
  agg(...aggregates: Aggregates): DataFrame {
    if (aggregates.length === 0) throw new KindlingError("agg needs at least one aggregate, such as F.count('*').");
    return derive(this.#input, groupBy, { ...this.#options, aggregates: aggregates.flat().flatMap(aggregatesIn) });
  }

  /** The rows in each group, as the column `count`. */
  count(): DataFrame {
    return this.agg(callOf('count', [columnReference('*')]).as('count'));
  }

  /** The mean of these columns, or of all numeric columns. */
  avg(...columns: string[]): DataFrame {
    return this.#each('avg', columns);
  }

  /** The same as `avg`. */
  mean(...columns: string[]): DataFrame {
    return this.#each('avg', columns);
  }

  /** The sum of these columns, or of all numeric columns. */
  sum(...columns: string[]): DataFrame {
    return this.#each('sum', columns);
  }

  /** The minimum of these columns, or of all numeric columns. */
  min(...columns: string[]): DataFrame {
    return this.#each('min', columns);
  }

  /** The maximum of these columns, or of all numeric columns. */
  max(...columns: string[]): DataFrame {
    return this.#each('max', columns);
  }

  /** Gives each value of a column its own column of aggregates. Without `values`, a job first finds them, up to 1,000. */
  pivot(column: ColumnOrName, values?: readonly Exclude<Operand, Column>[]): GroupedData {
    if (this.#options.pivot)
      throw new KindlingError('pivot can be called only once. Pivot on F.concat_ws of the columns instead.');
    if (this.#options.sets) throw new KindlingError('pivot follows groupBy, and not rollup, cube or groupingSets.');
    if (values !== undefined) checkArgument('The values given to pivot', values, is.instanceOf(Array, 'an array'));
    return new GroupedData(this.#input, {
      ...this.#options,
      pivot: { column: expressionOf(column), values: values?.map(literalOf) },
    });
  }
}
