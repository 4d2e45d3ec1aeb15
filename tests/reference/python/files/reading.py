"""Reads awkward files, and prints what comes of each. `reading.txt` is what PySpark 4.1.2 prints, in UTC."""

import gzip
import os

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
NAMED = {"header": True}
TYPED = {"header": True, "inferSchema": True}
RAGGED = "1,a,1.5\n2,b\n3,c,3.5,extra\nx,d,4.5\n\n5,,\n"
QUOTED = 'id,text\n1,"a,b"\n2,"say ""hi"" now"\n3,"say \\"hi\\""\n4,"two\nlines"\n5,5" disk\n6,"Al" Y\n7,""\n8, "x"\n'
BAD_JSON = '{"a": 1, "b": "x"}\n{"a": "two", "b": "y"}\n{"a": 3, "b"\n\n7\n[{"a": 4}, {"a": 5}]\n{"a": 6} {"a": 7}\n'


def report(label, read, query=None):
    try:
        frame = read()
        frame = query(frame) if query else frame
        print(label, frame if isinstance(frame, int) else (frame.dtypes, [tuple(row) for row in frame.collect()]))
    except Exception as error:
        is_analysis = type(error).__name__ == "AnalysisException"
        print(label, "refused:", error.getCondition()) if is_analysis else print(label, "failed")


def save(path, content):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "wb") as file:
        file.write(content.encode() if isinstance(content, str) else content)


def case(format, label, content, query=None, **options):
    path = f"in/{format}/{label.replace(' ', '-')}"
    for name, text in content.items() if isinstance(content, dict) else [("", content)]:
        save(os.path.join(path, name) if name else path, text)
    report(f"{format} {label}:", lambda: spark.read.load(path, format, **options), query)


def csv(label, content, query=None, **options):
    case("csv", label, content, query, **options)


def json(label, content, query=None, **options):
    case("json", label, content, query, **options)


def columns(*lists):
    """A file with a column for each list of values."""
    height = max(map(len, lists))
    return "".join("|".join(values[row % len(values)] for values in lists) + "\n" for row in range(height))


