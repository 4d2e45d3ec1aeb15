import dataclasses
from array import array
from collections import namedtuple
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

from reporting import case, contents, fails, made

from pyspark.sql import Row
from pyspark.sql import functions as F
from pyspark.sql.types import StructType

Pair = namedtuple("Pair", "k v")


@dataclasses.dataclass
class Item:
    name: str
    cost: float


EXTREMES = {
    "bigint": [2**63 - 1, -(2**63), 2**53 + 1, 0],
    "int": [2**31 - 1, -(2**31)],
    "smallint": [-32768],
    "tinyint": [127],
    "double": [0.1, -0.0, 2.5e-300, float("inf"), float("nan"), 3.0],
    "float": [0.1, 1e40, 16777217.0],
    "boolean": [True, False],
    "string": ["", "é😀", "a\0b", "\ufeffx"],
    "binary": [b"", b"\xff\0", bytearray(b"x")],
    "decimal(38,18)": [Decimal("-99999999999999999999.999999999999999999"), Decimal(0), Decimal("9.3")],
    "decimal(18,2)": [Decimal("9999999999999999.99"), Decimal("-0.005"), Decimal("1E+3")],
    "date": [date(1, 1, 1), date(9999, 12, 31), date(1582, 10, 10), datetime(2020, 1, 1, 5)],
    "timestamp": [
        datetime(1969, 12, 31, 23, 59, 59, 999999),
        datetime(9999, 12, 30, 1, 2, 3, 456789),
        datetime(2020, 1, 1, tzinfo=timezone(timedelta(hours=5, minutes=30))),
    ],
    "timestamp_ntz": [datetime(1600, 2, 29, 0, 0, 0, 1)],
    "interval day to second": [timedelta(-1, 1, 1), timedelta(days=10**6, microseconds=1)],
    "array<array<int>>": [[], [None, [], [1, None]], ((1,),)],
    "map<date,array<string>>": [{}, {date(2020, 1, 1): None}, {date(2020, 1, 2): ["a", None]}],
    "map<struct<a:int>,int>": [{(1,): 2}],
    "struct<a:int,b:struct<c:date>>": [(None, None), {"b": {"c": date(2000, 1, 1)}}, Row(z=1, y=Row(x=None))],
}
for ddl, values in EXTREMES.items():
    frame = spark.createDataFrame([(value,) for value in [*values, None]], f"v {ddl}")
    case(ddl, lambda frame=frame: frame.select("v", F.col("v").cast("string").alias("text")).collect())
    case("  through tasks", lambda frame=frame: [row.v for row in frame.rdd.toDF(frame.schema).rdd.collect()])

case("atoms", lambda: made([(1, 1.0, "a", True, b"a", Decimal(1), date.min, datetime(2000, 1, 1), timedelta(1))]))
case("lists", lambda: made([[1, None], [None, "a"]], ["n"]))
case("dicts", lambda: made([{"b": 1, "a": 2}, {"c": "x", "a": 3}]))
case("dicts renamed", lambda: made([{"b": 1, "a": 2}], ["x", "y"]))
case("rows", lambda: made([Row(b=1, a="x"), Row(b=2, a="y")]))
case("rows renamed", lambda: made([Row(b=1, a="x")], ("p",)))
case("rows in two orders", lambda: made([Row(a=1, b=2), Row(b=3, a=4)]))
case("rows of a class", lambda: made([Row("p", "q")(1, 2)]))
case("rows without names", lambda: made([Row(1, 2)]))
case("namedtuples", lambda: made([Pair("a", Pair(1, [Pair(2, 3)]))]))
case("objects", lambda: made([Item("a", 1.5)]))
case("objects by schema", lambda: made([Item("a", 1.5)], "name string, missing int"))
case("generator", lambda: made(((i, i * i) for i in range(3)), "i int, square long"))
case("zip", lambda: made(zip("ab", range(2), strict=True)))
case("range", lambda: made(range(3), "int"))
case("one array type", lambda: made([[1], None], "array<int>"))
case("items", lambda: made({"a": 1}.items(), ["k", "v"]))
case("nested", lambda: made([([], {}, (1, None)), ([None, 1.5], {"a": None, "b": [1]}, (None, "x"))]))
case("typed arrays", lambda: made([(array("i", [1]), array("d", [1]), array("B", [255]), array("l", [1]))]))
case("text wins", lambda: made([("a",), (1,), (2.5,), (True,), (1e10,), (float("nan"),), (Decimal("1.50"),)]))
case("text in a map", lambda: made([({"a": 1, "b": "x"},)])[0])
case("anything as text", lambda: made([(1,), ([1, "a", None],), ({"a": 1.0},)], "s string"))
case("no rows", lambda: made([], "a int"))
case("no columns", lambda: made([(), ()]))
case("one name twice", lambda: made([(1, "a")], ["x", "x"]))
case("bool as int", lambda: made([(True,)], "a int"))
case("unverified", lambda: made([(1, "x", 2**40 + 5, 1.5)], "a double, b int, c int, d long", verifySchema=False))

