"""Numbers, text and the other types that have no parts."""

from _kindling.missing import lacks
from pyspark.sql.types.base import DataType

DEFAULT_COLLATION = "UTF8_BINARY"


class NullType(DataType):
    """The type of a column that holds nothing but nulls."""

    @classmethod
    def typeName(cls) -> str:
        return "void"


class AtomicType(DataType):
    """A type that has no parts."""


class BooleanType(AtomicType):
    """True or false."""


class BinaryType(AtomicType):
    """Bytes."""


@lacks(
    {"collationProvider isUTF8BinaryCollation providerICU providerSpark providers": "Text has no collation. Use lower."}
)
class StringType(AtomicType):
    """Text."""

    def __init__(self, collation: str = DEFAULT_COLLATION) -> None:
        if collation != DEFAULT_COLLATION:
            from _kindling.missing import unsupported

            raise unsupported(f"the collation {collation}", "To ignore case, compare the results of lower().")
        self.collation = collation


class _BoundedText(AtomicType):
    def __init__(self, length: int) -> None:
        self.length = length

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.length})"

    def simpleString(self) -> str:
        return f"{self.typeName()}({self.length})"


class CharType(_BoundedText):
    """Text of a fixed length."""


class VarcharType(_BoundedText):
    """Text of a limited length."""


class NumericType(AtomicType):
    """A number."""


class IntegralType(NumericType):
    """A whole number."""

    _bits: int
    _sql_name: str

    def simpleString(self) -> str:
        return self._sql_name

    def jsonValue(self) -> str:
        return self.typeName()


class ByteType(IntegralType):
    """A whole number of 8 bits."""

    _bits, _sql_name = 8, "tinyint"


class ShortType(IntegralType):
    """A whole number of 16 bits."""

    _bits, _sql_name = 16, "smallint"


class IntegerType(IntegralType):
    """A whole number of 32 bits."""

    _bits, _sql_name = 32, "int"


class LongType(IntegralType):
    """A whole number of 64 bits."""

    _bits, _sql_name = 64, "bigint"


class FractionalType(NumericType):
    """A number that may have a fraction."""


class FloatType(FractionalType):
    """A floating-point number of 32 bits."""


class DoubleType(FractionalType):
    """A floating-point number of 64 bits, as Python's `float` is."""


class DecimalType(FractionalType):
    """An exact number of up to `precision` digits, of which `scale` follow the point."""

    def __init__(self, precision: int = 10, scale: int = 0) -> None:
        self.precision = precision
        self.scale = scale

    def __repr__(self) -> str:
        return f"DecimalType({self.precision},{self.scale})"

    def simpleString(self) -> str:
        return f"decimal({self.precision},{self.scale})"