csv("defaults", "id,name\n1, Ann \n2,\n")
csv("semicolons", "a;b\n1,5;2\n", **NAMED)
csv("tabs", "a\tb\n1\t\n\t2\n", sep="\\t", **TYPED)
csv("spaces", "1  2\n3 4 5\n6\t7 8 9\n", sep=" ")
csv("long separator", "1::a:b::2\n3::c::4\n5::d::6\n", sep="::", inferSchema=True)
csv("wide separator", "1§a\n2§b¨\n3§c\n", sep="§", inferSchema=True)
csv("line ends", "\ufeffa,b\r\n1,2\r3,4\n\n  \n,\n5,6", **TYPED)
csv("own line end", "a,b;1,2;3,x\ny", lineSep=";", **NAMED)
csv("header names", 'a,A,,b,"",a b, c,d.e,b\n1,2,3,4,5,6,7,8,9\n', **NAMED)
csv("header again", "\na,b\n1,2\na,b\n3,4\n", **TYPED)
csv("header again with schema", "a,b\n1,2\na,b\n3,4\n", schema="x string, y int", **NAMED)
csv("header only", "a,b\n", **TYPED)
csv("empty", "")
csv("empty with schema", "", schema="a int")
csv("comments", "#title\na,b\n#1,2\n3,#4\n #5,6\n", comment="#", **NAMED)
csv("no comments", "#a,b\n#1,2\n")
csv("quotes", QUOTED, **NAMED)
csv("doubled quotes", QUOTED, escape='"', **NAMED)
csv("quoted lines", QUOTED, escape='"', multiLine=True, **TYPED)
csv("quoted lines with backslashes", QUOTED, multiLine=True, **NAMED)
csv("quoted lines of Windows", 'a,"b\r\nc"\r\n1,"x\r\n\r\ny"\r\n\r\n  \r\n2,z\r\n', multiLine=True, **NAMED)
csv("unclosed quote", 'a,b\n1,"x\n2,y\n', multiLine=True, **NAMED)
csv("no quotes", QUOTED, quote="", **NAMED)
csv("single quotes", "1,'a,b'\n2,\"c\"\n", quote="'")
csv("doubled quotes with commas", '1,"a ""b, c"" d",2\n2,"""a""",3\n3,"{""k"": 1, ""l"": 2}",4\n4,"a\\\\b\\c",5\n')
csv("trimmed", 'a , b\n 1 , "x" \n 2 ,  \n', ignoreLeadingWhiteSpace=True, ignoreTrailingWhiteSpace=True, **TYPED)
csv("null word", 'a,b,NA\n1,NA,x\nNA,"NA",""\n3,,y\n', nullValue="NA", **TYPED)
csv("null number", "a,b\n1,-1\n-1,2.5\n-1,-1\n-10,-1.0\n", nullValue="-1", **TYPED)
csv("empty word", 'a,""\n"",\n', emptyValue="none")
csv("own NaN", "x\ny\nz\n1\n", nanValue="x", positiveInf="y", negativeInf="z", inferSchema=True)
INTEGERS = [["1", "-2", "+3", "007"], ["1", "2147483648"], ["1", "9223372036854775808"], ["1", "9" * 39], ["1", ""]]
INTEGERS += [["1", "NA"], [" 1", "2 "], ['"1"', '"2"'], ["1,000", "2"], ["", ""], ["-2147483648", "2147483647"]]
csv("integers", columns(*INTEGERS, ["9223372036854775808", "1.5"], ["0x1F"], ["1_0"]), sep="|", inferSchema=True)
DOUBLES = [["1", "2.5"], ["1e3", "1E-2"], ["1e3"], [".5", "5."], ["5."], ["NaN", "1"], ["Inf", "-Inf"], ["Infinity"]]
csv("doubles", columns(*DOUBLES, ["1d", "2f"], ["nan"], ["-0.0", "-0"], ["1,5"], ["inf"]), sep="|", inferSchema=True)
csv("booleans", columns(["true", "FALSE"], ["true", "1"], ["1", "true"], ["t"], [" true"]), sep="|", inferSchema=True)
DATES = [["2024-01-02"], ["2024-01-02", "2024-01-02 03:04:05"], ["2024-01-02 03:04:05", "2024-01-02"], ["2024-1-2"]]
DATES += [["2024-01"], ["2024-01-02T03:04:05.678+01:00"], ["2024-01-02 03:04"], ["01/02/2024"], ["2024-02-30"]]
DATES += [["2024-01-02", "5"], ["5", "2024-01-02"], ["2024-01-02", "2024"], ["2024-01-02", "2024-1-3"], ["2024/01/02"]]
DATES += [[" 2024-01-02"], ["2024-01-02 03:04:05 UTC"], ["1234-5"], ["2024-01-02 03:04:05", "2024"], ["2024-01-02 x"]]
csv("dates", columns(*DATES), sep="|", inferSchema=True)
csv("no dates", "2024-01-02\n", inferSchema=True, preferDate=False)
csv("date format", "02/01/2024,2024-01-02,2024-01-02 03:04:05\n", inferSchema=True, dateFormat="dd/MM/yyyy")
csv("time format", "1/2/2024 3:04,2024-01-02,2024-01-02 03:04:05\n", inferSchema=True, timestampFormat="M/d/yyyy H:mm")
csv("zone", "2024-01-02 03:04:05\n2024-07-02 03:04:05\n", inferSchema=True, timeZone="Europe/Paris")
EVERY = "a byte, b short, c int, d long, e float, f double, g decimal(5,2), h boolean, i date, j timestamp, k binary"
FITTING = "1,2,3,9007199254740993,0.1,1,1.005,True,2024-01-02,2024-01-02,é\n"
csv("every type", FITTING + '128,40000,3000000000,1.0,x, 1 ,"1,000.5",1,2024-1-2 x,5,\n' + FITTING, schema=EVERY)
csv("ragged", RAGGED)
csv("ragged inferred", RAGGED, inferSchema=True)
csv("short first row", "1\n2,3\n", inferSchema=True)
SCHEMA = "a int, b string, c double"
csv("permissive", RAGGED, schema=SCHEMA)
csv("corrupt", RAGGED, schema=f"{SCHEMA}, _corrupt_record string")
csv("corrupt renamed", RAGGED, schema=f"bad string, {SCHEMA}", columnNameOfCorruptRecord="bad")
csv("corrupt of some", RAGGED, lambda df: df.select("c", "_corrupt_record"), schema=f"{SCHEMA}, _corrupt_record string")
csv("corrupt alone", RAGGED, lambda df: df.select("_corrupt_record"), schema=f"{SCHEMA}, _corrupt_record string")
csv("corrupt number", RAGGED, schema=f"{SCHEMA}, _corrupt_record int")
csv("dropped", RAGGED, schema=SCHEMA, mode="DROPMALFORMED")
csv("dropped of some", RAGGED, lambda df: df.select("a"), schema=SCHEMA, mode="DROPMALFORMED")
csv("dropped count", RAGGED, lambda df: df.count(), schema=SCHEMA, mode="DROPMALFORMED")
csv("dropped cached", RAGGED, lambda df: df.cache().count(), schema=SCHEMA, mode="DROPMALFORMED")
csv("failing", RAGGED, schema=SCHEMA, mode="FAILFAST")
csv("failing count", RAGGED, lambda df: df.count(), schema=SCHEMA, mode="FAILFAST")
csv("by position", "b,a\nx,1\n", schema="a string, b string", **NAMED)
csv("by name", "b,a\nx,1\n", schema="a string, b string", enforceSchema=False, **NAMED)
csv("nested", "1\n", schema="a array<int>")
csv("repeated name", "1,2\n", schema="a int, A int")
csv("latin", b"caf\xe9,1\nb,2\n", encoding="ISO-8859-1")
csv("not UTF-8", b"a,0\ncaf\xe9,1\nb,2\n")
csv("UTF-16", "a,é\n1,2\n".encode("utf-16"), encoding="UTF-16", multiLine=True)
csv("gzip", {"a.csv.gz": gzip.compress(b"a\n1\n")}, **TYPED)
csv("of JSON", '{"a": 1, "b": 2}\n')
csv("folder", {"a.csv": "x,y\n1,2\n", "b.csv": "y,x\n3,4\n5,6.5\n", "_x": "?", "c.csv": "", "in/d.csv": "7"}, **TYPED)
csv("filtered", {"a.csv": "1\n", "b.txt": "2\n", "in/c.csv": "33\n"}, pathGlobFilter="*.csv", recursiveFileLookup=True)
csv("only markers", {"_SUCCESS": ""})
csv("only markers with schema", {"_SUCCESS": ""}, schema="a int")
KEYS = {"m=01/d=2024-01-02/r=1.10/t=a%2Fb/a": "1\n", "m=2/d=__HIVE_DEFAULT_PARTITION__/r=3/t=4/a": "22\n"}
csv("keys", KEYS)
csv("keys with schema", KEYS, schema="m string, a int")

