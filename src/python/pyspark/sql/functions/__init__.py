"""The functions of columns. Most are made from the engine's table of functions, when they are first asked for."""

import importlib
from types import FunctionType
from typing import Any

from _kindling.limits import OLDER_FUNCTIONS
from pyspark.sql.column import Column as Column
from pyspark.sql.functions import _absent, _generated, _irregular, _signatures, _times

_WRITTEN = {
    name: value
    for module in (_irregular, _times)
    for name, value in vars(module).items()
    if isinstance(value, FunctionType) and value.__module__ == module.__name__ and not name.startswith("_")
}

_OF_UDFS = ["udf", "pandas_udf", "PandasUDFType", "UserDefinedFunction"]

# Programs import these from here, since PySpark's module happens to have them.
_TYPES = ["ArrayType", "ByteType", "DataType", "NumericType", "StringType", "StructType"]

_NAMES = [*_WRITTEN, *_signatures.PARAMETERS, *_absent.STAND_INS, *_OF_UDFS]

# As in PySpark, `import *` leaves Python's own `chr`, `random` and `uuid` alone, and leaves the older spellings out.
__all__ = sorted({*_NAMES} - {"chr", "random", "uuid", *OLDER_FUNCTIONS})  # pyright: ignore[reportUnsupportedDunderAll]


globals().update(_WRITTEN, **_absent.STAND_INS)


def __getattr__(name: str) -> Any:
    if name in _OF_UDFS or name in _TYPES:
        return getattr(importlib.import_module("pyspark.sql.udf" if name in _OF_UDFS else "pyspark.sql.types"), name)
    if name not in _signatures.PARAMETERS:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'", name=name)
    function = globals()[name] = _generated.generate(name)
    return function


def __dir__() -> list[str]:
    return _NAMES
