"""Functions that give tables."""

from typing import TYPE_CHECKING

from _kindling import columns
from _kindling.missing import lacks
from pyspark.sql.column import Column

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame
    from pyspark.sql.session import SparkSession

__all__ = ["TableValuedFunction"]


@lacks(
    {
        "variant_explode variant_explode_outer": "There is no variant type. Use from_json, and explode the result.",
        "collations": "Text is always compared by its code points.",
        "sql_keywords": "The manual's page on SQL has the syntax.",
        "python_worker_logs": "What a task prints appears under the cell.",
    }
)
class TableValuedFunction:
    """`spark.tvf`. With `Column.outer`, these can be given to `lateralJoin`."""

    def __init__(self, sparkSession: "SparkSession") -> None:
        self._session = sparkSession

    def range(self, start: int, end: int | None = None, step: int = 1, numPartitions: int | None = None) -> "DataFrame":
        """The same as `spark.range`."""
        return self._session.range(start, end, step, numPartitions)

    def explode(self, collection: Column) -> "DataFrame":
        """A row for each element of an array, or each entry of a map."""
        return self._generate("explode", collection)

    def explode_outer(self, collection: Column) -> "DataFrame":
        """Like `explode`, with a row of nulls if there are no elements."""
        return self._generate("explode_outer", collection)

    def posexplode(self, collection: Column) -> "DataFrame":
        """Like `explode`, with each element's position."""
        return self._generate("posexplode", collection)

    def posexplode_outer(self, collection: Column) -> "DataFrame":
        """Like `posexplode`, with a row of nulls if there are no elements."""
        return self._generate("posexplode_outer", collection)

    def inline(self, input: Column) -> "DataFrame":
        """A row for each struct of an array, with a column for each field."""
        return self._generate("inline", input)

    def inline_outer(self, input: Column) -> "DataFrame":
        """Like `inline`, with a row of nulls if there are no elements."""
        return self._generate("inline_outer", input)

    def json_tuple(self, input: Column, *fields: Column) -> "DataFrame":
        """One row, with these fields of a JSON object."""
        return self._generate("json_tuple", input, *fields)

    def stack(self, n: Column, *fields: Column) -> "DataFrame":
        """The values, laid out in `n` rows."""
        return self._generate("stack", n, *fields)

    def _generate(self, name: str, *args: Column) -> "DataFrame":
        return self._session.sql("SELECT 1").select(Column(columns.call(name, *map(columns.named, args))))
