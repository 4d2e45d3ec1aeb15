import { KindlingError } from '../../engine/core/common/errors.ts';
import { checkArgument, is } from '../../engine/core/common/options.ts';
import { isNumeric, typeName } from '../../engine/data/columns/data-types.ts';
import { schemaOf } from '../../engine/sql/operators/actions.ts';
import { planOf, sessionOf } from '../session/plan-handle.ts';
import { NAMES } from './arguments.ts';
import type { Column, ColumnOrName } from './column/column.ts';
import type { DataFrame } from './dataframe.ts';
import { F } from './functions/index.ts';
import type { StratumFractions } from './stratified.ts';

const MIN_SUPPORT = 1e-4;

function checkedNames(method: string, names: string | readonly string[]): string[] {
  checkArgument(`The columns given to stat.${method}`, [names].flat(), NAMES);
  if (names.length === 0) throw new KindlingError(`stat.${method} needs at least one column.`);
  return [names].flat();
}

/** `df.stat`: statistics of one or two columns. */
export class DataFrameStatFunctions {
  readonly #input: DataFrame;

  constructor(input: DataFrame) {
    this.#input = input;
  }

  /** The value of each aggregate, once the columns are known to hold numbers. */
  async #aggregate(method: string, names: string[], aggregates: Column[]): Promise<unknown[]> {
    const result = this.#input.agg(aggregates.map((aggregate, i) => aggregate.as(`value ${i}`)));
    const schema = await sessionOf(result).run(schemaOf([planOf(this.#input.select(names))], null));
    const other = schema.find(({ type }) => !isNumeric(type));
    if (other)
      throw new KindlingError(
        `stat.${method} takes numbers, but "${other.name}" is of type ${typeName(other.type)}. Cast it.`,
        { category: 'argument' },
      );
    return Object.values((await result.first())!);
  }

  async #ofPair(method: string, names: string[], aggregate: (a: Column, b: Column) => Column): Promise<number | null> {
    checkArgument(`The columns given to stat.${method}`, names, NAMES);
    const [a, b] = names.map((name) => F.coalesce(F.col(name).cast('double'), F.lit(0)));
    const [value] = await this.#aggregate(method, names, [aggregate(a, b)]);
    return value as number | null;
  }

  /** Pearson's correlation of two columns. As in Spark, and unlike in `F.corr`, null counts as 0. */
  async corr(a: string, b: string, method: 'pearson' = 'pearson'): Promise<number> {
    checkArgument('The method of stat.corr', method, is.oneOf(['pearson']));
    return (await this.#ofPair('corr', [a, b], F.corr)) ?? NaN;
  }

  /** The sample covariance of two columns. As in Spark, and unlike in `F.covar_samp`, null counts as 0. */
  async cov(a: string, b: string): Promise<number> {
    return (await this.#ofPair('cov', [a, b], F.covar_samp)) ?? 0;
  }

  /** The values at these probabilities, without null and NaN. They are exact, whatever the `relativeError`. */
  approxQuantile(column: string, probabilities: readonly number[], relativeError?: number): Promise<number[]>;
  approxQuantile(
    columns: readonly string[],
    probabilities: readonly number[],
    relativeError?: number,
  ): Promise<number[][]>;
  async approxQuantile(
    columns: string | readonly string[],
    probabilities: readonly number[],
    relativeError = 0,
  ): Promise<number[] | number[][]> {
    const names = checkedNames('approxQuantile', columns);
    checkArgument('The probabilities given to stat.approxQuantile', probabilities, is.arrayOf(is.number(0, 1)));
    checkArgument('The relative error given to stat.approxQuantile', relativeError, is.number(0));
    const aggregates = names.map((name) =>
      F.percentile_approx(F.nanvl(F.col(name).cast('double'), F.lit(null)), probabilities),
    );
    const found = (await this.#aggregate('approxQuantile', names, aggregates)).map((list) => (list ?? []) as number[]);
    return typeof columns === 'string' ? found[0] : found;
  }

  /** How often each pair of values occurs: a row for each value of `a`, and a column for each value of `b`. */
  crosstab(a: string, b: string): DataFrame {
    checkArgument('The columns given to stat.crosstab', [a, b], NAMES);
    const [rows, columns] = [a, b].map((name) => F.coalesce(F.col(name).cast('string'), F.lit('null')));
    return this.#input
      .groupBy(rows.as(`${a}_${b}`))
      .pivot(F.regexp_replace(columns, '`', ''))
      .count()
      .na.fill(0);
  }

  /**
   * One row, with an array of each column's `1 / support` most frequent values. So it has every value that makes up more
   * than that share of the rows and, as in Spark, may have others.
   */
  freqItems(columns: string | readonly string[], support = 0.01): DataFrame {
    checkArgument('The support given to stat.freqItems', support, is.number(MIN_SUPPORT, 1));
    const lists = checkedNames('freqItems', columns).map((name) =>
      this.#input
        .groupBy(F.col(name).as('item'))
        .count()
        .orderBy(F.desc('count'), 'item')
        .limit(Math.floor(1 / support))
        // An array around each value keeps a null from being skipped.
        .agg(F.flatten(F.collect_list(F.array('item'))).as(`${name}_freqItems`)),
    );
    return lists.reduce((all, list) => all.crossJoin(list));
  }

  /** The same as the DataFrame's `sampleBy`. */
  sampleBy(column: ColumnOrName, fractions: StratumFractions, options: { seed?: number } | number = {}): DataFrame {
    return this.#input.sampleBy(column, fractions, options);
  }
}
