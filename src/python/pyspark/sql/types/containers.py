"""Arrays and maps."""

from typing import Any

from _kindling.missing import refuse_arguments
from pyspark.sql.types.base import DataType, check_is_type, flag_remark


class ArrayType(DataType):
    """A list of values of one type."""

    def __init__(self, elementType: DataType, containsNull: bool = True) -> None:
        check_is_type("elementType", elementType)
        self.elementType = elementType
        self.containsNull = containsNull

    def __repr__(self) -> str:
        return f"ArrayType({self.elementType!r}, {self.containsNull})"

    def simpleString(self) -> str:
        return f"array<{self.elementType.simpleString()}>"

    def jsonValue(self) -> dict[str, Any]:
        return {"type": "array", "elementType": self.elementType.jsonValue(), "containsNull": self.containsNull}

    @classmethod
    def fromJson(
        cls, json: dict[str, Any], fieldPath: str = "", collationsMap: dict[str, str] | None = None
    ) -> "ArrayType":
        """The reverse of `jsonValue`."""
        from pyspark.sql.types.json_form import type_from_json

        refuse_arguments("fromJson", "Text is always compared by its code points.", collationsMap=collationsMap or None)
        return cls(type_from_json(json["elementType"]), json["containsNull"])

    def toNullable(self) -> "ArrayType":
        """The same type, in which every part may be null."""
        return ArrayType(self.elementType._as_nullable())

    def needConversion(self) -> bool:
        return self.elementType.needConversion()

    def toInternal(self, obj: Any) -> Any:
        return obj and [self.elementType.toInternal(element) for element in obj]

    def fromInternal(self, obj: Any) -> Any:
        return obj and [self.elementType.fromInternal(element) for element in obj]

    def _as_nullable(self) -> DataType:
        return self.toNullable()

    def _ddl(self) -> str:
        return f"ARRAY<{self.elementType._ddl()}>"

    def _tree_parts(self) -> list[tuple[str, DataType, str]]:
        return [("element", self.elementType, flag_remark("containsNull", self.containsNull))]


class MapType(DataType):
    """A dict whose keys have one type, and whose values another."""

    def __init__(self, keyType: DataType, valueType: DataType, valueContainsNull: bool = True) -> None:
        check_is_type("keyType", keyType)
        check_is_type("valueType", valueType)
        self.keyType = keyType
        self.valueType = valueType
        self.valueContainsNull = valueContainsNull

    def __repr__(self) -> str:
        return f"MapType({self.keyType!r}, {self.valueType!r}, {self.valueContainsNull})"

    def simpleString(self) -> str:
        return f"map<{self.keyType.simpleString()},{self.valueType.simpleString()}>"

    def jsonValue(self) -> dict[str, Any]:
        return {
            "type": "map",
            "keyType": self.keyType.jsonValue(),
            "valueType": self.valueType.jsonValue(),
            "valueContainsNull": self.valueContainsNull,
        }

    @classmethod
    def fromJson(
        cls, json: dict[str, Any], fieldPath: str = "", collationsMap: dict[str, str] | None = None
    ) -> "MapType":
        """The reverse of `jsonValue`."""
        from pyspark.sql.types.json_form import type_from_json

        refuse_arguments("fromJson", "Text is always compared by its code points.", collationsMap=collationsMap or None)
        return cls(type_from_json(json["keyType"]), type_from_json(json["valueType"]), json["valueContainsNull"])

    def toNullable(self) -> "MapType":
        """The same type, in which every part but the keys may be null."""
        return MapType(self.keyType._as_nullable(), self.valueType._as_nullable())

    def needConversion(self) -> bool:
        return self.keyType.needConversion() or self.valueType.needConversion()

    def toInternal(self, obj: Any) -> Any:
        return obj and {self.keyType.toInternal(key): self.valueType.toInternal(item) for key, item in obj.items()}

    def fromInternal(self, obj: Any) -> Any:
        return obj and {self.keyType.fromInternal(key): self.valueType.fromInternal(item) for key, item in obj.items()}

    def _as_nullable(self) -> DataType:
        return self.toNullable()

    def _ddl(self) -> str:
        return f"MAP<{self.keyType._ddl()}, {self.valueType._ddl()}>"

    def _tree_parts(self) -> list[tuple[str, DataType, str]]:
        remark = flag_remark("valueContainsNull", self.valueContainsNull)
        return [("key", self.keyType, ""), ("value", self.valueType, remark)]
