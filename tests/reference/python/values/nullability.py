from reporting import case

from pyspark.sql import Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

schema = T.StructType(
    [
        T.StructField("id", T.IntegerType(), False, {"comment": "key", "n": [1]}),
        T.StructField("s", T.StringType(), False),
        T.StructField("x", T.DoubleType()),
        T.StructField("t", T.StringType()),
        T.StructField("a", T.ArrayType(T.IntegerType(), False), False),
        T.StructField("m", T.MapType(T.StringType(), T.LongType(), False)),
        T.StructField("p", T.StructType().add("u", "integer", False).add("v", "string"), False),
    ]
)
frame = spark.createDataFrame([(1, "1", None, None, [1], None, (1, None))], schema)
frame.createOrReplaceTempView("frame")


def marks(data_type, is_nullable):
    """`?` where there may be a null and `!` where not, with the parts in brackets."""
    match data_type:
        case T.StructType():
            parts = [marks(field.dataType, field.nullable) for field in data_type]
        case T.ArrayType():
            parts = [marks(data_type.elementType, data_type.containsNull)]
        case T.MapType():
            parts = [marks(data_type.valueType, data_type.valueContainsNull)]
        case _:
            parts = []
    return ("?" if is_nullable else "!") + (f"[{''.join(parts)}]" if parts else "")


def flags(label, make):
    case(label, lambda: " ".join(marks(field.dataType, field.nullable) for field in make().schema))


frame.printSchema()
case("declared", lambda: (frame.schema == schema, frame.rdd.toDF(schema).schema == schema))
case(
    "metadata",
    lambda: [field.metadata for field in frame.where("id > 0").select("id", frame.id + 1, frame.id.alias("k")).schema],
)
for expression in (
    """
1; null; 'a'; id + 1; id + x; -id; id / 2; id % 2; id div 2; id * 1.5; id > 1; id > 1 and x > 1; not id = 1; x <=> 1
x is null; id in (1, 2); id in (1, null); id between 1 and 2; s like 'a%'; s || s; coalesce(x, 0); coalesce(x, x)
nvl(t, 'a'); nullif(id, 1); if(x > 1, 1, 2); case when x > 1 then 1 end; case when x > 1 then 1 else x end
greatest(x, 1); cast(id as string); cast(id as double); cast(id as tinyint); cast(s as int); cast(s as date)
try_cast(id as tinyint); cast(rand() as int); cast(id as decimal(3, 1)); cast(id as decimal(12, 1)); cast('1' as int)
cast(1 as long); date'2020-01-01'; current_date(); current_timestamp(); rand()
monotonically_increasing_id(); spark_partition_id(); upper(s); upper(t); length(s); trim(s); substring(s, 1, 1)
concat(s, t); concat_ws('-', s, t); regexp_replace(s, 'a', 'b'); regexp_extract(s, 'a', 0); split(s, ' ')
split(t, ' '); split(s, ' ')[0]; sqrt(id); round(id); abs(id); floor(id); log(id); pow(id, 2); hash(x); md5(s)
isnan(x); year(date'2020-01-01'); to_date(s); date_add(date'2020-01-01', id); array(); array(id); array(id, x)
array(array(id)); map('a', id); map('a', x); struct(id, x); named_struct('q', struct(id), 'r', a); p.u; p.v
a[0]; m['k']; element_at(a, 1); size(a); size(m); array_contains(a, 1); sort_array(a); array_distinct(a); slice(a, 1, 1)
concat(a, a); array_union(a, array(x)); flatten(array(a)); sequence(1, id); map_keys(m); map_values(m); map_entries(m)
transform(a, e -> e + 1); transform(a, e -> x); filter(a, e -> e > 1); exists(a, e -> e > 1); arrays_zip(a, a)
array_repeat(id, 2); to_json(p); from_json(s, 'k int'); explode(a); explode(split(t, ' ')); explode_outer(a)
posexplode(m); explode(array(x)); inline(array(p)); stack(1, id); count(*); count(x); count(distinct x); count_if(x > 1)
approx_count_distinct(x); sum(id); avg(id); min(id); max(p); first(a); stddev(id); collect_list(x); collect_set(p)
collect_list(struct(id, x)); sort_array(collect_list(x)); (select id from frame)
left(s, 1); right(s, 1); lpad(s, 2, 'x'); instr(s, 'a'); locate('a', s); replace(s, 'a'); translate(s, 'a', 'b'); hex(id)
repeat(s, id); space(id); ascii(s); chr(id); base64(binary(s)); bin(id); sha1(s); sha2(s, 256); crc32(s); soundex(s)
levenshtein(s, s); initcap(s); reverse(a); format_string('%s', x); s rlike 'a'; startswith(s, 'a'); substring_index(s, 'a', 1)
month(now()); dayofweek(now()); weekofyear(now()); hour(now()); datediff(now(), now()); add_months(now(), id)
months_between(now(), now()); last_day(now()); date_format(now(), 'y'); make_date(id, 1, 1); timestamp_seconds(id)
cast(now() as date); cast(now() as long); id & 1; shiftleft(id, 1); bit_count(id); array_size(a); array_position(a, 1)
array_except(a, array(x)); array_sort(a); forall(a, e -> e > x); array(p).u; cast(id as boolean); cast(id > 1 as int)
""".replace("\n", ";")
    .strip(";")
    .split(";")
):
    flags(expression.strip(), lambda expression=expression: frame.selectExpr(expression))
