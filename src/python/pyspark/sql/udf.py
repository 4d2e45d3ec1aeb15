"""Python functions as functions of columns, and in SQL."""

import functools
from collections.abc import Callable
from typing import Any

from _kindling import bridge
from _kindling.columns import column_handle
from _kindling.handles import Handle
from _kindling.missing import lacks, unsupported
from _kindling.udfs.definitions import Evaluation, applier, define
from pyspark.errors import PySparkTypeError, PySparkValueError
from pyspark.sql.column import Column
from pyspark.sql.types import DataType, StringType

__all__ = ["UDFRegistration"]

_STRING = StringType()


class UserDefinedFunction:
    """A Python function that is called with columns, and runs on the executors for each row."""

    def __init__(
        self,
        func: Callable[..., Any],
        returnType: DataType | str = _STRING,
        name: str | None = None,
        evalType: int = Evaluation.ROWS.value,
        deterministic: bool = True,
    ) -> None:
        if not callable(func):
            raise PySparkTypeError(
                f"A UDF is made from a function, but this is {func!r}. Pass the function without calling it.",
                "NOT_CALLABLE",
            )
        if not isinstance(returnType, (DataType, str)):
            raise PySparkTypeError(
                f"returnType must be a type such as IntegerType(), with the parentheses, or text such as 'int', but "
                f"it is {returnType!r}.",
                "NOT_DATATYPE_OR_STR",
            )
        functools.update_wrapper(self, func, updated=())
        self.func = func
        self.evalType = evalType
        self.deterministic = deterministic
        self.__name__ = name or getattr(func, "__name__", type(func).__name__)
        self._return_type = returnType
        self._definitions: dict[tuple[str, ...], Handle] = {}

    @property
    def returnType(self) -> DataType:
        """The type of the results."""
        if isinstance(self._return_type, str):
            self._return_type = DataType.fromDDL(self._return_type)
        return self._return_type

    def asNondeterministic(self) -> "UserDefinedFunction":
        """Says that equal arguments may give different results, so that no call is moved or merged with another."""
        self.deterministic = False
        self._definitions = {}
        return self

    def __call__(self, *args: Column | str, **kwargs: Column | str) -> Column:
        if not bridge.is_connected():
            raise PySparkTypeError(
                f"{self.__name__} is a UDF, which takes columns. To call it with values, use {self.__name__}.func."
            )
        if self.evalType == Evaluation.GROUPS:
            raise PySparkValueError("This UDF takes whole groups. Pass it to groupBy(...).apply.", "INVALID_UDF_USE")
        arguments = [column_handle(argument) for argument in (*args, *kwargs.values())]
        call = "values.callUdfOnGroups" if self.evalType == Evaluation.AGGREGATE else "values.callUdf"
        return Column(bridge.call(call, self._definition(tuple(kwargs)), arguments))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_definitions": {}}

    def _definition(self, keywords: tuple[str, ...] = ()) -> Handle:
        """As in PySpark, the function keeps the values that its variables have when it is first used."""
        if keywords not in self._definitions:
            apply = applier(self.func, self.evalType, self.returnType, keywords)
            uses_arrow = self.evalType != Evaluation.ROWS
            self._definitions[keywords] = define(
                self.__name__, apply, self.returnType, uses_arrow, self.deterministic, keywords
            )
        return self._definitions[keywords]


def udf(
    f: Callable[..., Any] | DataType | str | None = None,
    returnType: DataType | str = _STRING,
    *,
    useArrow: bool | None = None,
) -> Any:
    """Makes a function of columns from a function of values. It is also a decorator: `@udf` or `@udf("int")`."""
    if f is None or isinstance(f, (DataType, str)):
        return functools.partial(udf, returnType=returnType if f is None else f, useArrow=useArrow)
    return UserDefinedFunction(f, returnType, evalType=_row_evaluation(useArrow))


def _row_evaluation(uses_arrow: bool | None) -> int:
    if uses_arrow is None and bridge.is_connected():
        from _kindling.values.settings import is_on
        from pyspark.sql import SparkSession

        session = SparkSession.getActiveSession()
        uses_arrow = session is not None and is_on(session, "spark.sql.execution.pythonUDF.arrow.enabled")
    return (Evaluation.ROWS_BY_ARROW if uses_arrow else Evaluation.ROWS).value


class PandasUDFType:
    """The kinds of `pandas_udf`, for functions that have no type hints."""

    SCALAR = Evaluation.SERIES.value
    SCALAR_ITER = Evaluation.SERIES_ITERATOR.value
    GROUPED_MAP = Evaluation.GROUPS.value
    GROUPED_AGG = Evaluation.AGGREGATE.value


def pandas_udf(f: Any = None, returnType: Any = None, functionType: int | None = None) -> Any:
    """Like `udf`, for a function of pandas' series: to a series, or in `agg` to one value for each group."""
    if f is None or isinstance(f, (DataType, str)):
        # As a decorator, its arguments are one place further to the left.
        kind = returnType if isinstance(returnType, int) else functionType
        return functools.partial(pandas_udf, returnType=returnType if f is None else f, functionType=kind)
    if returnType is None:
        raise PySparkTypeError("pandas_udf needs a returnType, as in @pandas_udf('double').", "CANNOT_BE_NONE")
    if functionType is not None and functionType not in vars(PandasUDFType).values():
        raise PySparkTypeError(
            f"functionType must be one of PandasUDFType's, but it is {functionType!r}.", "INVALID_PANDAS_UDF_TYPE"
        )
    return UserDefinedFunction(f, returnType, evalType=functionType or _hinted_evaluation(f).value)


def _hinted_evaluation(function: Callable[..., Any]) -> Evaluation:
    hint = str(getattr(function, "__annotations__", {}).get("return", "Series"))
    if "Iterator" in hint or "Iterable" in hint:
        return Evaluation.SERIES_ITERATOR
    return Evaluation.SERIES if "Series" in hint or "DataFrame" in hint else Evaluation.AGGREGATE


@lacks({"registerJavaFunction registerJavaUDAF": "There is no Java. Register a Python function."})
class UDFRegistration:
    """`spark.udf`: Python functions for SQL."""

    def __init__(self, sparkSession: Any) -> None:
        self.sparkSession = sparkSession

    def register(
        self, name: str, f: Callable[..., Any], returnType: DataType | str | None = None
    ) -> UserDefinedFunction:
        """Lets SQL call a function or a UDF by a name, from cells of any language. Gives the UDF."""
        if not isinstance(f, UserDefinedFunction):
            named = UserDefinedFunction(f, _STRING if returnType is None else returnType, name, _row_evaluation(None))
        elif returnType is not None:
            raise PySparkTypeError(
                "A UDF has its type already. Leave returnType out, or register its plain function.",
                "CANNOT_SPECIFY_RETURN_TYPE_FOR_UDF",
            )
        elif f.evalType in (Evaluation.AGGREGATE, Evaluation.GROUPS):
            raise unsupported("pandas UDFs of groups in SQL", "Use it with groupBy.")
        else:
            named = UserDefinedFunction(f.func, f.returnType, name, f.evalType, f.deterministic)
        bridge.call("values.registerUdf", named._definition())
        return named