json(
    "sorted", '{"b": 1, "a": {"z": 1.5, "Y": [1, 2.5]}, "C": null}\n{"d": "2024-01-02", "e": {}, "f": [], "g": true}\n'
)
json("mixed", '{"a": 1, "b": {"x": 1.50, "y": "é"}, "c": [1, "x"], "d": 1}\n{"a": "x", "b": 1e2, "c": [], "d": ""}\n')
json("numbers", '{"a": 9223372036854775808, "b": 1.0, "c": NaN, "d": "NaN", "e": 1e400, "f": -0}\n{"a": 1, "b": 2}\n')
json("bad", BAD_JSON)
json("bad with schema", BAD_JSON, schema="a int, b string, _corrupt_record string")
json("bad without column", BAD_JSON, schema="a int, b string")
json("bad of some", BAD_JSON, lambda df: df.select("b"), schema="a int, b string", mode="DROPMALFORMED")
json("bad count", BAD_JSON, lambda df: df.count(), schema="a int, b string", mode="DROPMALFORMED")
json("dropped", BAD_JSON, mode="DROPMALFORMED")
json("failing", BAD_JSON, mode="FAILFAST")
json(
    "arrays", '[]\n[{"a": 1}, null]\n[1, 2]\nnull\n{}\n[{"a": 2}, {"a": "x"}]\n', schema="a int, _corrupt_record string"
)
json("arrays inferred", '[]\n[{"a": 1}, null]\nnull\n{}\n')
PRETTY = '[\n  {"a": 1,\n   "b": [{"c": "x"}]},\n  {"a": 2}\n]\n'
json("pretty", PRETTY)
json("pretty as lines", PRETTY, multiLine=True)
json("one object", '\ufeff{\n "a": 1\n}\n{"a": 2}\n', multiLine=True)
json("broken document", '[{"a": 1},\n{"a": ]', multiLine=True, schema="a int, _corrupt_record string")
json("all bad", "a,b\n1,2\n")
json("empty", "")
json("repeated name", '{"a": 1, "A": 2}\n')
json("other case", '{"a": 1}\n', schema="A int")
json("as text", '{"a": 1.50, "b": [true], "c": null}\n', primitivesAsString=True)
json("decimals", '{"a": 1.50, "b": 0.001}\n{"a": 100, "b": 12.5}\n', prefersDecimal=True)
json("no nulls", '{"a": null, "b": [], "c": {"d": null}, "e": 1}\n', dropFieldIfAllNull=True)
json(
    "lenient",
    "{a: 007, 'b': 'x' /* c */}\n",
    allowUnquotedFieldNames=True,
    allowNumericLeadingZeros=True,
    allowComments=True,
)
json("times", '{"a": "2024-01-02T03:04:05Z", "b": "2024-01-02", "c": "x"}\n', inferTimestamp=True)
RECORD = '{"a": "02/01/2024", "b": 5, "c": {"k": 1}, "d": "1.5", "e": "AAE=", "f": 1.5, "g": {"h": "x", "i": 1}}\n'
TYPES = "a date, b timestamp, c map<string,int>, d double, e binary, f int, g struct<h:int,i:int>"
json("every type", RECORD, schema=TYPES, dateFormat="dd/MM/yyyy")
json("own line end", '{"a": 1}|{"a":\n2}', lineSep="|")
json("keys", {"k=1/a.json": '{"z": 1, "k": 5}\n'})

