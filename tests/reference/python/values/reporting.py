"""How the programs in this folder print. A `.txt` is what its program printed in PySpark 4.1.2's shell, in UTC."""

from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


def case(label, compute):
    try:
        print(f"{label}: {compute()!r}")
    except Exception as error:
        condition = error.getCondition() if isinstance(error, PySparkException) else None
        print(f"{label}: {type(error).__name__} {condition}")


def fails(label, compute):
    """For an error in a task, whose class in PySpark depends on its way through Java."""
    try:
        print(f"{label}: {compute()!r}")
    except Exception:
        print(f"{label}: fails")


def contents(frame):
    return frame.schema.simpleString(), frame.collect()


def made(*args, **kwargs):
    return contents(SparkSession.active().createDataFrame(*args, **kwargs))
