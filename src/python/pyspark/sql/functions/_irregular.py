"""The functions whose arguments do not go to the engine's function of the same name one for one."""

from typing import TYPE_CHECKING, Any

from _kindling import bridge, wire
from _kindling.columns import call, column_handle, literal_handle, named, only_column, operand, spread, wrong_type
from pyspark.errors import PySparkValueError
from pyspark.sql.column import Column

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame

ColumnOrName = Column | str


def _of_columns(name: str, *columns: object, **traits: object) -> Column:
    return Column(call(name, *map(named, columns), **traits))


def col(col: str) -> Column:
    """A column by name: `"rating"`, `"alias.rating"`, `"struct.field"` or `"*"`."""
    return Column(column_handle(_text(col, "col")))


def lit(col: Any) -> Column:
    """A constant. A list gives an array."""
    if not isinstance(col, list):
        return Column(literal_handle(col))
    if any(isinstance(item, Column) for item in col):
        raise PySparkValueError(
            "A constant list cannot hold a column. Use array.",
            errorClass="COLUMN_IN_LIST",
            messageParameters={"func_name": "lit"},
        )
    return Column(call("array", *(operand(lit(item) if isinstance(item, list) else item) for item in col)))


def expr(str: str) -> Column:
    """An expression in SQL's syntax, such as `"rating * 2 AS stars"`."""
    return Column(bridge.call("functions.parse", _text(str, "str")))


def when(condition: Column, value: Any) -> Column:
    """`value` where the condition holds. Go on with `.when(...)` and `.otherwise(...)`."""
    return Column(call("case", only_column(condition, "condition"), operand(value)))


def broadcast(df: "DataFrame") -> "DataFrame":
    """Marks the DataFrame as the small side of a join, which the planner also finds by itself."""
    from pyspark.sql.dataframe import DataFrame

    if not isinstance(df, DataFrame):
        raise wrong_type("df", df, "a DataFrame", "NOT_DATAFRAME", "For another value, use sc.broadcast.")
    return df.hint("broadcast")


def call_function(funcName: str, *cols: ColumnOrName) -> Column:
    """Calls one of SQL's functions, or a registered one, by its name."""
    return Column(bridge.call("F.call_udf", funcName, *map(column_handle, cols)))


def call_udf(udfName: str, *cols: ColumnOrName) -> Column:
    """Calls a function that `spark.udf.register` has named."""
    return call_function(udfName, *cols)


def asc(col: ColumnOrName) -> Column:
    """For sorting: ascending, with nulls first."""
    return Column(column_handle(col)).asc()


def asc_nulls_last(col: ColumnOrName) -> Column:
    """For sorting: ascending, with nulls last."""
    return Column(column_handle(col)).asc_nulls_last()


def desc(col: ColumnOrName) -> Column:
    """For sorting: descending, with nulls last."""
    return Column(column_handle(col)).desc()


def desc_nulls_first(col: ColumnOrName) -> Column:
    """For sorting: descending, with nulls first."""
    return Column(column_handle(col)).desc_nulls_first()


def count_distinct(col: ColumnOrName, *cols: ColumnOrName) -> Column:
    """The number of distinct combinations of the columns, leaving out those with a null."""
    return _of_columns("count", col, *cols, distinct=True)


def sum_distinct(col: ColumnOrName) -> Column:
    """The total of the different values."""
    return _of_columns("sum", col, distinct=True)


def listagg_distinct(col: ColumnOrName, delimiter: Column | str | bytes | None = None) -> Column:
    """The different values that are not null, as one text."""
    return Column(call("listagg", named(col), _optional(delimiter), distinct=True))


def string_agg_distinct(col: ColumnOrName, delimiter: Column | str | bytes | None = None) -> Column:
    """The same as `listagg_distinct`."""
    return Column(call("string_agg", named(col), _optional(delimiter), distinct=True))


def mode(col: ColumnOrName, deterministic: bool = False) -> Column:
    """The most common value. With `deterministic`, the least of those that tie."""
    return Column(call("mode", named(col), True if deterministic else wire.UNDEFINED))