WORDS = "hair eye é😀 name age salary Aa BB the of and to in is that it was for on".split()
for keys in [WORDS[:count] for count in (2, 3, 4, 5, 6, 7, 8, 12, 13, 19)] + [[3, -1, 2**40, 17, 1, -70000]]:
    frame = spark.createDataFrame([(dict.fromkeys(keys, 0),)])
    case("order of keys", lambda frame=frame: frame.select(F.map_keys("_1"), "_1").first()[:])

case("empty", lambda: made([]))
case("empty with names", lambda: made([], ["a"]))
case("only None", lambda: made([(None, 1)]))
case("only empty lists", lambda: made([([],)]))
case("scalars", lambda: made([1, 2], ["a"]))
case("strings", lambda: made(["a"]))
case("scalars for a struct", lambda: made([1], "a int"))
case("int and float", lambda: made([(1,), (1.5,)]))
case("list and text", lambda: made([([1],), ("a",)]))
case("a set", lambda: made([({1},)]))
case("too many names", lambda: made([(1,)], ["a", "b"]))
case("int as double", lambda: made([(1,)], "a double"))
case("text as date", lambda: made([("2020-01-01",)], "a date"))
case("date as timestamp", lambda: made([(date.max,)], "a timestamp"))
case("wrong element", lambda: made([([1, "a"],)], "a array<int>"))
case("scalar as struct", lambda: made([(1,)], "a struct<b:int>"))
case("wrong scalar", lambda: made(["a"], "int"))
case("too large", lambda: made([(128,)], "a tinyint"))
case("too large for any", lambda: made([(2**63,)], "a long"))
case("not nullable", lambda: made([(None,)], "a int not null"))
case("not nullable inside", lambda: made([((None,),), (None,)], "a struct<b:int not null>"))
case("null key", lambda: made([({None: 1},)], "a map<int,int>"))
case("short row", lambda: made([(1,)], "a int, b int"))
fails("varchar", lambda: made([("a",)], StructType().add("s", "varchar(3)")))
case("a frame", lambda: made(spark.range(1)))
case("a number for a schema", lambda: made([(1,)], 5))
fails("ragged", lambda: made([(1, 2), (3,)]))
fails("decimal overflow", lambda: made([(Decimal(100),)], "a decimal(3,1)"))
fails("a None row", lambda: made([(1,), None]))
fails("months", lambda: spark.sql("select interval 1 year").collect())

case("rdd", lambda: contents(sc.parallelize([(1, "a"), (2, None)], 3).toDF(["n", "s"])))
case("rdd of rows", lambda: made(sc.parallelize(range(3)).map(lambda i: Row(i=i, half=i / 2))))
case("rdd of scalars", lambda: contents(sc.parallelize([1, 2]).toDF("int")))
case("rdd typed later", lambda: made(sc.parallelize([(None,), (1,), ("x",)])))
case("rdd typed by its first row", lambda: made(sc.parallelize([(1,), (1.5,)])))
case("rdd sampled whole", lambda: made(sc.parallelize([{"a": 1}, {"b": "x"}], 1), samplingRatio=1))
case("rdd with later keys", lambda: made(sc.parallelize([{"a": 1}, {"b": "x"}])))
case("rdd of None", lambda: made(sc.parallelize([(None,)])))
case("empty rdd", lambda: made(sc.emptyRDD(), "a int"))
fails("empty rdd without types", lambda: made(sc.emptyRDD()))
fails("rdd verified", lambda: made(sc.parallelize([(1,)]), "a double"))
case(
    "many packets",
    lambda: spark.range(25_000, numPartitions=1).rdd.map(lambda r: (str(r.id),)).toDF().distinct().count(),
)
case("partitions", lambda: spark.range(5, numPartitions=2).rdd.glom().collect())
case(
    "toJSON",
    lambda: spark.createDataFrame([(1, None, [date.min])], "a int, b string, c array<date>").toJSON().collect(),
)

for value in [
    1,
    2**31,
    1.0,
    Decimal("-0.050"),
    Decimal("1E+2"),
    "é",
    b"a",
    None,
    [1, 2.5],
    date.max,
    timedelta(1, 2, 3),
]:
    case("literal", lambda value=value: contents(spark.range(1).select(F.lit(value).alias("v"))))
case("literal", lambda: contents(spark.range(1).select(F.lit(datetime(2020, 1, 1, 1, 1, 1, 1)))))
