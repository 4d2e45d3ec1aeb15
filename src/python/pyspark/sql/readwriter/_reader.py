"""`spark.read`."""

import os
from typing import TYPE_CHECKING, Any, Self

from _kindling import bridge, values
from _kindling.files.paths import input_name
from _kindling.missing import lacks
from pyspark.errors import AnalysisException, PySparkTypeError
from pyspark.sql.readwriter._options import OTHER_FORMATS, Configured, Flag, format_named, given_arguments
from pyspark.sql.types import StructType

if TYPE_CHECKING:
    from pyspark.sql.dataframe import DataFrame
    from pyspark.sql.session import SparkSession

Paths = str | list[str]
Schema = StructType | str | None


def _as_record(item: object) -> tuple[str]:
    return (item.decode() if isinstance(item, bytes) else str(item),)


@lacks(OTHER_FORMATS)
class DataFrameReader(Configured):
    """Reads files and saved tables. A path is a file, a folder or a pattern such as `*.csv`, and gzip is unpacked."""

    def __init__(self, spark: "SparkSession") -> None:
        super().__init__()
        self._spark = spark
        self._schema: StructType | None = None

    def schema(self, schema: StructType | str) -> Self:
        """Sets the columns, as a `StructType` or as text such as `id int, name string`."""
        parsed = values.parse_type(schema) if isinstance(schema, str) else schema
        if not isinstance(parsed, StructType):
            message = f"A schema must be a StructType or text such as 'id int', but this is {schema!r}."
            raise PySparkTypeError(message, "NOT_STR_OR_STRUCT")
        self._schema = parsed
        return self

    def load(
        self, path: Paths | None = None, format: str | None = None, schema: Schema = None, **options: Any
    ) -> "DataFrame":
        """Reads files in the format that was chosen, or else as Parquet."""
        self._format = format or self._format
        return self._read(format_named(self._format), self._option("path") if path is None else path, schema, options)

    def csv(
        self,
        path: Any,
        schema: Schema = None,
        sep: str | None = None,
        encoding: str | None = None,
        quote: str | None = None,
        escape: str | None = None,
        comment: str | None = None,
        header: Flag = None,
        inferSchema: Flag = None,
        ignoreLeadingWhiteSpace: Flag = None,
        ignoreTrailingWhiteSpace: Flag = None,
        nullValue: str | None = None,
        nanValue: str | None = None,
        positiveInf: str | None = None,
        negativeInf: str | None = None,
        dateFormat: str | None = None,
        timestampFormat: str | None = None,
        maxColumns: int | str | None = None,
        maxCharsPerColumn: int | str | None = None,
        maxMalformedLogPerPartition: int | str | None = None,
        mode: str | None = None,
        columnNameOfCorruptRecord: str | None = None,
        multiLine: Flag = None,
        charToEscapeQuoteEscaping: str | None = None,
        samplingRatio: float | str | None = None,
        enforceSchema: Flag = None,
        emptyValue: str | None = None,
        locale: str | None = None,
        lineSep: str | None = None,
        pathGlobFilter: str | None = None,
        recursiveFileLookup: Flag = None,
        modifiedBefore: str | None = None,
        modifiedAfter: str | None = None,
        unescapedQuoteHandling: str | None = None,
    ) -> "DataFrame":
        """Reads CSV from files or an RDD of strings. By default there is no header, and every column is text."""
        return self._read("csv", path, schema, given_arguments(locals(), "path", "schema"))

    def json(
        self,
        path: Any,
        schema: Schema = None,
        primitivesAsString: Flag = None,
        prefersDecimal: Flag = None,
        allowComments: Flag = None,
        allowUnquotedFieldNames: Flag = None,
        allowSingleQuotes: Flag = None,
        allowNumericLeadingZero: Flag = None,
        allowBackslashEscapingAnyCharacter: Flag = None,
        mode: str | None = None,
        columnNameOfCorruptRecord: str | None = None,
        dateFormat: str | None = None,
        timestampFormat: str | None = None,
        multiLine: Flag = None,
        allowUnquotedControlChars: Flag = None,
        lineSep: str | None = None,
        samplingRatio: float | str | None = None,
        dropFieldIfAllNull: Flag = None,
        encoding: str | None = None,
        locale: str | None = None,
        pathGlobFilter: str | None = None,
        recursiveFileLookup: Flag = None,
        modifiedBefore: str | None = None,
        modifiedAfter: str | None = None,
        allowNonNumericNumbers: Flag = None,
        useUnsafeRow: Flag = None,
    ) -> "DataFrame":
        """Reads JSON from files or an RDD of strings. Each line is a record, unless `multiLine` is set."""
        return self._read("json", path, schema, given_arguments(locals(), "path", "schema"))

    def parquet(self, *paths: str, **options: Any) -> "DataFrame":
        """Reads Parquet files."""
        return self._read("parquet", list(paths), None, options)

    def text(
        self,
        paths: Paths,
        wholetext: bool = False,
        lineSep: str | None = None,
        pathGlobFilter: str | None = None,
        recursiveFileLookup: Flag = None,
        modifiedBefore: str | None = None,
        modifiedAfter: str | None = None,
    ) -> "DataFrame":
        """Reads a row for each line, or with `wholetext` for each file, into the column `value`."""
        return self._read("text", paths, None, given_arguments(locals(), "paths"))

    def table(self, tableName: str) -> "DataFrame":
        """A saved table or a temporary view."""
        if self._schema is not None:
            raise AnalysisException("A table has its own columns. Leave the schema out, and use select and cast.")
        return self._spark.table(tableName)

    def _read(self, format: str, source: Any, schema: Schema, arguments: dict[str, Any]) -> "DataFrame":
        from pyspark.sql.dataframe import DataFrame

        if schema is not None:
            self.schema(schema)
        self._set_arguments(arguments)
        options = self._options_for(format, "basepath")
        fields = None if self._schema is None else values.type_to_engine(self._schema)["fields"]
        if format in ("csv", "json") and hasattr(source, "mapPartitions"):
            strings = self._spark.createDataFrame(source.map(_as_record), "value string")
            return DataFrame(bridge.call("files.parse", format, strings._handle, options, fields), self._spark)
        if not isinstance(source, (str, list, os.PathLike)):
            message = f"The path must be text or a list of texts, but it is {type(source).__name__}."
            raise PySparkTypeError(message, "NOT_STR_OR_LIST_OF_RDD")
        if base := self._option("basepath"):
            options["basePath"] = input_name(base)
        return DataFrame(bridge.call("files.read", format, input_name(source), options, fields), self._spark)
