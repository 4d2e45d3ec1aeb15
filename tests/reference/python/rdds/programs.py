"""Programs that must give the same in PySpark and in Kindling. `answers.json` has PySpark's answers.

To record them again, in an empty folder: PYTHONHASHSEED=0 python programs.py > answers.json
"""

import abc
import collections
import dataclasses
import datetime
import decimal
import enum
import fractions
import functools
import gzip
import json
import math
import operator
import os
import pathlib
import random
import typing
import xml.dom.minidom
import zipfile

from pyspark import AccumulatorParam, SparkConf, SparkContext, SparkFiles, StorageLevel, TaskContext
from pyspark.rdd import portable_hash

PROGRAMS = []
program = PROGRAMS.append

WORDS = [random.Random(i).choice(["the", "cat", "sat", "on", "a", "mat", "café", "日本", "😀", ""]) for i in range(90)]
LEFT = [(i % 7, f"l{i}") for i in range(12)]
RIGHT = [(i % 5 + 4, f"r{i}") for i in range(8)]


def failure(action):
    try:
        return action()
    except Exception as error:
        return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ in ("builtins", "_pickle"))


@program
def hashes(sc):
    numbers = [0, -1, -2, 7, 2**31, 2**61 - 1, 2**64 + 5, -(2**70), True, 1.0, 0.1, -2.5, 1e300, math.inf]
    others = [decimal.Decimal("1.25"), fractions.Fraction(1, 3), datetime.date(2020, 2, 29), b"ab", None, ()]
    tuples = [(1, "a"), (None, (2.5, -1)), datetime.datetime(2020, 1, 2, 3, 4, 5)]
    return [portable_hash(key) for key in [*numbers, *others, *tuples, *sorted(set(WORDS)), "a longer piece of text"]]


@program
def slices(sc):
    sizes = [(0, 3), (2, 5), (7, 3), (11, 4), (103, 10), (5000, 3), (9, None)]
    lists = [sc.parallelize(list(range(size)), count).glom().map(len).collect() for size, count in sizes]
    return lists, sc.range(20, 3, -3, 4).glom().collect(), sc.parallelize("abc", 2).glom().collect()


@program
def word_count(sc):
    pairs = sc.parallelize(WORDS, 3).map(lambda word: (word, 1))
    return [pairs.reduceByKey(operator.add, count).glom().collect() for count in (None, 1, 7)]


@program
def keys_are_equal_as_in_a_dict(sc):
    keys = [1, 1.0, True, 0, False, None, (1, 2), (1.0, 2), "1", decimal.Decimal(1)]
    return sc.parallelize(keys * 2, 3).map(lambda key: (key, 1)).reduceByKey(operator.add, 5).glom().collect()


@program
def joins(sc):
    left, right = sc.parallelize(LEFT, 3), sc.parallelize(RIGHT, 2)
    kinds = [left.join, left.leftOuterJoin, left.rightOuterJoin, left.fullOuterJoin, left.subtractByKey]
    groups = left.groupWith(right, left).mapValues(lambda sides: [list(side) for side in sides])
    return [join(right).glom().collect() for join in kinds], groups.collect()


