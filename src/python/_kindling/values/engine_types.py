"""Types as the engine has them (`engine/data/columns/types.ts`), and back."""

import json
from typing import Any

from _kindling import bridge
from _kindling.missing import unsupported
from pyspark.errors import AnalysisException, PySparkTypeError
from pyspark.sql import types
from pyspark.sql.types import AnsiIntervalType, ArrayType, DataType, DecimalType, MapType, StructField, StructType

_MAX_PRECISION = 38

_SIMPLE_TYPES: dict[str, type[DataType]] = {
    "null": types.NullType,
    "boolean": types.BooleanType,
    "string": types.StringType,
    "binary": types.BinaryType,
    "byte": types.ByteType,
    "short": types.ShortType,
    "int": types.IntegerType,
    "long": types.LongType,
    "float": types.FloatType,
    "double": types.DoubleType,
    "date": types.DateType,
    "timestamp": types.TimestampType,
    "timestamp_ntz": types.TimestampNTZType,
    "calendar_interval": types.CalendarIntervalType,
}
_INTERVALS: dict[str, type[AnsiIntervalType]] = {
    "year_month_interval": types.YearMonthIntervalType,
    "day_time_interval": types.DayTimeIntervalType,
}
_KINDS = {data_type: kind for kind, data_type in (_SIMPLE_TYPES | _INTERVALS).items()}


def type_to_engine(data_type: DataType) -> dict[str, Any]:
    """A schema for the engine is the `fields` of a struct's."""
    match data_type:
        case StructType():
            fields = [{"name": field.name, "type": type_to_engine(field.dataType)} for field in data_type]
            return {"kind": "struct", "fields": fields}
        case ArrayType():
            return {"kind": "array", "element": type_to_engine(data_type.elementType)}
        case MapType(keyType=key, valueType=value):
            return {"kind": "map", "key": type_to_engine(key), "value": type_to_engine(value)}
        case DecimalType(precision=precision, scale=scale):
            if not (1 <= precision <= _MAX_PRECISION and 0 <= scale <= precision):
                raise AnalysisException(
                    f"A decimal has 1 to {_MAX_PRECISION} digits, and at most that many after the point, but this is "
                    f"{data_type.simpleString()}."
                )
            return {"kind": "decimal", "precision": precision, "scale": scale}
        case AnsiIntervalType(_units=units, startField=start, endField=end):
            return {"kind": _KINDS[type(data_type)], "start": units[start], "end": units[end]}
        case types.CharType() | types.VarcharType():
            return {"kind": "string"}
    if type(data_type) not in _KINDS:
        raise PySparkTypeError(f"A type such as IntegerType() is needed here, but it is {data_type!r}.", "NOT_DATATYPE")
    return {"kind": _KINDS[type(data_type)]}


def declared_to_engine(data_type: DataType) -> tuple[dict[str, Any], dict[str, Any]]:
    """The type of values that come from Python, and its annotations."""
    return type_to_engine(data_type), _annotations_of(data_type)


def _annotations_of(data_type: DataType, is_nullable: bool = True) -> dict[str, Any]:
    """What a type says beside the engine's: see `Annotations` in `engine/data/columns/annotations.ts`."""
    match data_type:
        case StructType():
            parts = [
                _annotations_of(field.dataType, field.nullable)
                | ({"metadata": json.dumps(field.metadata)} if field.metadata else {})
                for field in data_type
            ]
        case ArrayType():
            parts = [_annotations_of(data_type.elementType, data_type.containsNull)]
        case MapType():
            value = _annotations_of(data_type.valueType, data_type.valueContainsNull)
            parts = [_annotations_of(data_type.keyType, False), value]
        case types.CharType() | types.VarcharType():
            raise AnalysisException(
                f"Python's values cannot have the type {data_type.simpleString()}. Use StringType().",
                "UNSUPPORTED_CHAR_OR_VARCHAR_AS_STRING",
            )
        case _:
            parts = []
    return {"isNullable": bool(is_nullable), "parts": parts}


def type_from_engine(plain: dict[str, Any] | list[dict[str, Any]], annotations: dict[str, Any] | None = None) -> Any:
    """A schema gives a `StructType`. Its fields may carry `annotations`, without which all may be null."""
    if isinstance(plain, list):
        return StructType([_field_of(field["name"], field["type"], field.get("annotations")) for field in plain])

    def part(position: int, name: str, part_type: dict[str, Any]) -> StructField:
        parts = annotations["parts"] if annotations else []
        return _field_of(name, part_type, parts[position] if position < len(parts) else None)

    match kind := plain["kind"]:
        case "struct":
            return StructType([part(i, field["name"], field["type"]) for i, field in enumerate(plain["fields"])])
        case "array":
            element = part(0, "element", plain["element"])
            return ArrayType(element.dataType, element.nullable)
        case "map":
            value = part(1, "value", plain["value"])
            return MapType(part(0, "key", plain["key"]).dataType, value.dataType, value.nullable)
        case "decimal":
            return DecimalType(plain["precision"], plain["scale"])
        case "object":
            raise unsupported(
                "Python values for a column of JavaScript objects", "Drop the column, or convert it in TypeScript."
            )
    if interval := _INTERVALS.get(kind):
        return interval(interval._units.index(plain["start"]), interval._units.index(plain["end"]))
    return _SIMPLE_TYPES[kind]()


def _field_of(name: str, plain: dict[str, Any], annotations: dict[str, Any] | None) -> StructField:
    known = annotations or {}
    metadata = json.loads(known.get("metadata") or "{}")
    return StructField(name, type_from_engine(plain, annotations), known.get("isNullable", True), metadata)


def parse_type(ddl: str) -> DataType:
    """Reads a type such as `array<int>`, or a schema such as `id int NOT NULL, name string`."""
    return type_from_engine(*bridge.call("values.parseType", ddl))
