"""Prints a line for each of PySpark's classes and modules: its counterpart in Kindling, then its public names."""

import inspect

import pyspark
from pyspark import sql, streaming
from pyspark.ml import evaluation, recommendation, tuning
from pyspark.mllib import recommendation as mllib
from pyspark.sql import functions, types

CLASSES = {
    "spark": [sql.SparkSession],
    "sc": [pyspark.SparkContext],
    "Catalog": [sql.Catalog],
    "DataFrame": [sql.DataFrame],
    "Column": [sql.Column],
    "GroupedData": [sql.GroupedData],
    "MissingValues": [sql.DataFrameNaFunctions],
    "DataFrameStatFunctions": [sql.DataFrameStatFunctions],
    "UDFRegistration": [sql.UDFRegistration],
    "Window": [sql.Window, sql.WindowSpec],
    "DataFrameReader": [sql.DataFrameReader],
    "DataFrameWriter": [sql.DataFrameWriter],
    "RDD": [pyspark.RDD],
    "Broadcast": [pyspark.Broadcast],
    "Accumulator": [pyspark.Accumulator],
    "ALS": [recommendation.ALS, mllib.ALS],
    "FactorModel": [recommendation.ALSModel, mllib.MatrixFactorizationModel],
    "StreamReader": [sql.streaming.DataStreamReader],
    "Stream": [streaming.DStream, sql.streaming.DataStreamWriter],
    "StreamingQuery": [sql.streaming.StreamingQuery],
}

for owner, classes in CLASSES.items():
    print(owner, *(name for one in classes for name in dir(one) if not name.startswith("_")))

FUNCTIONS = [name for name in functions.__all__ if inspect.isfunction(getattr(functions, name))]
print("F", *FUNCTIONS)
MODULES = [pyspark, sql, types, streaming, recommendation, mllib, evaluation, tuning]
print("global", *FUNCTIONS, *(name for module in MODULES for name in module.__all__ if not name.startswith("_")))
