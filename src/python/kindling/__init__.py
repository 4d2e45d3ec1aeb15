"""What Kindling has beside PySpark: graphs, plots, recommenders, tuning, checks, controls and the cluster."""

from typing import TYPE_CHECKING, Any

import pyspark as _pyspark  # noqa: F401 -- it and `_kindling` import each other, so it must come first
from _kindling.missing import stand_ins as _stand_ins
from kindling import _namespaces
from kindling._check import check
from kindling._input import input
from kindling._plot import Plot
from kindling._tables import display, filterRows, sample
from kindling._tuning import forecast, tune

if TYPE_CHECKING:
    ALS: Any = ...
    Graph: Any = ...
    RealtimeRecommender: Any = ...
    Recommender: Any = ...
    SVDPlusPlus: Any = ...
    cluster: Any = ...
    read: Any = ...
    storage: Any = ...

__all__ = [
    "ALS",
    "Graph",
    "Plot",
    "RealtimeRecommender",
    "Recommender",
    "SVDPlusPlus",
    "check",
    "cluster",
    "display",
    "filterRows",
    "forecast",
    "input",
    "read",
    "sample",
    "storage",
    "tune",
]

globals().update(
    _stand_ins(
        __name__,
        {
            "db": "Collections are in TypeScript cells, from spark.db. Their DataFrames are variables in Python too.",
            "stream streams": "Streams are in TypeScript cells, from spark.readStream.",
        },
    )
)


def __getattr__(name: str) -> Any:
    if name not in _namespaces.SOURCES:
        raise AttributeError(f"module 'kindling' has no attribute '{name}'", name=name)
    namespace = globals()[name] = _namespaces.make(name)
    return namespace


def __dir__() -> list[str]:
    return __all__