ordered = Window.orderBy("id")
for column in [
    F.row_number(),
    F.rank(),
    F.percent_rank(),
    F.ntile(2),
    F.lag("id"),
    F.lag("id", 1, 0),
    F.count("x"),
    F.sum("id"),
    F.collect_list("x"),
]:
    flags("window", lambda column=column: frame.select(column.over(ordered)))

left, right = frame.select("id", "a"), frame.select("id", F.col("s").alias("r"))
for how in ["inner", "left", "right", "full", "semi", "anti"]:
    flags(f"{how} join", lambda how=how: left.join(right, "id", how))
nullable = frame.select("x", F.array("x"))
flags("union", lambda: left.union(left))
flags("union with nulls", lambda: left.union(nullable))
flags("union by name", lambda: left.select("id").unionByName(right, allowMissingColumns=True))
flags("except", lambda: frame.select("id").subtract(frame.select("x")))
flags("steps", lambda: left.where("id > 0").orderBy("id").limit(1).sample(1.0).repartition(2).toDF("k", "l"))
flags("distinct", left.distinct)
flags("cached", lambda: left.alias("c").cache().select("id"))
flags("groups", lambda: frame.groupBy("id", "x").count())
flags("rollup", lambda: frame.rollup("id").agg(F.count("*"), F.grouping("id")))
flags("pivot", lambda: frame.groupBy("id").pivot("s", ["1"]).count())
flags("unpivot", lambda: frame.unpivot("s", ["id"], "name", "value"))
flags("time window", lambda: frame.groupBy(F.window(F.to_timestamp("t"), "1 hour")).count())
flags("filled", lambda: frame.select("x", "t", F.lit(None).cast("int")).fillna(0).fillna("a"))
flags("dropna", lambda: frame.select("x").dropna())
flags("udf", lambda: frame.select(F.udf(lambda: 1, "int")(), F.udf(lambda: [1], T.ArrayType(T.IntegerType(), False))()))
flags("inferred", lambda: spark.createDataFrame([(1, [1], {"a": 1})]))
flags("range", lambda: spark.range(3))
flags("range in SQL", lambda: spark.sql("select * from range(3)"))
flags("values", lambda: spark.sql("values (1, 'a'), (2, null)"))
flags("view", lambda: spark.sql("with c as (select id, x from frame) select * from c"))