def sha2(col: ColumnOrName, numBits: int) -> Column:
    """The SHA-2 hash in hexadecimal, of 224, 256, 384 or 512 bits. 0 means 256."""
    if numBits not in (0, 224, 256, 384, 512):
        raise PySparkValueError(f"numBits must be 0, 224, 256, 384 or 512, but it is {numBits}.", "VALUE_NOT_ALLOWED")
    return Column(call("sha2", named(col), operand(numBits)))


def nth_value(col: ColumnOrName, offset: int, ignoreNulls: bool | None = False) -> Column:
    """The value in the row of the frame that has this position, counting from 1."""
    return Column(call("nth_value", named(col), operand(offset), ignoreNulls=bool(ignoreNulls)))


def greatest(*cols: ColumnOrName) -> Column:
    """The largest of the columns, leaving out nulls."""
    return _of_several("greatest", cols)


def least(*cols: ColumnOrName) -> Column:
    """The smallest of the columns, leaving out nulls."""
    return _of_several("least", cols)


def _of_several(name: str, columns: tuple[ColumnOrName, ...]) -> Column:
    if len(columns) < 2:
        raise PySparkValueError(
            f"{name} compares at least two columns, given one by one.",
            errorClass="WRONG_NUM_COLUMNS",
            messageParameters={"func_name": name, "num_cols": "2"},
        )
    return _of_columns(name, *columns)


def log(arg1: ColumnOrName | float, arg2: ColumnOrName | None = None) -> Column:
    """The natural logarithm, or with two arguments, the logarithm of the second to the base of the first."""
    if arg2 is None:
        return _of_columns("ln", arg1)
    if not isinstance(arg1, (int, float)):
        raise wrong_type("arg1", arg1, "a number, as the base", "NOT_FLOAT")
    return Column(call("log", operand(float(arg1)), named(arg2)))


def trim(col: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
    """Removes spaces, or any of the characters in the column `trim`, from both ends."""
    return _trimmed("trim", col, trim)


def ltrim(col: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
    """Removes spaces, or any of the characters in the column `trim`, from the start."""
    return _trimmed("ltrim", col, trim)


def rtrim(col: ColumnOrName, trim: ColumnOrName | None = None) -> Column:
    """Removes spaces, or any of the characters in the column `trim`, from the end."""
    return _trimmed("rtrim", col, trim)


def _trimmed(name: str, text: ColumnOrName, characters: ColumnOrName | None) -> Column:
    return _of_columns(name, text) if characters is None else _of_columns(name, characters, text)


def mask(
    col: ColumnOrName,
    upperChar: ColumnOrName | None = None,
    lowerChar: ColumnOrName | None = None,
    digitChar: ColumnOrName | None = None,
    otherChar: ColumnOrName | None = None,
) -> Column:
    """Hides text: by default capitals become `X`, other letters `x` and digits `n`."""
    marks = zip((upperChar, lowerChar, digitChar, otherChar), ("X", "x", "n", None), strict=True)
    return Column(call("mask", named(col), *(usual if given is None else named(given) for given, usual in marks)))


def array(*cols: Any) -> Column:
    """An array of the columns, which are given one by one or as a list."""
    return _of_columns("array", *spread(cols))


def struct(*cols: Any) -> Column:
    """A struct with a field for each of the columns, which are given one by one or as a list."""
    return _of_columns("struct", *spread(cols))


def create_map(*cols: Any) -> Column:
    """A map from columns that are in turn a key and its value."""
    return _of_columns("map", *spread(cols))


def map_concat(*cols: Any) -> Column:
    """One map with the entries of all these."""
    return _of_columns("map_concat", *spread(cols))


def _text(value: object, parameter: str) -> str:
    if not isinstance(value, str):
        raise wrong_type(parameter, value, "text", "NOT_STR")
    return value


def _optional(constant: object) -> object:
    return wire.UNDEFINED if constant is None else operand(constant)


column = col
asc_nulls_first = asc
desc_nulls_last = desc
countDistinct = count_distinct
sumDistinct = sum_distinct
