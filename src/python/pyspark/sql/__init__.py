"""DataFrames and SQL."""

import importlib
from typing import TYPE_CHECKING, Any

from _kindling.missing import stand_ins

if TYPE_CHECKING:
    from pyspark.sql.catalog import Catalog
    from pyspark.sql.column import Column
    from pyspark.sql.context import HiveContext, SQLContext
    from pyspark.sql.dataframe import DataFrame, DataFrameNaFunctions, DataFrameStatFunctions
    from pyspark.sql.group import GroupedData
    from pyspark.sql.observation import Observation
    from pyspark.sql.readwriter import DataFrameReader, DataFrameWriter
    from pyspark.sql.session import SparkSession
    from pyspark.sql.types import Row
    from pyspark.sql.udf import UDFRegistration
    from pyspark.sql.utils import is_remote
    from pyspark.sql.window import Window, WindowSpec

__all__ = [
    "Catalog",
    "Column",
    "DataFrame",
    "DataFrameNaFunctions",
    "DataFrameReader",
    "DataFrameStatFunctions",
    "DataFrameWriter",
    "GroupedData",
    "HiveContext",
    "Observation",
    "Row",
    "SQLContext",
    "SparkSession",
    "UDFRegistration",
    "Window",
    "WindowSpec",
    "is_remote",
]

_NAMES_BY_MODULE = {
    "catalog": "Catalog",
    "column": "Column",
    "conf": "",
    "context": "SQLContext HiveContext",
    "dataframe": "DataFrame DataFrameNaFunctions DataFrameStatFunctions",
    "functions": "",
    "group": "GroupedData",
    "observation": "Observation",
    "readwriter": "DataFrameReader DataFrameWriter",
    "session": "SparkSession",
    "types": "Row",
    "udf": "UDFRegistration",
    "utils": "is_remote",
    "window": "Window WindowSpec",
}

_MISSING = stand_ins(
    __name__,
    {
        "UDTFRegistration": "Use a udf that gives an array, and explode it.",
        "DataFrameWriterV2 MergeIntoWriter": "Use write.saveAsTable or write.insertInto.",
        "PandasCogroupedOps": "Use rdd.cogroup.",
        "VariantVal": "There is no variant type. Use from_json.",
        "Geography Geometry": "There are no spatial types. Keep the coordinates in columns of numbers.",
    },
)
globals().update(_MISSING)
__all__ += list(_MISSING)  # pyright: ignore[reportUnsupportedDunderAll]


def __getattr__(name: str) -> Any:
    """Imports a module when it is first used, since an executor needs little more than `Row`."""
    if name in _NAMES_BY_MODULE:
        return importlib.import_module(f"{__name__}.{name}")
    for module, names in _NAMES_BY_MODULE.items():
        if name in names.split():
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*__all__, *_NAMES_BY_MODULE})
