// `sum` and `avg`, in terms of the primitive aggregates.
import { decimalOf, DOUBLE, isIntegral, isNumeric, LONG, MAX_PRECISION } from '../../data/columns/data-types.ts';
import type { DataType, DecimalType } from '../../data/columns/types.ts';
import { constant, type Bound } from '../bound.ts';
import { boundedDecimal } from '../values/decimal-arithmetic.ts';
import type { Builder } from './aggregate-builder.ts';
import { apply, cast, castTo } from './typing.ts';

type Rewrite = (value: Bound, builder: Builder) => Bound | false;

const EXACT_TOTAL = decimalOf(MAX_PRECISION, 0);

function sumType(type: DataType): DataType | undefined {
  if (type.kind === 'decimal') return boundedDecimal(type.precision + 10, type.scale);
  if (isIntegral(type)) return LONG;
  return isNumeric(type) || type.kind === 'string' || type.kind === 'null' ? DOUBLE : undefined;
}

/** The sum of decimals, or null if it overflows. Their upper and lower digits are added up apart, which cannot. */
function decimalSumOrNull(value: Bound, type: DataType, { reduce, distinct }: Builder): Bound {
  // A sum has ten more digits than its values, and then no number of rows that fits in memory overflows it.
  if ((value.type as DecimalType).precision + 10 <= MAX_PRECISION) return reduce('sum', [value], type);
  // DISTINCT compares all the arguments, and the sum reads only the first.
  const totals = ['$upper_digits', '$lower_digits'].map((part) =>
    reduce('sum', [apply(part, [value]), ...(distinct ? [value] : [])], EXACT_TOTAL),
  );
  return apply('$try_join_digits', [...totals, constant(0, type)]);
}

/** With `orNull`, integers are added up as a wide decimal, so that only the total can overflow. */
export function sumOf(orNull: boolean): Rewrite {
  return (value, builder) => {
    const { reduce, place } = builder;
    const type = sumType(value.type);
    if (!type) return false;
    if (type.kind === 'double') return reduce('sum', [castTo(value, DOUBLE, place)], type);
    if (!orNull) return reduce('sum', [value], type);
    if (type.kind === 'decimal') return decimalSumOrNull(value, type, builder);
    return cast(reduce('sum', [value], EXACT_TOTAL), type, true);
  };
}

export function meanOf(orNull: boolean): Rewrite {
  return (value, builder) => {
    const { reduce, place } = builder;
    const type = sumType(value.type);
    if (!type) return false;
    const operand = type.kind === 'decimal' ? value : castTo(value, DOUBLE, place);
    const parts = [sumOf(orNull)(operand, builder) as Bound, reduce('count', [operand], LONG)];
    if (value.type.kind !== 'decimal') return apply('try_divide', parts);
    const returns = boundedDecimal(value.type.precision + 4, value.type.scale + 4);
    return apply(orNull ? '$try_mean' : '$mean', [...parts, constant(0, returns)], place);
  };
}
