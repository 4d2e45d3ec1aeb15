"""Answers requests from stdin with Apache Spark, one JSON line for each. `comparison.ts` has their shapes."""

import json
import logging
import sys

from pyspark.sql import SparkSession

settings = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": "false",
    # These only make small queries quicker.
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.artifact.isolation.enabled": "false",
}
spark = SparkSession.builder.config(map=settings).getOrCreate()
spark.sparkContext.setLogLevel("OFF")
logging.disable()
# Java's own session spares each query a dozen calls between the processes.
session = spark._jsparkSession


def answer(sql, width, zone, view=None):
    session.conf().set("spark.sql.session.timeZone", zone)
    if view:
        return session.sql(sql).createOrReplaceTempView(view) or {}
    try:
        types = [field["type"] for field in json.loads(session.sql(sql).schema().json())["fields"]]
        texts = ", ".join(f"CAST(c{i} AS STRING)" for i in range(width))
        rows = session.sql(f"SELECT to_json(array({texts})) FROM ({sql})").collectAsList().toString()
        return {"types": [type_name(kind) for kind in types], "rows": [row for [row] in json.loads(rows)]}
    except Exception as error:
        return {"error": str(error).split("\n")[0]}


def type_name(kind):
    if isinstance(kind, str):
        return {"byte": "tinyint", "short": "smallint", "integer": "int", "long": "bigint"}.get(kind, kind)
    if kind["type"] == "array":
        return f"array<{type_name(kind['elementType'])}>"
    if kind["type"] == "map":
        return f"map<{type_name(kind['keyType'])},{type_name(kind['valueType'])}>"
    return "struct<" + ",".join(f"{field['name']}:{type_name(field['type'])}" for field in kind["fields"]) + ">"


for line in sys.stdin:
    print(json.dumps(answer(**json.loads(line))), flush=True)
