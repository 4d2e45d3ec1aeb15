"""A decimal crosses as its digits without the point: in one 64-bit integer, or in a high and a low one."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyspark.errors import ArithmeticException
from pyspark.sql.types import DecimalType

if TYPE_CHECKING:
    from decimal import Context, Decimal

_MAX_COMPACT_PRECISION = 18


def is_wide(data_type: DecimalType) -> bool:
    return data_type.precision > _MAX_COMPACT_PRECISION


def wrap(integer: int, bits: int) -> int:
    """The signed value of the lowest bits."""
    half = 1 << (bits - 1)
    return (integer + half) % (2 * half) - half


def split_parts(integers: list[int]) -> tuple[list[int], list[int]]:
    lows = [wrap(integer, 64) for integer in integers]
    return [(integer - low) >> 64 for integer, low in zip(integers, lows, strict=True)], lows


def join_parts(high: int | None, low: int | None) -> int:
    return ((high or 0) << 64) + (low or 0)


def _exact_context() -> "Context":
    """The program's own context may keep as few digits as it likes."""
    import decimal

    return decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP, traps=[])


def to_decimals(integers: Iterable[int], data_type: DecimalType) -> "list[Decimal]":
    shift, places = _exact_context().scaleb, -data_type.scale
    return [shift(integer, places) for integer in integers]


def to_unscaled(decimals: "Iterable[Decimal | None]", data_type: DecimalType) -> list[int]:
    """Rounds half up, as Spark does. `None` gives 0."""
    context, limit = _exact_context(), 10**data_type.precision

    def unscaled(value: "Decimal") -> int:
        digits = context.to_integral_value(context.scaleb(value, data_type.scale))
        if digits.is_finite() and -limit < digits < limit:
            return int(digits)
        raise ArithmeticException(
            f"{value} does not fit a {data_type.simpleString()}. Use a DecimalType with more digits before the point.",
            "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION",
        )

    return [0 if value is None else unscaled(value) for value in decimals]
