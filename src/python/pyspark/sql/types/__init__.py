"""The types of columns, and `Row`."""

from _kindling.missing import stand_ins
from pyspark.sql.types.atomic import (
    AtomicType as AtomicType,
)
from pyspark.sql.types.atomic import (
    BinaryType,
    BooleanType,
    ByteType,
    CharType,
    DecimalType,
    DoubleType,
    FloatType,
    IntegerType,
    LongType,
    NullType,
    ShortType,
    StringType,
    VarcharType,
)
from pyspark.sql.types.atomic import (
    FractionalType as FractionalType,
)
from pyspark.sql.types.atomic import (
    IntegralType as IntegralType,
)
from pyspark.sql.types.atomic import (
    NumericType as NumericType,
)
from pyspark.sql.types.base import DataType
from pyspark.sql.types.containers import ArrayType, MapType
from pyspark.sql.types.row import Row
from pyspark.sql.types.structs import StructField, StructType
from pyspark.sql.types.times import (
    AnsiIntervalType as AnsiIntervalType,
)
from pyspark.sql.types.times import (
    CalendarIntervalType,
    DateType,
    DayTimeIntervalType,
    TimestampNTZType,
    TimestampType,
    YearMonthIntervalType,
)
from pyspark.sql.types.times import (
    DatetimeType as DatetimeType,
)

__all__ = [
    "ArrayType",
    "BinaryType",
    "BooleanType",
    "ByteType",
    "CalendarIntervalType",
    "CharType",
    "DataType",
    "DateType",
    "DayTimeIntervalType",
    "DecimalType",
    "DoubleType",
    "FloatType",
    "IntegerType",
    "LongType",
    "MapType",
    "NullType",
    "Row",
    "ShortType",
    "StringType",
    "StructField",
    "StructType",
    "TimestampNTZType",
    "TimestampType",
    "VarcharType",
    "YearMonthIntervalType",
]

# Programs print these classes, and pickles name them, as members of this module.
for _name in __all__:
    globals()[_name].__module__ = __name__

_MISSING = stand_ins(
    __name__,
    {
        "TimeType": "Keep a time of day in a TimestampNTZType, a DayTimeIntervalType or a StringType.",
        "VariantType VariantVal": "Keep the JSON as text, and read it with from_json or get_json_object.",
        "Geography GeographyType Geometry GeometryType": "Keep coordinates in columns of DoubleType.",
        "UserDefinedType": "Keep the object's parts in a StructType.",
    },
)
globals().update(_MISSING)
__all__ += _MISSING.keys() - {"UserDefinedType"}  # pyright: ignore[reportUnsupportedDunderAll]
