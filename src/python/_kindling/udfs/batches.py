"""What an executor calls for a UDF: a function from a packed batch of arguments to one of results."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from _kindling.values.coercion import ArrowCoercion, JavaCoercion, java_text
from _kindling.values.packing import pack_columns
from _kindling.values.unpacking import Columns, unpack_columns
from _kindling.values.verification import verify_result
from pyspark.sql.types import DataType


class BatchFunction(NamedTuple):
    name: str
    apply: Callable[[Columns], Sequence[Any]]
    return_type: DataType
    uses_arrow: bool

    def __call__(self, packed: bytes) -> bytes:
        arguments = unpack_columns(packed)
        results = self.apply(arguments)
        verify_result(results, self.return_type, f"The result of {self.name}")
        source = f"The function {self.name} returned"
        coercion = ArrowCoercion(source) if self.uses_arrow else JavaCoercion(source, java_text)
        return pack_columns(arguments.rows, [results], [self.return_type], coercion)


def with_keywords(function: Callable[..., Any], keywords: Sequence[str]) -> Callable[..., Any]:
    """The function, with its last arguments passed by these names."""
    if not keywords:
        return function
    count = len(keywords)
    return lambda *args: function(*args[:-count], **dict(zip(keywords, args[-count:], strict=True)))


def for_each_row(function: Callable[..., Any], arguments: Columns) -> list[Any]:
    # Not `map`, for which a StopIteration from the function would be the end of the rows.
    match arguments.columns:
        case []:
            return [function() for _ in range(arguments.rows)]
        case [values]:
            return [function(value) for value in values]
        case columns:
            return [function(*values) for values in zip(*columns, strict=True)]
