import { checkArgument, is } from '../../engine/core/common/options.ts';
import { type Column, type ColumnOrName, WindowSpec } from './column/column.ts';
import type { DataFrame } from './dataframe.ts';
import { F } from './functions/index.ts';

export type StratumFractions = Record<string, number> | Map<string | number | bigint | boolean | null, number>;

const [DRAW, PLACE, SIZE] = ['__draw', '__place', '__size'];

/** Takes the fraction of each stratum, rounded up. The draws are the same for every fraction, so samples nest. */
export function sampleEachStratum(data: DataFrame, strata: ColumnOrName[], fraction: number, seed: number): DataFrame {
  const stratum = new WindowSpec().partitionBy(...strata);
  // Dividing keeps a product such as 0.07 * 100 = 7.000000000000001 from rounding up to 8.
  const shareBefore = F.col(PLACE).minus(1).divide(F.col(SIZE));
  return data
    .withColumn(DRAW, F.rand(seed))
    .withColumn(PLACE, F.row_number().over(stratum.orderBy(DRAW)))
    .withColumn(SIZE, F.count('*').over(stratum))
    .filter(shareBefore.lt(fraction))
    .drop(DRAW, PLACE, SIZE);
}

/** Spark's `sampleBy`. An object's keys are text, so strata are matched by their text, in which a double 5 is "5.0". */
export function sampleByFractions(
  data: DataFrame,
  column: ColumnOrName,
  fractions: StratumFractions,
  seed: number,
): DataFrame {
  const entries = fractions instanceof Map ? [...fractions] : Object.entries(Object(fractions) as object);
  checkArgument('The fractions given to sampleBy', fractions, {
    expected: 'an object or a Map from each stratum to a number from 0 to 1',
    accepts: () => entries.length > 0 && entries.every(([, fraction]) => is.number(0, 1).accepts(fraction)),
  });
  const text = (typeof column === 'string' ? F.col(column) : column).cast('string');
  const isStratum = (key: string | number | bigint | boolean | null): Column =>
    key === null ? text.isNull() : text.isin(String(key), ...(/^-?\d+$/.test(String(key)) ? [`${key}.0`] : []));
  const cases = entries.map(([key, fraction]) => [isStratum(key), fraction] as const);
  const chance = cases.slice(1).reduce((earlier, next) => earlier.when(...next), F.when(...cases[0]));
  return data
    .withColumn(DRAW, F.rand(seed))
    .filter(F.col(DRAW).lt(chance.otherwise(0)))
    .drop(DRAW);
}
