"""An expression over the columns of a DataFrame."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from _kindling import bridge
from _kindling.column_operators import ColumnOperators
from _kindling.columns import only_column, operand, wrong_type
from pyspark.errors import IllegalArgumentException, PySparkAttributeError, PySparkTypeError, PySparkValueError
from pyspark.sql.window import WindowSpec

if TYPE_CHECKING:
    from pyspark.sql.types import DataType

__all__ = ["Column"]


class Column(ColumnOperators):
    """An expression over the columns of a DataFrame. It holds no data."""

    def __repr__(self) -> str:
        return f"Column<'{bridge.call('functions.describe', self._handle)}'>"

    def __getattr__(self, item: str) -> "Column":
        if item.startswith("__"):
            raise PySparkAttributeError(
                f"A column has no attribute {item}.",
                errorClass="CANNOT_ACCESS_TO_DUNDER",
            )
        return self[item]

    def __getitem__(self, k: Any) -> "Column":
        if not isinstance(k, slice):
            return self._apply("[]", k)
        if k.step is not None:
            raise PySparkValueError(
                "A slice of a column takes no step.",
                errorClass="SLICE_WITH_STEP",
            )
        return self.substr(k.start, k.stop)

    def getItem(self, key: Any) -> "Column":
        """An array's element, counting from 0, or a map's value."""
        return self[key]

    def getField(self, name: Any) -> "Column":
        """A struct's field."""
        return self[name]

    def withField(self, fieldName: str, col: "Column") -> "Column":
        """The struct with this field added or replaced. A name such as `"a.b"` reaches into a nested struct."""
        if not isinstance(fieldName, str):
            raise wrong_type("fieldName", fieldName, "text", "NOT_STR")
        return self._method("withField", fieldName, only_column(col, "col", "Wrap a constant in lit."))

    def dropFields(self, *fieldNames: str) -> "Column":
        """The struct without these fields, which may be nested, as `"a.b"` is."""
        return self._method("dropFields", *fieldNames)

    def eqNullSafe(self, other: Any) -> "Column":
        """Like `==`, but null equals null, and the result is never null."""
        return self._apply("<=>", other)

    def between(self, lowerBound: Any, upperBound: Any) -> "Column":
        """Whether the value lies between the bounds, or on one."""
        return (self >= lowerBound) & (self <= upperBound)

    def isin(self, *cols: Any) -> "Column":
        """Whether the value is among these, given one by one, as a list or a set, or as a DataFrame's rows."""
        from pyspark.sql.dataframe import DataFrame

        if len(cols) == 1 and isinstance(cols[0], DataFrame):
            return Column(bridge.call("frames.isIn", self._handle, cols[0]._handle))
        values = cols[0] if len(cols) == 1 and isinstance(cols[0], (list, set)) else cols
        return self._apply("in", *values)

    def isNull(self) -> "Column":
        """Whether the value is null."""
        return self._apply("isnull")

    def isNotNull(self) -> "Column":
        """Whether there is a value."""
        return self._apply("isnotnull")

    def isNaN(self) -> "Column":
        """Whether the value is NaN. Null is not."""
        return self._apply("isnan")

    def bitwiseAND(self, other: Any) -> "Column":
        """The bits that both whole numbers have."""
        return self._apply("&", other)

    def bitwiseOR(self, other: Any) -> "Column":
        """The bits that either whole number has."""
        return self._apply("|", other)

    def bitwiseXOR(self, other: Any) -> "Column":
        """The bits that only one of the whole numbers has."""
        return self._apply("^", other)

    def contains(self, other: Any) -> "Column":
        """Whether the text has this in it. Letter case counts."""
        return self._apply("contains", other)

    def startswith(self, other: Any) -> "Column":
        """Whether the text begins with this. Letter case counts."""
        return self._apply("startswith", other)

    def endswith(self, other: Any) -> "Column":
        """Whether the text ends with this. Letter case counts."""
        return self._apply("endswith", other)

    def like(self, other: str) -> "Column":
        """SQL's LIKE: `%` stands for any text, and `_` for one character."""
        return self._apply("like", other)

    def ilike(self, other: str) -> "Column":
        """`like`, in any letter case."""
        return self._apply("ilike", other)

    def rlike(self, other: str) -> "Column":
        """Whether the regular expression, in Java's syntax, matches some part of the text."""
        return self._apply("rlike", other)

    def substr(self, startPos: "int | Column", length: "int | Column") -> "Column":
        """A part of the text. `startPos` counts from 1, or from -1 at the end."""
        if type(startPos) is not type(length):
            start_type, length_type = type(startPos).__name__, type(length).__name__
            raise PySparkTypeError(
                "The start and the length of a substring must both be whole numbers or both be columns, "
                f"but they are of types {start_type} and {length_type}.",
                errorClass="NOT_SAME_TYPE",
                messageParameters={
                    "arg_name1": "startPos",
                    "arg_name2": "length",
                    "arg_type1": start_type,
                    "arg_type2": length_type,
                },
            )
        if not isinstance(startPos, (int, Column)):
            raise wrong_type("startPos", startPos, "a whole number or a Column", "NOT_COLUMN_OR_INT")
        return self._apply("substr", startPos, length)

    def asc(self) -> "Column":
        """For sorting: ascending, with nulls first."""
        return self._method("asc")

    def asc_nulls_first(self) -> "Column":
        """For sorting: ascending, with nulls first."""
        return self._method("asc_nulls_first")

    def asc_nulls_last(self) -> "Column":
        """For sorting: ascending, with nulls last."""
        return self._method("asc_nulls_last")

    def desc(self) -> "Column":
        """For sorting: descending, with nulls last."""
        return self._method("desc")

    def desc_nulls_first(self) -> "Column":
        """For sorting: descending, with nulls first."""
        return self._method("desc_nulls_first")

    def desc_nulls_last(self) -> "Column":
        """For sorting: descending, with nulls last."""
        return self._method("desc_nulls_last")

    def alias(self, *alias: str, **kwargs: Any) -> "Column":
        """Names the column. Give several names for the columns of `posexplode`, or of an exploded map."""
        if (metadata := kwargs.pop("metadata", None)) is not None:
            return self._apply("with_metadata", json.dumps(metadata)).alias(*alias, **kwargs)
        if kwargs or not alias:
            raise TypeError("alias takes one or more names, as in alias('total').")
        for name in alias:
            if not isinstance(name, str):
                raise wrong_type("alias", name, "text", "NOT_STR")
        return self._method("alias", alias)

    name = alias

    def cast(self, dataType: "DataType | str") -> "Column":
        """Converts to a type such as `"int"` or `DateType()`. A value that does not convert is an error."""
        return self._cast(dataType, or_null=False)

    astype = cast

    def try_cast(self, dataType: "DataType | str") -> "Column":
        """Like `cast`, with null for a value that does not convert."""
        return self._cast(dataType, or_null=True)

    def when(self, condition: "Column", value: Any) -> "Column":
        """Another case, after `functions.when`."""
        return self._continue_case("when", only_column(condition, "condition"), operand(value))

    def otherwise(self, value: Any) -> "Column":
        """The value where no case of `when` holds. Without it, that is null."""
        return self._continue_case("otherwise", operand(value))

    def over(self, window: WindowSpec) -> "Column":
        """Computes an aggregate or a window function for each row, over the rows of its window."""
        if not isinstance(window, WindowSpec):
            raise wrong_type("window", window, "made by Window.partitionBy or Window.orderBy", "NOT_WINDOWSPEC")
        return self._method("over", window._handle)

    def transform(self, f: "Callable[[Column], Column]") -> "Column":
        """Gives `f(column)`, so that a function of your own fits in a chain of calls."""
        return f(self)

    def outer(self) -> "Column":
        """Marks a column in a subquery as one of the query around it."""
        return Column(bridge.call("frames.outer", self._handle))

    def _method(self, name: str, *args: object) -> "Column":
        return Column(bridge.call_on(self._handle, name, *args))

    def _continue_case(self, method: str, *more: object) -> "Column":
        longer = bridge.call("functions.continueCase", self._handle, more)
        if longer is None:
            raise IllegalArgumentException(f"{method} must follow functions.when, or another when.")
        return Column(longer)

    def _cast(self, data_type: object, *, or_null: bool) -> "Column":
        from _kindling import values
        from pyspark.sql.types import DataType

        if not isinstance(data_type, (str, DataType)):
            advice = (
                f"Write {data_type.__name__}()."
                if isinstance(data_type, type) and issubclass(data_type, DataType)
                else ""
            )
            raise wrong_type("dataType", data_type, "a DataType or its name", "NOT_DATATYPE_OR_STR", advice)
        target = data_type if isinstance(data_type, str) else values.type_to_engine(data_type)
        return Column(bridge.call("functions.cast", self._handle, target, or_null))
