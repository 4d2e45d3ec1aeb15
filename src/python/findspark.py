"""Stands in for the package that finds an installed Spark. Here `pyspark` is always on the path."""

import os


def find() -> str:
    """The folder that holds `pyspark`."""
    return os.path.dirname(__file__)


def init(spark_home: str | None = None, python_path: str | None = None, *args: object, **kwargs: object) -> None:
    """Does nothing, since there is nothing to find."""
