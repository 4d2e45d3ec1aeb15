import { checkArgument, checkOptions, is, refuseUnused } from '../../engine/core/common/options.ts';
import { isPlainObject } from '../../engine/data/columns/data-types.ts';
import { dropMissing, fillMissing, replaceValues } from '../../engine/sql/operators/missing-values.ts';
import { NAMES } from './arguments.ts';
import { literalOf } from './column/expressions.ts';
import { type DataFrame, derive } from './dataframe.ts';

type Constant = string | number | bigint | boolean | Date;

export interface Subset {
  /** The columns to look at: by default, all. */
  subset?: string | readonly string[];
}

export interface DropOptions extends Subset {
  /** `'any'`, the default, drops a row that lacks any value, and `'all'` one that lacks all. */
  how?: 'any' | 'all';
  /** Keeps the rows that have at least this many values. */
  thresh?: number;
}

const SUBSET = { subset: is.either(is.text, NAMES) };

function namesIn({ subset }: Subset): string[] | undefined {
  return subset === undefined ? undefined : [subset].flat();
}

/** `df.na`: what to do about null, and about NaN in a column of doubles. */
export class MissingValues {
  readonly #input: DataFrame;

  constructor(input: DataFrame) {
    this.#input = input;
  }

  /** Drops the rows that lack values. */
  drop(options: DropOptions | 'any' | 'all' = {}): DataFrame {
    const rules = { ...SUBSET, how: is.oneOf(['any', 'all']), thresh: is.integer(0) };
    const checked = checkOptions<DropOptions>(
      'na.drop',
      typeof options === 'string' ? { how: options } : options,
      rules,
    );
    if (checked.thresh !== undefined) refuseUnused('na.drop', checked, ['how'], 'with thresh');
    return derive(this.#input, dropMissing, {
      subset: namesIn(checked),
      minNonNulls: checked.thresh ?? (checked.how === 'all' ? 1 : undefined),
    });
  }

  /** Fills the columns that an object names, or with one value, all the columns of its kind. */
  fill(value: Constant | Record<string, Constant>, options: Subset = {}): DataFrame {
    const subset = namesIn(checkOptions('na.fill', options, SUBSET));
    if (!isPlainObject(value)) return derive(this.#input, fillMissing, { value: literalOf(value), subset });
    refuseUnused('na.fill', options, ['subset'], 'when an object names the columns');
    return derive(this.#input, fillMissing, {
      byColumn: Object.entries(value).map(([name, filler]) => ({ name, value: literalOf(filler) })),
    });
  }

  /** Replaces whole values, by a Map or, for text, an object: `na.replace({ unknown: null })`. */
  replace(
    replacements: ReadonlyMap<Constant, Constant | null> | Record<string, Constant | null>,
    options: Subset = {},
  ): DataFrame {
    checkArgument('The replacements', replacements, {
      expected: 'a Map or an object',
      accepts: (value) => value instanceof Map || isPlainObject(value),
    });
    const pairs: [unknown, unknown][] = replacements instanceof Map ? [...replacements] : Object.entries(replacements);
    const subset = namesIn(checkOptions('na.replace', options, SUBSET));
    return derive(this.#input, replaceValues, {
      subset,
      pairs: pairs.map(([from, to]) => ({ from: literalOf(from), to: literalOf(to) })),
    });
  }
}
