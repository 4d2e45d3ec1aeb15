"""Structs, which are also the schemas of DataFrames."""

from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, overload

from _kindling.missing import lacks
from pyspark.errors import PySparkIndexError, PySparkKeyError, PySparkTypeError, PySparkValueError
from pyspark.sql.types.base import DataType, check_is_type, flag_remark
from pyspark.sql.types.row import Row, named_row

_ALL_LEVELS = 2**31 - 1
_VISIBLE_CONTROLS = str.maketrans(dict(zip("\n\r\t\f\b\v\a", (f"\\{letter}" for letter in "nrtfbva"), strict=True)))


@lacks({"getCollationMetadata getCollationsMap schemaCollationValue": "Text is always compared by its code points."})
class StructField(DataType):
    """A column of a schema, or a field of a struct."""

    def __init__(
        self, name: str, dataType: DataType, nullable: bool = True, metadata: dict[str, Any] | None = None
    ) -> None:
        check_is_type("dataType", dataType)
        if not isinstance(name, str):
            raise AssertionError(f"The name of a field must be a str, but it is {name!r}.")
        self.name = name
        self.dataType = dataType
        self.nullable = nullable
        self.metadata = metadata or {}

    def __repr__(self) -> str:
        return f"StructField('{self.name}', {self.dataType!r}, {self.nullable})"

    @classmethod
    def typeName(cls) -> NoReturn:
        raise PySparkTypeError("A field is no type. Use field.dataType.typeName().", "INVALID_TYPENAME_CALL")

    def simpleString(self) -> str:
        return f"{self.name}:{self.dataType.simpleString()}"

    def jsonValue(self) -> dict[str, Any]:
        data_type = self.dataType.jsonValue()
        return {"name": self.name, "type": data_type, "nullable": self.nullable, "metadata": self.metadata}

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> "StructField":
        """The reverse of `jsonValue`."""
        from pyspark.sql.types.json_form import type_from_json

        return cls(json["name"], type_from_json(json["type"]), json.get("nullable", True), json.get("metadata"))

    def needConversion(self) -> bool:
        return self.dataType.needConversion()

    def toInternal(self, obj: Any) -> Any:
        return self.dataType.toInternal(obj)

    def fromInternal(self, obj: Any) -> Any:
        return self.dataType.fromInternal(obj)

    def _definition(self, separator: str) -> str:
        is_plain = self.name.isascii() and self.name.isidentifier()
        name = self.name if is_plain else "`" + self.name.replace("`", "``") + "`"
        text = f"{name}{separator}{self.dataType._ddl()}{'' if self.nullable else ' NOT NULL'}"
        if "comment" not in self.metadata:
            return text
        comment = str(self.metadata["comment"]).replace("'", "\\'")
        return f"{text} COMMENT '{comment}'"


