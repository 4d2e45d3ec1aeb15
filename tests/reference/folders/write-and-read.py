"""Writes partitioned folders with Spark and pyarrow, and records what Spark gives for each read in argv[1]."""

import json
import sys

import pyarrow
import pyarrow.parquet
from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.codegen.wholeStage", "false")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
    .getOrCreate()
)
sales = spark.sql(
    "SELECT * FROM VALUES (1L, 2023, 'São Paulo'), (2L, 2024, 'a/b=c%:*[x]'), (3L, 2024, NULL), (4L, NULL, 'NA') t(n, year, city)"
).coalesce(1)
sales.write.partitionBy("year", "city").parquet("spark-parquet")
sales.write.partitionBy("year", "city").json("spark-json", compression="gzip")
sales.write.partitionBy("year", "city").csv("spark-csv", header=True)
sales.selectExpr("string(n)", "city").write.partitionBy("city").text("spark-text")
spark.sql(
    """SELECT 1L n, 3000000000L big, 12345678901234567890BD huge, 1.5E-10D wide, -0.25D small, true flag,
    DATE'2024-02-29' day, TIMESTAMP'2024-02-29 10:00:01.5' at, string(NULL) nothing, 1 _k"""
).write.partitionBy("big", "huge", "wide", "small", "flag", "day", "at", "nothing", "_k").parquet("spark-typed")
arrow = pyarrow.table({"n": [1, 2, 3], "year": [2023, 2024, None], "city": ["São Paulo", "a/b=c%", "x+y"]})
pyarrow.parquet.write_to_dataset(arrow, "arrow", partition_cols=["year", "city"])

answers = []
for kind, names, *given in json.loads(sys.argv[1]):
    options = dict(*given)
    schema = options.pop("schema", None)
    table = spark.read.load(names, format=kind, schema=schema, **options)
    rows = [row[0] for row in table.selectExpr("to_json(struct(*))").collect()]
    answers.append({"columns": [" ".join(column) for column in table.dtypes], "rows": rows})
with open("answers.json", "w") as file:
    json.dump(answers, file)
