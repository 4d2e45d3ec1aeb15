import functools
import random
from datetime import date, timedelta
from decimal import Decimal

from reporting import case, contents, fails

from pyspark.sql import Row, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

people = spark.createDataFrame(
    [(1, "ann", 30), (2, "bob", None), (3, None, 41), (4, "cy", 30)], "id int, name string, age int"
)
length = F.udf(lambda text: len(text), "int")
parity = F.udf(lambda n: None if n is None else n % 2, T.IntegerType())


@F.udf
def shout(text):
    """Raises its voice."""
    return text and text.upper()


@F.udf(returnType="long")
def minus(a, b=100):
    return a - b


def rows(frame):
    return frame.columns, sorted(map(tuple, frame.collect()), key=repr)


case("attributes", lambda: (shout.__name__, shout.__doc__, shout.returnType, minus.returnType, shout.func("a")))
case("select", lambda: contents(people.select(shout("name"), minus("id"), minus(people.id + 1, "id") * 2)))
case("keywords", lambda: people.select(minus(b="id", a=F.lit(10)).alias("v")).collect())
case("names of keywords", lambda: people.select(minus("id", b=people.id * 2)).columns)
case("no arguments", lambda: contents(people.select(F.udf(lambda: 7, "int")())))
case("constant argument", lambda: rows(people.select(F.round(F.lit(1.5) * minus(F.lit(1)), 1))))
case(
    "nested",
    lambda: rows(people.select(parity(minus(parity("id") + 1, parity("age") * 0 + 1 + F.lit(0))).isNull()).limit(1)),
)
case("partial", lambda: rows(people.select(F.udf(functools.partial(pow, 2), "int")("id"))))
case("filter after a guard", lambda: rows(people.where(people.name.isNotNull() & (length("name") > 2))))
case("filter before a guard", lambda: rows(people.where((length("name") > 2) & people.name.isNotNull())))
case("guard on a later line", lambda: rows(people.withColumn("n", length("name")).where("name is not null")))
fails("no guard", lambda: rows(people.select(length("name"))))
fails("when is no guard", lambda: rows(people.select(F.when(people.name.isNotNull(), length("name")))))
case("unused", lambda: rows(people.withColumn("n", length("name")).select("id")))
case("group key", lambda: rows(people.groupBy(parity("id")).agg(F.sum(minus("id")), minus(F.count("*")))))
case("distinct count", lambda: rows(people.agg(F.count_distinct(parity("id")))))
case("pivot", lambda: rows(people.groupBy("age").pivot("id", [1, 2]).agg(F.max(shout("name")))))
case("rollup", lambda: rows(people.rollup(parity("id").alias("p")).count()))
case("sort", lambda: [row.id for row in people.orderBy(parity("id"), minus("id").desc()).collect()])
case("top", lambda: people.orderBy(minus("id").desc()).first())
window = Window.partitionBy(parity("id")).orderBy(minus("id"))
case(
    "window",
    lambda: rows(
        people.select("id", F.sum(minus("id")).over(window).alias("s"), F.lag(shout("name")).over(window).alias("l"))
    ),
)
case("repartition", lambda: rows(people.repartition(2, parity("id"))))
others = spark.createDataFrame([(0, "even"), (1, "odd")], "p int, word string")
case("join on one side", lambda: rows(people.join(others, parity(people.id) == others.p).select("id", "word")))
case(
    "outer join", lambda: rows(people.join(others, parity(people.age) == parity(others.p), "left").select("id", "word"))
)
case("join on both", lambda: rows(people.join(others, (minus(people.id, others.p) == 2) & (people.id > 2))))
fails("outer join on both", lambda: rows(people.join(others, minus(people.id, others.p) == 2, "left")))
fails("in a lambda", lambda: rows(people.select(F.transform(F.array("id"), lambda x: parity(x)))))
letters = F.udf(lambda text: [Row(i=i, c=c) for i, c in enumerate(text or "")], "array<struct<i:int,c:string>>")
case("explode", lambda: rows(people.where("id > 2").select(F.explode(letters("name")))))
case("struct argument", lambda: rows(people.limit(1).select(F.udf(repr)(F.struct("*")).alias("r"))))
case(
    "many batches",
    lambda: spark.range(25_000, numPartitions=1).agg(F.sum(length(F.col("id").cast("string")))).first()[0],
)
case("no rows", lambda: rows(people.where("id < 0").select(length("name"))))
case("cached", lambda: rows(people.select(shout("name").alias("s")).cache().where("s > 'B'")))

for value, ddl in [
    (1, "double"),
    (1.0, "int"),
    (True, "int"),
    (1, "boolean"),
    ("1", "int"),
    (2**31 + 1, "int"),
    (1.5, "decimal(3,1)"),
    (Decimal("1.25"), "decimal(3,1)"),
    (1.5e-5, "string"),
    ([1, None, "a"], "string"),
    (False, "string"),
    ("é", "binary"),
    ((1, 2), "array<int>"),
    ([1, "a"], "array<int>"),
    ("ab", "array<string>"),
    ({"a": 1}, "map<string,double>"),
    ({"hair": 1, "eye": 2}, "string"),
    ({"b": 1}, "struct<a:int,b:int>"),
    ([1, 2], "struct<a:int,b:int>"),
    ((1,), "struct<a:int,b:int>"),
    (1, "struct<a:int>"),
    ("2020-01-01", "date"),
    (date(2020, 1, 1), "date"),
    (timedelta(1), "interval day to second"),
]:
    constant = F.udf(lambda value=value: value, ddl)
    fails(f"{value!r} as {ddl}", lambda constant=constant: spark.range(1).select(constant()).first()[0])
for value, ddl in [(1, "double"), (1.0, "int"), (1, "string"), ("x", "int"), (2**31, "int")]:
    constant = F.udf(lambda _, value=value: value, ddl, useArrow=True)
    fails(f"{value!r} as {ddl} by Arrow", lambda constant=constant: spark.range(1).select(constant("id")).first()[0])

draw = F.udf(random.random, "double").asNondeterministic()
case(
    "nondeterministic", lambda: (draw.deterministic, spark.range(25, numPartitions=1).select(draw()).distinct().count())
)
table, calls = sc.broadcast({1: "one"}), sc.accumulator(0)


def look_up(key):
    calls.add(1)
    return table.value.get(key)


looked_up = people.select(F.udf(look_up)("id").alias("v"))
case("shared variables", lambda: (rows(looked_up.union(looked_up)), calls.value))

case("register", lambda: rows(people.select(spark.udf.register("twice", lambda n: n * 2, "int")("id"))))
spark.udf.register("loud", shout)
spark.udf.register("soundex", lambda text: "mine")
people.createOrReplaceTempView("people")
for query in [
    "select TWICE(id), loud(name), soundex(name) from people where twice(id) > 4",
    "select twice(age) k, count(*) from people where age is not null group by twice(age) having twice(count(*)) > 2",
    "select id from people where twice(id) in (select twice(twice(id)) from people)",
    "select id from people p where exists (select 1 from people q where twice(q.id) = p.id)",
    "select twice(2) + 1",
    "with recursive r(n) as (select 1 union all select twice(n) from r where n < 4) select * from r",
]:
    case("sql", lambda query=query: rows(spark.sql(query)))
case("expr", lambda: rows(people.selectExpr("twice(id) t").where(F.call_udf("twice", "t") > 8)))
case("two types", lambda: spark.udf.register("again", shout, "int"))
case("no function", lambda: F.udf(5))
case("a class for a type", lambda: F.udf(len, T.IntegerType))
case("a value for a column", lambda: length(5))
