"""Starts Spark as spark-submit was told to, and with Kindling's time zone."""

import os
import time
from typing import Any

from pyspark import SparkConf, SparkContext
from pyspark.sql import SparkSession

from .locations import Locations
from .settings import SETTINGS


def start() -> SparkSession:
    return SparkSession.builder.getOrCreate()


def prepare(locations: Locations) -> None:
    os.environ["TZ"] = "UTC"
    time.tzset()
    defaults = {
        "spark.app.name": SETTINGS["title"],
        "spark.executorEnv.TZ": "UTC",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": locations.output("spark-warehouse"),
    }
    context_class: Any = SparkContext
    initialise, set_checkpoint_folder = context_class.__init__, context_class.setCheckpointDir
    context_class._ensure_initialized()
    submitted_master = SparkConf().get("spark.master")

    def new(cls: type, *_args: Any, **_kwargs: Any) -> Any:
        """As in a notebook, where `sc` is there already, a second context is the first."""
        return context_class._active_spark_context or object.__new__(cls)

    def init(
        self: Any, master: str | None = None, appName: str | None = None, *args: Any, conf: Any = None, **kwargs: Any
    ) -> None:
        if self is context_class._active_spark_context:
            return
        conf = conf or SparkConf()
        for key, value in defaults.items():
            conf.setIfMissing(key, value)
        # A notebook's "local[*]" would keep the whole job on the driver.
        initialise(self, submitted_master or master, appName, *args, conf=conf, **kwargs)

    def set_checkpoint_dir(self: Any, dirName: str) -> None:
        set_checkpoint_folder(self, locations.to_write(dirName, may_exist=True))

    context_class.__new__ = staticmethod(new)
    context_class.__init__ = init
    context_class.setCheckpointDir = set_checkpoint_dir