case("text", "lines", "\ufeffa\r\n\n b \n<c>")
case("text", "markup", '<?xml version="1.0"?>\n<rows>\n</rows>\n')
case("text", "not UTF-8", b"caf\xe9\nb\n")
case("text", "whole", {"a": "1\n2\n", "b": "3\n4\n5\n"}, wholetext=True)
case("text", "keys", {"k=01/a": "x;y"}, lineSep=";")

lines = spark.sparkContext.parallelize
report("csv of an RDD:", lambda: spark.read.csv(lines(["a,b", "1,x", "", "a,b", '2,"y\nz"'], 2), **TYPED))
report("json of an RDD:", lambda: spark.read.json(lines(['{"b": 1,\n"a": [1]}', "oops", '[{"b": 2}]'], 2)))
report("json of dicts:", lambda: spark.read.json(lines([{"a": 1, "b": "x"}])))
report("list:", lambda: spark.read.csv(["in/csv/no-dates", os.path.abspath("in/csv/header-only")]))
report("URI:", lambda: spark.read.text("file://" + os.getcwd() + "/in/csv/../csv/no-dates"))
report("pattern:", lambda: spark.read.text("./in/csv/no-da*"))
report("missing:", lambda: spark.read.csv("in/nothing.csv", "a int"))
report("missing pattern:", lambda: spark.read.json("in/*.nothing"))
report("not Parquet:", lambda: spark.read.load("in/csv/defaults"))