@program
def partitioners(sc):
    left, right = sc.parallelize(LEFT, 3).partitionBy(4), sc.parallelize(RIGHT, 2).partitionBy(4)
    rdds = [left.join(right), left.union(right), left.join(sc.parallelize(RIGHT), 4), left.mapValues(len), left.keys()]
    own = left.partitionBy(2, lambda key: key // 4)
    return [(rdd.glom().collect(), rdd.partitioner is None) for rdd in rdds], own.glom().collect(), left.lookup(3)


@program
def by_key(sc):
    pairs = sc.parallelize(LEFT, 3)
    return [
        pairs.groupByKey().mapValues(list).collect(),
        pairs.aggregateByKey([], lambda all_, one: all_.append(one) or all_, operator.add).collect(),
        pairs.foldByKey("-", operator.add, 2).collect(),
        pairs.combineByKey(len, lambda n, text: n + len(text), max).collect(),
        pairs.reduceByKeyLocally(operator.add),
        pairs.countByKey(),
        pairs.groupBy(lambda pair: len(pair[1])).mapValues(len).collect(),
    ]


@program
def sets(sc):
    a, b = sc.parallelize(WORDS, 3), sc.parallelize(["cat", "dog", "a"], 2)
    return a.distinct().collect(), a.intersection(b).collect(), a.subtract(b).collect(), a.countByValue()


@program
def sorts(sc):
    numbers = sc.parallelize([random.Random(i).randrange(60) for i in range(150)], 3)
    pairs = numbers.zipWithIndex()
    return [
        pairs.sortByKey().glom().collect(),
        pairs.sortByKey(False, 4).glom().collect(),
        numbers.sortBy(lambda n: n % 10, numPartitions=1).collect(),
        pairs.repartitionAndSortWithinPartitions(2, ascending=False).glom().map(lambda part: part[:5]).collect(),
        numbers.top(4, key=lambda n: n % 10),
        numbers.takeOrdered(4, key=lambda n: n % 10),
        (numbers.max(key=lambda n: n % 10), numbers.min(key=lambda n: n % 10)),
    ]


@program
def samples(sc):
    numbers = sc.range(60, numSlices=3)
    return [
        numbers.sample(False, 0.2, 7).collect(),
        numbers.sample(True, 0.5, 7).collect(),
        numbers.sample(True, 25, 1).count(),
        [part.collect() for part in numbers.randomSplit([1, 2, 0.5], 11)],
        [numbers.takeSample(repeats, count, 5) for repeats in (False, True) for count in (0, 3, 20, 70)],
        numbers.keyBy(lambda n: n % 2).sampleByKey(False, {0: 0.1, 1: 0.6}, 3).values().collect(),
    ]


@program
def moves(sc):
    numbers = sc.parallelize(list(range(95)), 5)
    few = sc.parallelize([1, 2, 3], 2)
    return [
        [numbers.repartition(count).glom().collect() for count in (3, 8)],
        numbers.coalesce(2).glom().map(len).collect(),
        (few + few.map(str) + sc.emptyRDD() + sc.range(2)).glom().collect(),
        sorted(few.cartesian(few).collect()),
        few.zip(few.map(str)).collect(),
        few.zipWithUniqueId().collect(),
        list(few.toLocalIterator()),
    ]


@program
def statistics(sc):
    numbers = sc.parallelize([random.Random(i).random() * 100 for i in range(500)], 7)
    return [
        str(numbers.stats()),
        {name: float(value) for name, value in numbers.stats().asDict().items()},
        numbers.sum(),
        numbers.histogram(7),
        sc.range(11).map(lambda n: n / 10).histogram([n / 10 for n in range(11)]),
        sc.parallelize([1, None, 1, math.nan]).histogram(3),
        numbers.fold(1, operator.add),
        sc.range(9).treeAggregate(1, operator.add, operator.add),
        str(sc.parallelize([]).stats()),
    ]


@program
def empty(sc):
    rdds = [sc.emptyRDD(), sc.parallelize([])]
    actions = [
        lambda rdd: (rdd.collect(), rdd.count(), rdd.take(2), rdd.sum(), rdd.isEmpty(), rdd.takeOrdered(2)),
        lambda rdd: rdd.first(),
        lambda rdd: rdd.max(),
        lambda rdd: rdd.histogram(2),
        lambda rdd: rdd.zipWithIndex().collect(),
    ]
    return [failure(functools.partial(action, rdd)) for rdd in rdds for action in actions]


@program
def variables_are_read_when_the_plan_is_made(sc):
    factor = 2
    plain = sc.range(3).map(lambda n: n * factor)
    cached = sc.range(3).map(lambda n: n * factor).cache()
    shuffled = sc.range(3).map(lambda n: (n * factor, 0)).partitionBy(1).keys()
    factor = 3
    first = plain.collect()
    factor = 5
    chain = sc.range(2)
    for step in range(70):
        chain = chain.map(lambda n: n + step)  # noqa: B023
    return first, plain.collect(), plain.sum(), cached.collect(), shuffled.collect(), chain.collect()


class Appending(AccumulatorParam):
    def zero(self, value):
        return []

    def addInPlace(self, value1, value2):
        return value1 + value2


@program
def accumulators(sc):
    seen, names = sc.accumulator(10), sc.accumulator(["start"], Appending())
    counted = sc.range(8).map(lambda n: seen.add(1) or (n % 2, n))
    totals = []
    shuffled = counted.groupByKey()
    for action in (counted.collect, counted.collect, counted.first, shuffled.count, shuffled.count):
        action()
        totals.append(seen.value)
    counted.cache()
    for _ in range(2):
        counted.count()
        totals.append(seen.value)
    seen.value = 0
    sc.parallelize("abc").foreach(lambda name: names.add([name]))
    return totals, str(seen), sorted(names.value), failure(lambda: sc.accumulator([]))


@program
def broadcasts(sc):
    table = {"a": 1}
    shared = sc.broadcast(table)
    table["a"] = 2
    nested = sc.broadcast([shared.value, operator.neg])
    rdd = sc.parallelize("ab").map(lambda key: nested.value[1](shared.value.get(key, 0)))
    before = rdd.collect()
    shared.unpersist()
    return shared.value, before, rdd.collect()


@program
def functions_travel(sc):
    def even(n):
        return n == 0 or odd(n - 1)

    def odd(n):
        return n != 0 and even(n - 1)

    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    def counter():
        count = 0

        def bump(by=2, *, more=1):
            nonlocal count
            count += by + more
            return count

        return bump

    bump = counter()
    functions = [
        even,
        fibonacci,
        lambda n: bump(),
        lambda n: [len(WORDS) + i for i in range(n) if any(LEFT for _ in "a")],
        lambda n: xml.dom.minidom.parseString(f"<a{n}/>").firstChild.tagName,
        functools.partial(pow, 2),
        "{:03}".format,
        lambda n: TaskContext.get().partitionId(),
    ]
    return [sc.range(4, numSlices=2).map(function).collect() for function in functions]


@program
def classes_travel(sc):
    Point = collections.namedtuple("Point", "x y")

    class Edge(typing.NamedTuple):
        to: int
        weight: float = 1.0

    class Colour(enum.Enum):
        RED = 1
        GREEN = 2

        def other(self):
            return Colour(3 - self.value)

    class Size(enum.IntEnum):
        SMALL = 5

    class Shape(abc.ABC):
        @abc.abstractmethod
        def area(self): ...

        def describe(self):
            return f"{self.area()}"

    class Square(Shape):
        __slots__ = ("side",)

        def __init__(self, side):
            self.side = side

        def area(self):
            return self.doubled**2

        @property
        def doubled(self):
            return self.twice(self.side)

        @staticmethod
        def twice(n):
            return 2 * n

        @classmethod
        def of(cls, n):
            return cls(n)

        def describe(self):
            return "square " + super().describe()

    @dataclasses.dataclass(frozen=True, order=True)
    class Key:
        name: str
        rank: int = dataclasses.field(default=0)

    numbers = sc.range(4, numSlices=2)
    made = numbers.map(lambda n: (Point(n, Colour.RED.other()), Edge(n), Square.of(n), Size.SMALL + n)).collect()
    counts = numbers.map(lambda n: (Key("k", n % 2), 1)).reduceByKey(operator.add).sortByKey().collect()
    point, edge, square, _ = made[1]
    return [
        (type(point) is Point, type(edge) is Edge, type(square) is Square, point.y is Colour.GREEN, str(made[1][:2])),
        sc.parallelize([row[2] for row in made])
        .map(lambda shape: (isinstance(shape, Shape), shape.describe()))
        .collect(),
        [(type(key) is Key, dataclasses.astuple(key), count) for key, count in counts],
        sc.parallelize([Key("a")]).map(lambda key: dataclasses.asdict(dataclasses.replace(key, rank=3))).collect(),
        numbers.map(lambda n: ([colour.name for colour in Colour], Colour["RED"].name, failure(Shape))).first(),
    ]


@program
def mistakes(sc):
    numbers = sc.range(4)
    actions = [
        lambda: numbers.map(lambda n: sc.range(n)).collect(),
        lambda: numbers.map(lambda n: numbers.count()).collect(),
        lambda: numbers.zip(sc.range(4, numSlices=3)),
        lambda: numbers.takeOrdered(-1),
        lambda: numbers.treeReduce(max, 0),
        lambda: numbers.sample(False, -1),
        lambda: numbers.histogram([3, 1]),
        lambda: numbers.histogram("ab"),
        lambda: numbers.map(lambda n: next(iter(()))).collect(),
        lambda: numbers.map(lambda n: ([n], 1)).groupByKey().collect(),
    ]
    return [failure(action) for action in actions]


@program
def settings(sc):
    conf = SparkConf(False).setAppName("a").set("x", 1).setIfMissing("x", 2).setExecutorEnv("K", "v")
    levels = [StorageLevel.MEMORY_AND_DISK_2, StorageLevel.OFF_HEAP, StorageLevel.MEMORY_AND_DISK_DESER]
    rdd = sc.range(3).persist(StorageLevel.DISK_ONLY)
    return sorted(conf.getAll()), [(str(level), level) for level in levels], rdd.getStorageLevel(), sc.version


@program
def text_files(sc):
    sc.parallelize(["a", 1, (2, "é"), b"raw", "", None], 3).saveAsTextFile("out/text")
    sc.range(4, numSlices=2).saveAsTextFile("out/packed", "org.apache.hadoop.io.compress.GzipCodec")
    pathlib.Path("odd.txt").write_bytes(b"one\r\ntwo\rth\xffree\n\n<last> and longer")
    pathlib.Path("lines.gz").write_bytes(gzip.compress(b"x\ny\nz\n"))
    whole = sc.wholeTextFiles("out/text").collect()
    return [
        sorted(name for name in os.listdir("out/packed") if not name.startswith(".")),
        sorted(sc.textFile("out/text").glom().collect()),
        sorted(sc.textFile("out/packed,out/text/part-00000").collect()),
        sc.textFile("odd.txt").glom().collect(),
        sc.textFile("lines.gz", use_unicode=False).glom().collect(),
        sorted((uri.removeprefix(f"file:{os.getcwd()}"), text) for uri, text in whole),
        sc.wholeTextFiles("lines.gz").values().collect(),
        sc.binaryFiles("odd.txt").values().collect(),
        sc.binaryRecords("out/text/part-00000", 2).collect(),
        failure(lambda: sc.range(1).saveAsTextFile("out/text")),
        failure(lambda: sc.textFile("absent.txt").count()),
    ]


@program
def pickle_files(sc):
    records = [(n, {"day": datetime.date(2020, 1, 1 + n % 28)}) for n in range(300)]
    sc.parallelize(records, 2).saveAsPickleFile("out/pickles")
    return sorted(sc.pickleFile("out/pickles").collect()) == records


@program
def added_files(sc):
    pathlib.Path("factor.txt").write_text("7")
    pathlib.Path("added.py").write_text("def triple(n):\n    return 3 * n\n")
    with zipfile.ZipFile("bundle.zip", "w") as bundle:
        bundle.writestr("bundled/__init__.py", "OFFSET = 100\n")
    sc.addFile("factor.txt")
    sc.addPyFile("added.py")
    sc.addPyFile("bundle.zip")

    def compute(n):
        import added
        import bundled

        with open(SparkFiles.get("factor.txt")) as file:
            return added.triple(n) * int(file.read()) + bundled.OFFSET

    return sc.range(3).map(compute).collect(), compute(1), sorted(map(os.path.basename, sc.listFiles))


def answers(sc):
    return {program.__name__: repr(program(sc)) for program in PROGRAMS}


if __name__ == "__main__" and "sc" not in globals():
    print(json.dumps(answers(SparkContext("local[4]")), indent=2, ensure_ascii=False))
