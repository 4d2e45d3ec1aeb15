"""Writes tables, and prints the files. `writing.txt` is what PySpark 4.1.2 prints, in UTC."""

import glob
import gzip
import os
import re

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
TEXTS = "('a'), (' b '), (''), (NULL), ('c,d'), ('e\"f'), ('g\\\\h'), ('i\\nj'), ('#k'), ('\"l'), ('007'), ('  ')"
texts = spark.sql(f"SELECT t AS `the text`, t AS `#, too` FROM VALUES {TEXTS} v(t)").coalesce(1)
every = spark.sql("""
    SELECT 1Y a, 2S b, 3 c, 4L d, float(0.1) e, 1e7 f, 1.50 g, true h, DATE '2024-01-02' i,
        TIMESTAMP '2024-01-02 03:04:05.678901' j, TIMESTAMP_NTZ '2024-01-02 03:04:05' k, int(NULL) l, double('NaN') m
""")
nested = spark.sql("SELECT array(1, NULL) a, map('k', 2S) b, named_struct('x', float(1), 'y', int(NULL)) c, X'0001' d")
sales = spark.range(0, 4, 1, 1).selectExpr(
    "int(id) id", "2020 + id % 2 year", "nullif('a/b', if(id = 3, 'a/b', '')) city"
)


def listing(folder):
    """The files of a folder and their text, without checksums and the random part of a name."""
    found = []
    for path in sorted(glob.glob(f"{folder}/**", recursive=True)):
        if os.path.isfile(path):
            with (gzip.open if path.endswith(".gz") else open)(path, "rb") as file:
                content = "..." if path.endswith(".parquet") else file.read()
            found.append((re.sub(r"part-[^/]*c000", "part", os.path.relpath(path, folder)), content))
    return sorted(found)


def attempt(label, action):
    try:
        print(f"{label}:", action())
    except Exception as error:
        print(f"{label}:", type(error).__name__, re.sub("_LEGACY.*", "None", str(error.getCondition())))


def write(label, frame, format, **options):
    folder = f"out/{label.replace(' ', '-')}"
    attempt(label, lambda: frame.write.save(folder, format, **options) or listing(folder))


def rows(frame):
    return frame.dtypes, sorted(map(repr, frame.collect()))


write("csv", texts, "csv")
write("csv header", texts, "csv", header=True, sep=";", nullValue="NA", emptyValue="-")
write("csv all quoted", texts, "csv", header=True, quoteAll=True, escape='"', lineSep="\r\n")
write("csv untrimmed", texts, "csv", ignoreLeadingWhiteSpace=False, ignoreTrailingWhiteSpace=False, escapeQuotes=False)
write("csv unquoted", texts, "csv", quote="")
write("csv one column", texts.select("the text"), "csv")
write("csv types", every, "csv", compression="gzip")
write("csv formats", every, "csv", dateFormat="dd/MM/yy", timestampFormat="HH:mm", timeZone="Asia/Tokyo")
write("csv nested", nested, "csv")
write("csv no rows", sales.limit(0), "csv", header=True)
write("csv by value", sales, "csv", partitionBy=["year", "city"], header=True)
write("json", texts, "json")
write("json types", every, "json")
write("json nested", nested, "json")
write("json nulls", nested, "json", ignoreNullFields=False, lineSep=";")
write("text", texts.select("the text"), "text", lineSep="|")
write("text of two", texts, "text")
write("text of numbers", sales.select("id"), "text")
write("parquet", every, "parquet")
write("repeated name", sales.select("id", "id"), "parquet")
write("unknown key", sales, "parquet", partitionBy="month")
write("csv", texts, "csv")
write("csv", sales, "csv", mode="ignore")
write("csv", sales, "csv", mode="overwrite")
write("csv", sales.select("id"), "csv", mode="append", header=True)
attempt("unknown mode", lambda: sales.write.mode("replace").csv("out/never"))
attempt("parts", lambda: spark.range(30).repartition(3).write.json("out/parts") or len(glob.glob("out/parts/part-*")))
attempt("one part", lambda: sales.groupBy("id").count().write.csv("out/one") or len(glob.glob("out/one/part-00000-*")))

attempt("parquet types", lambda: rows(spark.read.parquet("out/parquet")))
attempt("parquet nested", lambda: nested.write.parquet("out/nested") or rows(spark.read.load("out/nested")))
attempt("parquet schema", lambda: rows(spark.read.schema("C long, z string, a byte").parquet("out/parquet")))
attempt(
    "parquet keys", lambda: sales.write.partitionBy("year").parquet("out/keys") or rows(spark.read.load("out/keys"))
)
attempt("parquet base", lambda: rows(spark.read.option("basePath", "out/keys").parquet("out/keys/year=2020")))
sales.select("id", "year").write.parquet("out/merged/k=1")
sales.select("id", "city").write.parquet("out/merged/k=2")
attempt("parquet first", lambda: rows(spark.read.parquet("out/merged")))
attempt("parquet merged", lambda: rows(spark.read.parquet("out/merged", mergeSchema=True)))
dynamic = sales.filter("id = 0").write.option("partitionOverwriteMode", "dynamic")
attempt("dynamic", lambda: dynamic.parquet("out/keys", "overwrite", "year") or rows(spark.read.load("out/keys")))

attempt("table", lambda: sales.write.saveAsTable("sold") or rows(spark.read.table("sold")))
attempt("table again", lambda: sales.write.saveAsTable("sold"))
swapped = sales.filter("id = 0").select("year", "id", "city")
attempt("table by name", lambda: swapped.write.saveAsTable("sold", mode="append") or rows(spark.read.table("sold")))
attempt("table by position", lambda: swapped.write.insertInto("sold", True) or rows(spark.read.table("sold")))
keyed = sales.write.format("parquet").mode("overwrite").partitionBy("year")
attempt("table with keys", lambda: keyed.saveAsTable("sold") or rows(spark.read.table("sold")))
attempt("no table", lambda: sales.write.insertInto("unsold"))
