"""The methods of `DataFrame` that choose, add and name columns."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from _kindling import bridge
from _kindling.columns import column_handle, only_column, wrong_type
from _kindling.frames.arguments import column_or_name, quoted, text, unpacked, unquoted
from _kindling.frames.base import FrameBase
from _kindling.values import type_to_engine
from pyspark.errors import AnalysisException
from pyspark.sql.column import Column

if TYPE_CHECKING:
    from pyspark.sql.types import StructType

_Columns = Column | str | list[Column | str] | tuple[Column | str, ...]


class ColumnSteps(FrameBase):
    def select(self, *cols: Any) -> Self:
        """These columns, given by name or as expressions."""
        return self._derive("select", [column_or_name(col) for col in unpacked(cols)])

    def selectExpr(self, *expr: Any) -> Self:
        """Like `select`, in SQL's syntax: `selectExpr("title", "rating * 2 AS stars")`."""
        return self._derive("selectExpr", [text("expr", item) for item in unpacked(expr)])

    def withColumn(self, colName: str, col: Column) -> Self:
        """Adds a column, or replaces the one of that name."""
        return self._derive("withColumn", text("colName", colName), only_column(col, "col", _WRAP))

    def withMetadata(self, columnName: str, metadata: dict[str, object]) -> Self:
        """Replaces a column's metadata, which `schema` gives back."""
        if not isinstance(metadata, dict):
            raise wrong_type("metadata", metadata, "a dict", "NOT_DICT")
        return self.withColumn(columnName, self._column(columnName).alias(columnName, metadata=metadata))

    def withColumns(self, *colsMap: dict[str, Column]) -> Self:
        """Adds or replaces several columns, given as a dict from each name to its column."""
        if len(colsMap) != 1 or not isinstance(colsMap[0], dict):
            raise wrong_type("colsMap", colsMap[0] if len(colsMap) == 1 else colsMap, "one dict", "NOT_DICT")
        added = [(text("colsMap", name), only_column(col, "col", _WRAP)) for name, col in colsMap[0].items()]
        return self._step("withColumns", added)

    def withColumnRenamed(self, existing: str, new: str) -> Self:
        """Gives a column another name. An unknown column is passed over, with a notice."""
        return self._renamed("withColumnRenamed", [(text("existing", existing), text("new", new))])

    def withColumnsRenamed(self, colsMap: dict[str, str]) -> Self:
        """Renames several columns, one after another."""
        if not isinstance(colsMap, dict):
            raise wrong_type("colsMap", colsMap, "a dict", "NOT_DICT")
        return self._renamed("withColumnsRenamed", [(text("existing", a), text("new", b)) for a, b in colsMap.items()])

    def _renamed(self, method: str, pairs: list[tuple[str, str]]) -> Self:
        new_names = {new for _, new in pairs}
        bridge.call("frames.noteUnknown", self._handle, method, [old for old, _ in pairs if old not in new_names])
        return self._step("rename", pairs)

    def toDF(self, *cols: str) -> Self:
        """Renames all the columns, in order."""
        for col in cols:
            if not isinstance(col, str):
                raise wrong_type("cols", col, "text", "NOT_LIST_OF_STR", "Put * before a list of names.")
        return self._step("nameColumns", cols)

    def drop(self, *cols: Column | str) -> Self:
        """Removes these columns. An unknown column is passed over, with a notice."""
        dropped = [column_or_name(col) for col in cols]
        bridge.call("frames.noteUnknown", self._handle, "drop", [col for col in dropped if isinstance(col, str)])
        result = self._step("drop", dropped)
        for col in cols:
            if isinstance(col, Column):
                bridge.call("frames.noteSharedColumn", self._handle, col._handle)
        return result

    def alias(self, alias: str) -> Self:
        """Names the DataFrame, so that its columns can be written `name.column`, as a self-join needs."""
        return self._derive("alias", text("alias", alias))

    def colRegex(self, colName: str) -> Column:
        """The columns whose whole names match a regular expression, which is written between backticks."""
        pattern = unquoted(text("colName", colName))
        if pattern == colName:
            return self._column(colName)
        others = [name for name in self._column_names() if not re.fullmatch(pattern, name, re.IGNORECASE)]
        return Column(bridge.call("frames.allColumnsBut", self._handle, others))

    def to(self, schema: "StructType") -> Self:
        """The schema's columns, found by name and converted to its types. A nullable one that is absent is null."""
        fields = [{"name": field.name, "type": type_to_engine(field.dataType)} for field in schema.fields]
        required = [field.name for field in schema.fields if not field.nullable]
        nullable = {field.name.lower() for field in self.schema.fields if field.nullable}
        for name in required:
            if name.lower() in nullable:
                raise AnalysisException(
                    f'The column "{name}" may hold nulls, and the schema allows none. Use coalesce with a constant.',
                    "NULLABLE_COLUMN_OR_FIELD",
                )
        return self._step("to", fields, required)

    def unpivot(self, ids: _Columns, values: _Columns | None, variableColumnName: str, valueColumnName: str) -> Self:
        """Turns columns into rows: each of `values`, or with `None` all but the `ids`, gives its name and its value."""
        kept = [column_handle(col) for col in _as_list(ids)]
        melted = None if values is None else [column_handle(col) for col in _as_list(values)]
        if melted == []:
            raise AnalysisException(
                "unpivot needs a column among its values. Give None for all but the ids.",
                "UNPIVOT_REQUIRES_VALUE_COLUMNS",
            )
        id_names = self._derive("select", kept).columns
        if melted is None:
            melted = [column_handle(quoted(name)) for name in self._column_names() if name not in id_names]
        chosen = self._derive("select", kept + melted)
        return chosen._derive("unpivot", id_names, chosen.columns[len(id_names) :], variableColumnName, valueColumnName)

    melt = unpivot

    def transpose(self, indexColumn: Column | str | None = None) -> Self:
        """Swaps rows and columns. The values of the index, by default the first column, name the new columns."""
        return self._step("transpose", None if indexColumn is None else column_handle(indexColumn))


_WRAP = "Wrap a constant in lit, and a name in col."


def _as_list(columns: object) -> Iterable[object]:
    return columns if isinstance(columns, (list, tuple)) else [columns]
