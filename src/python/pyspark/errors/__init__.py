"""The exceptions of PySpark."""

from _kindling.missing import stand_ins
from pyspark.errors.exceptions.base import *  # noqa: F403

globals().update(stand_ins(__name__, {"QueryContext QueryContextType": "The traceback has the line of an error."}))
