"""Python's operators on a `Column`."""

from typing import Any, NoReturn, Self

from _kindling.columns import ColumnBase, call, operand
from pyspark.errors import PySparkTypeError, PySparkValueError


class ColumnOperators(ColumnBase):
    def _apply(self, name: str, *others: object) -> Self:
        return type(self)(call(name, self._handle, *map(operand, others)))

    def _apply_reflected(self, name: str, left: object) -> Self:
        return type(self)(call(name, operand(left), self._handle))

    def __add__(self, other: Any) -> Self:
        return self._apply("+", other)

    def __sub__(self, other: Any) -> Self:
        return self._apply("-", other)

    def __mul__(self, other: Any) -> Self:
        return self._apply("*", other)

    def __truediv__(self, other: Any) -> Self:
        return self._apply("/", other)

    def __mod__(self, other: Any) -> Self:
        return self._apply("%", other)

    def __pow__(self, other: Any) -> Self:
        return self._apply("power", other)

    def __and__(self, other: Any) -> Self:
        return self._apply("and", other)

    def __or__(self, other: Any) -> Self:
        return self._apply("or", other)

    # PySpark writes the column first where the order cannot matter, which shows in the result's name.
    __radd__ = __add__
    __rmul__ = __mul__
    __rand__ = __and__
    __ror__ = __or__

    def __rsub__(self, other: Any) -> Self:
        return self._apply_reflected("-", other)

    def __rtruediv__(self, other: Any) -> Self:
        return self._apply_reflected("/", other)

    def __rmod__(self, other: Any) -> Self:
        return self._apply_reflected("%", other)

    def __rpow__(self, other: Any) -> Self:
        return self._apply_reflected("power", other)

    def __neg__(self) -> Self:
        return self._apply("negative")

    def __invert__(self) -> Self:
        return self._apply("not")

    def __eq__(self, other: Any) -> Self:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._apply("=", other)

    def __ne__(self, other: Any) -> Self:  # pyright: ignore[reportIncompatibleMethodOverride]
        return self._apply("!=", other)

    def __lt__(self, other: Any) -> Self:
        return self._apply("<", other)

    def __le__(self, other: Any) -> Self:
        return self._apply("<=", other)

    def __gt__(self, other: Any) -> Self:
        return self._apply(">", other)

    def __ge__(self, other: Any) -> Self:
        return self._apply(">=", other)

    def __bool__(self) -> NoReturn:
        raise PySparkValueError(
            "A column is neither true nor false. For 'and', 'or' and 'not', write &, | and ~, with each comparison in "
            "brackets: (df.a > 1) & (df.b < 2). For 'if', use when.",
            errorClass="CANNOT_CONVERT_COLUMN_INTO_BOOL",
        )

    def __contains__(self, item: object) -> NoReturn:
        raise PySparkValueError(
            "'in' does not work on a column. Use contains for text, or array_contains for an array.",
            errorClass="CANNOT_APPLY_IN_FOR_COLUMN",
        )

    def __iter__(self) -> NoReturn:
        raise PySparkTypeError(
            "Column is not iterable, since it holds no data. For Python's own max, min or sum, use the function of "
            "that name in pyspark.sql.functions. For the values, select the column and collect.",
            errorClass="NOT_ITERABLE",
            messageParameters={"objectName": "Column"},
        )
