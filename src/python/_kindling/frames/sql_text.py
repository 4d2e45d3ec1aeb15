"""Puts DataFrames, their columns and constants into SQL text, for `spark.sql("... {df} ...", df=df)`."""

import string
from collections.abc import Mapping, Sequence
from typing import Any

from _kindling import bridge
from _kindling.frames.arguments import quoted
from _kindling.frames.base import FrameBase
from _kindling.handles import Handle
from pyspark.errors import PySparkValueError
from pyspark.sql.column import Column


class SqlFormatter(string.Formatter):
    """After `format`, `frames` has the name that stands for each DataFrame."""

    def __init__(self) -> None:
        self.frames: list[tuple[str, Handle]] = []

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[str, Any]:
        value, key = super().get_field(field_name, args, kwargs)
        return self._text_of(value, field_name), key

    def _text_of(self, value: object, field_name: str) -> str:
        if isinstance(value, FrameBase):
            if all(handle is not value._handle for _, handle in self.frames):
                self.frames.append((f"_dataframe_{len(self.frames)}", value._handle))
            return next(name for name, handle in self.frames if handle is value._handle)
        if isinstance(value, Column):
            if path := bridge.call("frames.pathOf", value._handle):
                return ".".join(map(quoted, path))
            raise PySparkValueError(
                f"{{{field_name}}} is an expression, and only a plain column such as df.a can be formatted into SQL. "
                "Pass it in args instead.",
                "VALUE_NOT_PLAIN_COLUMN_REFERENCE",
            )
        if isinstance(value, str):
            return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'"
        return str(value)
