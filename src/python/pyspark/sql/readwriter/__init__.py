"""Reading and writing files and saved tables, with PySpark's defaults."""

from _kindling.missing import stand_ins
from pyspark.sql.readwriter._reader import DataFrameReader
from pyspark.sql.readwriter._writer import DataFrameWriter

__all__ = ["DataFrameReader", "DataFrameWriter"]

globals().update(stand_ins(__name__, {"DataFrameWriterV2": "Use df.write.saveAsTable or df.write.insertInto."}))
