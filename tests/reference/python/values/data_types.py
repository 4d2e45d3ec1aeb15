import copy
import pickle
from datetime import date, datetime, timedelta

from reporting import case, fails

from pyspark.sql import Row
from pyspark.sql import types as T

point = T.StructType().add("x", "integer", False).add("y", T.DoubleType(), metadata={"comment": "north"})
schema = T.StructType(
    [
        T.StructField("a b", T.ArrayType(point, False), True, {"comment": "it's"}),
        T.StructField("m", T.MapType(T.StringType(), T.DecimalType(5, 2), False), False),
        T.StructField("i", T.DayTimeIntervalType(1, 2)),
        T.StructField("y", T.YearMonthIntervalType(1)),
        T.StructField("c", T.VarcharType(3)),
        T.StructField("z", T.TimestampNTZType()),
        T.StructField("s", T.ShortType()),
    ]
)
case("repr", lambda: schema)
case("simpleString", schema.simpleString)
case("json", schema.json)
case("toDDL", schema.toDDL)
case("treeString", lambda: [schema.treeString(), schema.treeString(2)])
case("toNullable", schema.toNullable)
case("fromJson", lambda: T.StructType.fromJson(schema.jsonValue()) == schema)
case("pickled", lambda: (pickle.loads(pickle.dumps(schema)) == schema, hash(copy.deepcopy(schema)) == hash(schema)))
case("fields", lambda: (len(schema), schema["m"].nullable, schema[-1], schema[2:4].names, point.fieldNames()))
case("equality", lambda: [T.IntegerType() == T.IntegerType(), T.IntegerType() == T.LongType(), T.LongType() == "long"])
case("classes", lambda: (T.Row, T.LongType, isinstance(T.DecimalType(), T.NumericType)))
case("names", lambda: [(t.typeName(), t.simpleString()) for t in (T.ByteType(), T.NullType(), T.DecimalType(), point)])
case("internal", lambda: [T.DateType().toInternal(date(1969, 1, 2)), T.TimestampType().fromInternal(-1)])
case("internal struct", lambda: T.StructType().add("t", "timestamp").toInternal({"t": datetime(2000, 1, 1)}))
case("internal interval", lambda: T.DayTimeIntervalType().toInternal(timedelta(-1, 2, 3)))
for ddl in [
    "int",
    " array<struct<a:int not null, `b c`:map<string,decimal(3,1)>>> ",
    "a int not null comment 'first', b: string",
    "date date",
    "interval day to hour",
    "interval int",
    "struct<>",
    "decimal",
]:
    case(f"fromDDL {ddl}", lambda ddl=ddl: T.DataType.fromDDL(ddl).json())
fails("fromDDL nonsense", lambda: T.DataType.fromDDL("a integr"))
case("no such field", lambda: schema["q"])
case("no such position", lambda: schema[30])
case("add without a type", lambda: T.StructType().add("x"))
case("add SQL's name", lambda: T.StructType().add("x", "int"))
case("a class for a type", lambda: T.StructField("a", T.IntegerType))
case("bad interval", lambda: T.DayTimeIntervalType(7))

row = Row(a=1, b=Row(c=[Row(d=1)], e={"k": Row(f=2)}))
Person = Row("name", "age")
case("row", lambda: (row, row.a, row["b"].c, row[0], row[-1:], row.__fields__, "a" in row, 1 in row, len(row)))
case("asDict", lambda: (row.asDict(), row.asDict(True)))
case("as a class", lambda: (Person, Person("Ada", 36), Person("Ada"), "age" in Person, Person("Ada", 36).age))
case("tuple", lambda: (Row(a=1) == Row(b=1), Row(a=1) == (1,), hash(Row(a=1)) == hash((1,)), Row(a=1) + Row(b=2)))
case("sorted", lambda: sorted([Row(a=2), Row(a=1)]))
case("pickled rows", lambda: pickle.loads(pickle.dumps([row, Person, Person("Ada", 36), copy.deepcopy(row)])))
case("a field named count", lambda: (Row(count=3)["count"], callable(Row(count=3).count)))
case("no key", lambda: row["z"])
case("no attribute", lambda: row.z)
case("no position", lambda: row[5])
case("no value", lambda: Person("Ada")["age"])
case("too many", lambda: Person(1, 2, 3))
case("no names", Person.asDict)
case("both ways", lambda: Row(1, a=2))
case("read only", lambda: setattr(row, "a", 2))
