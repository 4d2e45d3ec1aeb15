"""A script for export.test.ts to submit from the folder above its own."""

import glob
import os
import shutil
import sys
from pathlib import Path

import home

from kindling import input
from pyspark.sql import SparkSession


def numbers(spark):
    return spark.range(2).coalesce(1)


def refusal(action):
    try:
        action()
    except Exception as error:
        return type(error).__name__


spark = SparkSession.builder.appName("mine").getOrCreate()
sc = spark.sparkContext
beside, above = Path(__file__).with_name("in.txt"), home.FOLDER / "in.txt"
print(Path(sys.argv[0]).name, sc.appName, sc.textFile("in.txt").collect(), beside.read_text(), above.read_text())

found = [str(path) for path in Path("old").glob("*.txt")]
for path in Path("old").iterdir():
    path.unlink()
print(found, glob.glob("old/*"))

numbers(spark).write.csv("ids", mode="overwrite")
parts, count = glob.glob("ids/part-*"), spark.read.csv("id*").count()
os.rename(parts[0], "ids.csv")
print(len(parts), count, Path("ids.csv").read_text().split())

sc.textFile("seen")
for name in ("log", "seen"):
    numbers(spark).write.csv(name, mode="append")
actions = [
    lambda name="log": numbers(spark).write.csv(name, mode="overwrite"),
    lambda: shutil.rmtree("log"),
    lambda: numbers(spark).write.csv("../seen", mode="append"),
    lambda: sc.textFile("seen"),
]
print([refusal(action) for action in actions])

os.chdir("jobs")
print(input.slider(value=1, step=0.5), input.select(options=[1.0, 2.0], value=2), sc.textFile("in.txt").collect())