class StructType(DataType):
    """Named fields in order: the type of a `Row`."""

    def __init__(self, fields: list[StructField] | None = None) -> None:
        self.fields = fields or []
        for field in self.fields:
            if not isinstance(field, StructField):
                raise AssertionError(f"A StructType is made of a list of StructField, but this one has {field!r}.")
        self.names = self.fieldNames()

    def __repr__(self) -> str:
        return f"StructType([{', '.join(map(repr, self.fields))}])"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StructType) and list(other) == list(self)

    __hash__ = DataType.__hash__

    def __iter__(self) -> Iterator[StructField]:
        return iter(self.fields)

    def __len__(self) -> int:
        return len(self.fields)

    @overload
    def __getitem__(self, key: str | int) -> StructField: ...
    @overload
    def __getitem__(self, key: slice) -> "StructType": ...
    def __getitem__(self, key: str | int | slice) -> "StructField | StructType":
        if isinstance(key, slice):
            return StructType(self.fields[key])
        if isinstance(key, str):
            if key not in (names := self.fieldNames()):
                raise PySparkKeyError(f"There is no field {key!r}. The fields are {names}.", "KEY_NOT_EXISTS")
            return self.fields[names.index(key)]
        if not isinstance(key, int):
            raise PySparkTypeError(
                f"A field is found by a name, a position or a slice, but this is {key!r}.", "NOT_INT_OR_SLICE_OR_STR"
            )
        if not -len(self) <= key < len(self):
            raise PySparkIndexError(f"There is no field at {key}: there are {len(self)}.", "INDEX_OUT_OF_RANGE")
        return self.fields[key]

    def add(
        self,
        field: str | StructField,
        data_type: str | DataType | None = None,
        nullable: bool = True,
        metadata: dict[str, Any] | None = None,
    ) -> "StructType":
        """Adds a field at the end, and gives this same schema."""
        if not isinstance(field, StructField):
            if data_type is None:
                raise PySparkValueError(f"The field {field!r} needs a data_type.", "ARGUMENT_REQUIRED")
            if isinstance(data_type, str):
                from pyspark.sql.types.json_form import type_from_json

                data_type = type_from_json(data_type)
            field = StructField(field, data_type, nullable, metadata)
        self.fields.append(field)
        self.names.append(field.name)
        return self

    def fieldNames(self) -> list[str]:
        """The names of the fields."""
        return [field.name for field in self.fields]

    def simpleString(self) -> str:
        return f"struct<{','.join(field.simpleString() for field in self.fields)}>"

    def jsonValue(self) -> dict[str, Any]:
        return {"type": "struct", "fields": [field.jsonValue() for field in self.fields]}

    @classmethod
    def fromJson(cls, json: dict[str, Any]) -> "StructType":
        """The reverse of `jsonValue`."""
        return cls([StructField.fromJson(field) for field in json["fields"]])

    def toDDL(self) -> str:
        """The fields as SQL declares columns, as in `id INT NOT NULL,name STRING`."""
        return ",".join(field._definition(" ") for field in self.fields)

    def treeString(self, maxDepth: int = _ALL_LEVELS) -> str:
        """The text that `printSchema` prints, down to `maxDepth` levels."""
        return "".join(["root\n", *_tree_lines(self, " |", maxDepth if maxDepth > 0 else _ALL_LEVELS)])

    def toNullable(self) -> "StructType":
        """The same schema, in which every part may be null."""
        return StructType([StructField(f.name, f.dataType._as_nullable(), True, f.metadata) for f in self.fields])

    def needConversion(self) -> bool:
        return True

    def toInternal(self, obj: Any) -> tuple[Any, ...] | None:
        if obj is None:
            return None
        return tuple(field.toInternal(value) for field, value in zip(self.fields, self._values_of(obj), strict=False))

    def fromInternal(self, obj: Any) -> Row | None:
        if obj is None or isinstance(obj, Row):
            return obj
        values = (field.fromInternal(value) for field, value in zip(self.fields, obj, strict=False))
        return named_row(self.fieldNames(), values)

    def _values_of(self, record: object) -> Sequence[Any]:
        """Tuples, lists and rows are read by position, and dicts and other objects by name."""
        if isinstance(record, (tuple, list)):
            return record
        named = record if isinstance(record, dict) else getattr(record, "__dict__", None)
        if named is None:
            raise PySparkValueError(
                f"A {self.simpleString()} is made from a tuple, a list, a Row, a dict or an object, but this is "
                f"{record!r}.",
                "UNEXPECTED_TUPLE_WITH_STRUCT",
            )
        return [named.get(field.name) for field in self.fields]

    def _as_nullable(self) -> DataType:
        return self.toNullable()

    def _ddl(self) -> str:
        return f"STRUCT<{', '.join(field._definition(': ') for field in self.fields)}>"

    def _tree_parts(self) -> list[tuple[str, DataType, str]]:
        return [(field.name, field.dataType, flag_remark("nullable", field.nullable)) for field in self.fields]


def _tree_lines(parent: DataType, prefix: str, levels: int) -> Iterator[str]:
    for name, part, remark in parent._tree_parts():
        form = part.jsonValue()
        type_name = form if isinstance(form, str) else form["type"]
        yield f"{prefix}-- {name.translate(_VISIBLE_CONTROLS)}: {type_name}{remark}\n"
        if levels > 1:
            yield from _tree_lines(part, f"{prefix}    |", levels - 1)
