// `sum` and `avg`, in terms of the primitive aggregates.
import { decimalOf, DOUBLE, isIntegral, isNumeric, LONG, MAX_PRECISION } from '../../data/columns/data-types.ts';
import type { DataType } from '../../data/columns/types.ts';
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

/** With `orNull`, integers are added up as a wide decimal, so that only the total can overflow. */
export function sumOf(orNull: boolean): Rewrite {
  return (value, { reduce, place }) => {
    const type = sumType(value.type);
    if (!type) return false;
    if (type.kind === 'double') return reduce('sum', [castTo(value, DOUBLE, place)], type);
    if (!orNull || type.kind === 'decimal') return reduce('sum', [value], type);
    return cast(reduce('sum', [value], EXACT_TOTAL), type, true);
  };
}

export function meanOf(orNull: boolean): Rewrite {
  return (value, { reduce, place }) => {
    const type = sumType(value.type);
    if (!type) return false;
    const [operand, total] = type.kind === 'decimal' ? [value, type] : [castTo(value, DOUBLE, place), DOUBLE];
    const parts = [reduce('sum', [operand], total), reduce('count', [operand], LONG)];
    if (value.type.kind !== 'decimal') return apply('try_divide', parts);
    const returns = boundedDecimal(value.type.precision + 4, value.type.scale + 4);
    return apply(orNull ? '$try_mean' : '$mean', [...parts, constant(0, returns)], place);
  };
}
