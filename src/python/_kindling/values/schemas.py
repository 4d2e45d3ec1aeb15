"""The forms in which `createDataFrame` takes a schema, and how records become packed rows under each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from _kindling.values.coercion import Coercion, JavaCoercion, python_text
from _kindling.values.engine_types import declared_to_engine, parse_type
from _kindling.values.packing import pack_columns
from _kindling.values.python_types import classes_in, columns_of, described
from _kindling.values.verification import verify_columns, verify_records
from pyspark.errors import PySparkTypeError
from pyspark.sql.types import DataType, StructField, StructType

SOURCE = "createDataFrame was given"


def declared_schema(schema: Any) -> DataType | list[str] | None:
    if schema is None or isinstance(schema, DataType):
        return schema
    if isinstance(schema, str):
        return parse_type(schema)
    if isinstance(schema, (list, tuple)) and all(isinstance(name, str) for name in schema):
        return list(schema)
    raise PySparkTypeError(
        f"A schema is a StructType, text such as 'id int', or a list of names, but this is {described(schema)}.",
        "NOT_LIST_OR_NONE_OR_STRUCT",
    )


class Layout(NamedTuple):
    """How records are read, and what the DataFrame is called. It travels to the executors for an RDD."""

    schema: StructType
    record_type: StructType | None
    """With the names by which dicts are read. `None` if each record is the value of the only column."""
    checks_types: bool

    @classmethod
    def declared(cls, data_type: DataType, checks_types: bool) -> "Layout":
        if isinstance(data_type, StructType):
            return cls(data_type, data_type, checks_types)
        return cls(StructType([StructField("value", data_type)]), None, checks_types)

    @classmethod
    def inferred(cls, found: StructType, names: list[str] | None) -> "Layout":
        names = names or []
        if len(names) > len(found):
            raise IndexError(f"{len(names)} names were given, but the rows have {len(found)} values.")
        renamed = [StructField(name, field.dataType) for name, field in zip(names, found, strict=False)]
        return cls(StructType(renamed + found.fields[len(names) :]), found, False)

    def for_engine(self) -> tuple[list[Any], list[Any]]:
        """The schema, and the annotations of its columns."""
        struct, annotations = declared_to_engine(self.schema)
        return struct["fields"], annotations["parts"]

    def pack(self, records: Sequence[Any], coercion: Coercion | None = None) -> bytes:
        columns = [records]
        if self.record_type is not None:
            verify_records(records, self.checks_types)
            columns = columns_of(records, self.record_type)
        verify_columns(columns, self.schema, self.checks_types)
        data_types = [field.dataType for field in self.schema]
        return pack_columns(len(records), columns, data_types, coercion or JavaCoercion(SOURCE, python_text))

    def pack_unseen(self, records: Sequence[Any]) -> bytes:
        """For records that the schema was not inferred from, which may have keys that it lacks."""
        coercion = JavaCoercion(SOURCE, python_text)
        if self.record_type and dict in classes_in(records):
            keys = set().union(*(record for record in records if type(record) is dict))
            if not keys <= {*self.record_type.names}:
                coercion.notify(
                    "dicts with keys that the first rows lack. As in Spark, those keys were left out. "
                    "Give a schema, or samplingRatio=1."
                )
        return self.pack(records, coercion)
