"""What all types share."""

import json
from typing import Any


class DataType:
    """The type of a column, or of a part of one."""

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(repr(self))

    @classmethod
    def typeName(cls) -> str:
        """The name of the kind of type, such as `long` or `array`."""
        return cls.__name__.removesuffix("Type").lower()

    def simpleString(self) -> str:
        """The type as SQL spells it, such as `array<bigint>`."""
        return self.typeName()

    def jsonValue(self) -> str | dict[str, Any]:
        """The type as the plain data of Spark's JSON form."""
        return self.simpleString()

    def json(self) -> str:
        """The type in Spark's JSON form."""
        return json.dumps(self.jsonValue(), separators=(",", ":"), sort_keys=True)

    def needConversion(self) -> bool:
        """Whether `toInternal` changes values."""
        return False

    def toInternal(self, obj: Any) -> Any:
        """A value as Spark holds it: a date, for example, as a count of days."""
        return obj

    def fromInternal(self, obj: Any) -> Any:
        """The reverse of `toInternal`."""
        return obj

    @classmethod
    def fromDDL(cls, ddl: str) -> "DataType":
        """The type that text such as `array<int>` or `id int, name string` describes."""
        from _kindling.values import parse_type

        return parse_type(ddl)

    def _as_nullable(self) -> "DataType":
        return self

    def _ddl(self) -> str:
        return self.simpleString().upper()

    def _tree_parts(self) -> list[tuple[str, "DataType", str]]:
        """The name, the type and the remark of each line that `treeString` prints below this type's."""
        return []


def check_is_type(name: str, value: object) -> None:
    """It raises `AssertionError`, as PySpark does."""
    if isinstance(value, DataType):
        return
    example = "IntegerType()"
    if isinstance(value, type) and issubclass(value, DataType):
        example = f"{value.__name__}(), with the parentheses"
    raise AssertionError(f"{name} must be a DataType, but it is {value!r}. Write, for example, {example}.")


def flag_remark(name: str, flag: bool) -> str:
    return f" ({name} = {'true' if flag else 'false'})"
