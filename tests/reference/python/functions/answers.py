"""What a `pyspark` answers about its functions and columns. With real PySpark, this rewrites `answers.jsonl`:

PYTHONHASHSEED=0 TZ=UTC python answers.py
"""

import datetime
import decimal
import inspect
import json
import pathlib
import re
import warnings

from pyspark.sql import Row, SparkSession, Window, types
from pyspark.sql import functions as F

SCHEMA = """i int, j int, d double, s string, b boolean, day date, t timestamp, l array<int>, m map<string,int>,
    bytes binary, st struct<f:int,g:struct<h:string>>, ll array<array<int>>, ls array<struct<k:string,v:int>>"""
DAY, TIME = datetime.date(2020, 2, 3), datetime.datetime(2021, 4, 5, 6, 7, 8)
ROW = (3, 2, 0.25, "a b", True, DAY, TIME, [2, 1], {"k": 1}, b"ab", (1, ("x",)), [[1], [2]], [("k", 1)])


def failure(error):
    return {"error": type(error).__name__}


def answer_of(frame, text):
    """The names, types and values that an expression gives, or the class of its error."""
    names = {"F": F, "W": Window, "T": types, "df": frame, "Row": Row, "datetime": datetime, "Decimal": decimal.Decimal}
    try:
        value = eval(text, names)
        if isinstance(value, str):
            return {"text": value}
        selected = frame.select(value)
        columns = [list(column) for column in selected.dtypes]
        return {"columns": columns, "rows": repr([tuple(row) for row in selected.collect()])}
    except Exception as error:
        return failure(error)


def reading_of(function, parameters, position):
    """Whether text in this position is a name or a constant, and whether a number is accepted there."""

    def usual(parameter):
        if parameter.name in ("f", "merge", "finish", "comparator"):
            return lambda x: x
        return {"options": {}, "numBits": 256}.get(parameter.name, parameter.default)

    def text_with(value):
        # Each other argument gets the first value that the function accepts.
        for other in (F.col("other"), "other", 1, 0.5):
            args = [usual(p) for p in parameters]
            args = [
                other if arg is inspect.Parameter.empty or (arg is None and i < position) else arg
                for i, arg in enumerate(args)
            ]
            args[position] = value
            try:
                return repr(function(*args))[len("Column<'") : -len("'>")]
            except Exception:
                continue
        return ""

    text = text_with("marker")
    return ("constant" if "'marker'" in text else "name" if "marker" in text else "neither") + (
        " or number" if re.search(r"\b256", text_with(256)) else ""
    )


def signature_of(name):
    function = getattr(F, name)
    parameters = list(inspect.signature(function).parameters.values())
    return [
        [str(parameter.replace(annotation=parameter.empty)), reading_of(function, parameters, position)]
        for position, parameter in enumerate(parameters)
    ]


def answer(spark, questions):
    frame = spark.createDataFrame([ROW], SCHEMA)
    for question in questions:
        if question == "names":
            yield sorted(F.__all__)
        else:
            yield signature_of(question) if question.isidentifier() else answer_of(frame, question)


if __name__ == "__main__" and "spark" not in globals():
    warnings.simplefilter("ignore")
    path = pathlib.Path(__file__).with_name("answers.jsonl")
    asked = [json.loads(line)[0] for line in path.read_text().splitlines()]
    builder = SparkSession.builder.master("local[1]").config("spark.sql.shuffle.partitions", "1")
    session = builder.config("spark.ui.enabled", "false").getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    path.write_text("".join(f"{json.dumps(pair)}\n" for pair in zip(asked, answer(session, asked), strict=True)))
