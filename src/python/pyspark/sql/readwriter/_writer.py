"""`df.write`."""

from typing import TYPE_CHECKING, Any, Self

from _kindling import bridge
from _kindling.files.paths import output_name
from _kindling.missing import lacks, unsupported
from pyspark.errors import AnalysisException, IllegalArgumentException
from pyspark.sql.readwriter._options import OTHER_FORMATS, Configured, Flag, format_named, given_arguments

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame

Names = str | list[str] | None

_OVERWRITE_MODE = "spark.sql.sources.partitionOverwriteMode"
_MODES = {"errorifexists": "error", "default": "error"} | {
    mode: mode for mode in ("error", "overwrite", "append", "ignore")
}


@lacks({**OTHER_FORMATS, "bucketBy sortBy clusterBy": "Leave it out, or sort the rows before you write them."})
class DataFrameWriter(Configured):
    """Writes a folder of part files, or a saved table. By default a name that is taken is an error."""

    def __init__(self, df: "DataFrame") -> None:
        super().__init__()
        self._df = df
        self._mode = "error"
        self._keys: list[str] = []

    def mode(self, saveMode: str | None) -> Self:
        """What to do if the name is taken: `error`, `overwrite`, `append` or `ignore`."""
        if saveMode is not None:
            if saveMode.lower() not in _MODES:
                message = f"The mode must be error, overwrite, append or ignore, but it is '{saveMode}'."
                raise AnalysisException(message, "INVALID_SAVE_MODE")
            self._mode = _MODES[saveMode.lower()]
        return self

    def partitionBy(self, *cols: str | list[str]) -> Self:
        """Makes a `column=value` folder for each value of these columns."""
        self._keys = [name for given in cols for name in ([given] if isinstance(given, str) else given)]
        return self

    def save(
        self,
        path: str | None = None,
        format: str | None = None,
        mode: str | None = None,
        partitionBy: Names = None,
        **options: Any,
    ) -> None:
        """Writes in the format that was chosen, or else as Parquet."""
        self._configure(format, mode, partitionBy, options)
        target = self._option("path") if path is None else path
        if target is None:
            raise IllegalArgumentException("save needs a path. Name the folder to write.")
        chosen = format_named(self._format)
        write = {
            "format": chosen,
            "name": output_name(target),
            "mode": self._mode,
            "partitionBy": self._keys,
            "options": self._options_for(chosen),
        }
        bridge.call("files.write", self._df._handle, write)

    def csv(
        self,
        path: str,
        mode: str | None = None,
        compression: str | None = None,
        sep: str | None = None,
        quote: str | None = None,
        escape: str | None = None,
        header: Flag = None,
        nullValue: str | None = None,
        escapeQuotes: Flag = None,
        quoteAll: Flag = None,
        dateFormat: str | None = None,
        timestampFormat: str | None = None,
        ignoreLeadingWhiteSpace: Flag = None,
        ignoreTrailingWhiteSpace: Flag = None,
        charToEscapeQuoteEscaping: str | None = None,
        encoding: str | None = None,
        emptyValue: str | None = None,
        lineSep: str | None = None,
    ) -> None:
        """Writes CSV. By default there is no header."""
        self.save(format="csv", **given_arguments(locals()))

    def json(
        self,
        path: str,
        mode: str | None = None,
        compression: str | None = None,
        dateFormat: str | None = None,
        timestampFormat: str | None = None,
        lineSep: str | None = None,
        encoding: str | None = None,
        ignoreNullFields: Flag = None,
    ) -> None:
        """Writes a JSON object on each line, without its nulls."""
        self.save(format="json", **given_arguments(locals()))

    def parquet(
        self, path: str, mode: str | None = None, partitionBy: Names = None, compression: str | None = None
    ) -> None:
        """Writes Parquet, which keeps every type."""
        self.save(path, "parquet", mode, partitionBy, compression=compression)

    def text(self, path: str, compression: str | None = None, lineSep: str | None = None) -> None:
        """Writes a line for each row of one column of text."""
        self.save(path, "text", compression=compression, lineSep=lineSep)

    def saveAsTable(
        self, name: str, format: str | None = None, mode: str | None = None, partitionBy: Names = None, **options: Any
    ) -> None:
        """Saves the rows under a name that `spark.table` and SQL find, also after a restart."""
        self._configure(format, mode, partitionBy, options)
        rows = self._df
        if self._keys:
            # A saved table has no folders, but Spark puts their columns last.
            keys = {key.lower() for key in self._keys}
            ordered = [column for column in rows.columns if column.lower() not in keys] + self._keys
            rows = rows.select([f"`{column.replace('`', '``')}`" for column in ordered])
        bridge.call_on(rows._handle, "write.saveAsTable", self._table_named(name), {"mode": self._mode})

    def insertInto(self, tableName: str, overwrite: bool | None = None) -> None:
        """Adds the rows to a saved table, or replaces its rows. Columns go by position."""
        if self._keys:
            raise AnalysisException("insertInto takes the table as it is. Leave partitionBy out.")
        overwrites = self._mode == "overwrite" if overwrite is None else overwrite
        if overwrites and str(self._df.sparkSession.conf.get(_OVERWRITE_MODE)).lower() == "dynamic":
            advice = "A saved table has no partitions, so all its rows would go. Write folders with partitionBy."
            raise unsupported("a dynamic overwrite of a saved table", advice)
        bridge.call("files.insertInto", self._df._handle, self._table_named(tableName), overwrites)

    def _configure(self, format: str | None, mode: str | None, keys: Names, arguments: dict[str, Any]) -> None:
        self._format = format or self._format
        self.mode(mode)._set_arguments(arguments)
        if keys is not None:
            self.partitionBy(keys)

    def _table_named(self, name: str) -> str:
        """Every table is stored in Kindling's own format, whichever format and compression are named."""
        format_named(self._format)
        if self._option("path"):
            raise unsupported("a saved table at a path", "Leave the option path out, or use save.")
        for option in self._options_for("parquet", "compression"):
            raise unsupported(f"the option {option} for a saved table", "Leave it out.")
        return name.replace("`", "").removeprefix("spark_catalog.").removeprefix("default.")
