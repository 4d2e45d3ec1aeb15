"""PySpark's API, on Kindling's engine."""

import importlib
from typing import Any

from _kindling import missing_modules
from _kindling.missing import stand_ins
from pyspark.accumulators import Accumulator, AccumulatorParam
from pyspark.conf import SparkConf
from pyspark.core.broadcast import Broadcast
from pyspark.core.context import SparkContext
from pyspark.core.files import SparkFiles
from pyspark.core.rdd import RDD
from pyspark.serializers import CPickleSerializer, MarshalSerializer
from pyspark.storagelevel import StorageLevel
from pyspark.taskcontext import TaskContext
from pyspark.version import __version__

missing_modules.install()

_MISSING = stand_ins(
    __name__,
    {
        "StatusTracker SparkJobInfo SparkStageInfo Profiler BasicProfiler": "The monitor shows each job and task.",
        "RDDBarrier BarrierTaskContext BarrierTaskInfo": "Tasks cannot wait for each other. Use a job for each round.",
        "InheritableThread inheritable_thread_target": "Python has one thread here, so run the jobs one after another.",
    },
)
globals().update(_MISSING)

__all__ = [
    "RDD",
    "Accumulator",
    "AccumulatorParam",
    "Broadcast",
    "CPickleSerializer",
    "MarshalSerializer",
    "SparkConf",
    "SparkContext",
    "SparkFiles",
    "StorageLevel",
    "TaskContext",
    "__version__",
]
__all__ += list(_MISSING)  # pyright: ignore[reportUnsupportedDunderAll]


def __getattr__(name: str) -> Any:
    """PySpark has these here too. An executor that runs no SQL need not import them."""
    if name == "sql":
        return importlib.import_module("pyspark.sql")
    if name in ("Row", "SQLContext", "HiveContext"):
        return getattr(importlib.import_module("pyspark.sql"), name)
    raise AttributeError(f"module 'pyspark' has no attribute '{name}'")
