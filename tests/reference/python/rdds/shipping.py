"""What must survive the way to a task and back, beyond what PySpark's own pickler manages."""

import dataclasses
import decimal
import enum
import functools
import random
import typing
import weakref
from random import random as draw

from pyspark import SparkContext

sc = SparkContext.getOrCreate()


def in_task(function):
    return sc.parallelize([None], 1).map(lambda _: function()).first()


def test_a_cached_function_calls_itself():
    @functools.lru_cache(maxsize=50)
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert in_task(lambda: (fibonacci(80), fibonacci.cache_info().maxsize)) == (23416728348467685, 50)


def test_closures_share_their_variable():
    count = 0

    def bump():
        nonlocal count
        count += 1

    assert in_task(lambda: (bump(), bump(), count)[-1]) == 2
    assert count == 0


def test_an_attribute_does_not_bring_the_variable_of_its_name():
    assert in_task(lambda: type("Holder", (), {"sc": 1})().sc) == 1


def test_enums():
    class Planet(enum.Enum):
        EARTH = (6, "blue")
        TERRA = (6, "blue")

        def __init__(self, mass, colour):
            self.colour = colour

    class Access(enum.Flag):
        READ = enum.auto()
        WRITE = enum.auto()

    class Word(enum.StrEnum):
        YES = enum.auto()

    both = Access.READ | Access.WRITE
    found = in_task(lambda: (Planet.TERRA, Planet.EARTH.colour, len(Planet), both & ~Access.READ, Word("yes").upper()))
    assert found == (Planet.EARTH, "blue", 1, Access.WRITE, "YES")


def test_hooks_and_metaclasses_do_not_run_again():
    class Counting(type):
        made = 0

        def __init__(cls, *args, **options):
            Counting.made += 1

    class Base(metaclass=Counting):
        kinds: typing.ClassVar[dict] = {}

        def __init_subclass__(cls, tag):
            Base.kinds[tag] = cls

    class Leaf(Base, tag="leaf"):
        pass

    assert in_task(lambda: (Leaf.kinds, Counting.made)) == ({"leaf": Leaf}, 2)


def test_generic_and_slotted_classes():
    Item = typing.TypeVar("Item")

    @dataclasses.dataclass(slots=True)
    class Box(typing.Generic[Item]):
        items: list[Item] = dataclasses.field(default_factory=list)

    class Entry(typing.TypedDict):
        name: str

    class Lazy:
        @functools.cached_property
        def answer(self):
            return 42

    found = in_task(lambda: (Box(), repr(Box([1]))[-14:], Entry(name="a"), list(Entry.__annotations__), Lazy().answer))
    assert found == (Box(), "Box(items=[1])", {"name": "a"}, ["name"], 42)


def test_a_task_leaves_no_state_for_the_next():
    class Tally:
        seen = 0

    memo = []
    shared = sc.broadcast([])

    def visit(_):
        Tally.seen += 1
        memo.append(0)
        shared.value.append(0)
        decimal.getcontext().prec -= 1
        return Tally(), (Tally.seen, len(memo), len(shared.value), decimal.getcontext().prec)

    assert sc.range(12, numSlices=12).map(visit).values().distinct().collect() == [(1, 1, 1, 27)]
    assert sc.range(1).map(visit).keys().first().seen == 0


def test_each_task_has_its_own_copy_of_a_large_broadcast():
    shared = sc.broadcast([bytes(5_000_000)])
    assert sc.range(6, numSlices=6).map(lambda _: shared.value.append(0) or len(shared.value)).collect() == [2] * 6


def test_the_variables_of_a_task_are_freed_when_it_ends():
    def finds_an_earlier_copy(_):
        copies = vars(functools).setdefault("copies_of_a_test", weakref.WeakSet())
        copies.add(finds_an_earlier_copy)
        return len(copies) > 1

    assert sc.range(6, numSlices=6).map(finds_an_earlier_copy).collect() == [False] * 6


def test_text_with_its_own_equality_is_one_key():
    class Caseless(str):
        def __eq__(self, other):
            return self.lower() == other.lower()

        def __hash__(self):
            return hash(self.lower())

    words = sc.parallelize(["ab", "cd", "ef", "AB", "CD", "EF"], 2).map(Caseless)
    assert words.distinct(5).count() == 3


def test_a_join_takes_the_first_two_items_of_longer_records():
    left, right = sc.parallelize([(1, 2, 3), (2, 2, 2)]), sc.parallelize([[1, 4, 5]])
    assert (left.join(right).collect(), left.subtractByKey(right).collect()) == ([(1, (2, 4))], [(2, 2)])


def test_an_rdd_that_is_cached_again_counts_again():
    seen = sc.accumulator(0)
    rdd = sc.range(12).map(lambda n: seen.add(1) or n)
    for total in (12, 24):
        assert (rdd.cache().count(), rdd.count(), seen.value) == (12, 12, total)
        rdd.unpersist()


def test_random_numbers_differ_between_partitions_and_jobs():
    numbers = sc.range(8, numSlices=8)
    drawn = [numbers.map(lambda _: (random.random(), draw())).collect() for _ in range(2)]
    assert len({number for job in drawn for pair in job for number in pair}) == 32


def test_many_keys_are_still_merged():
    counts = sc.range(1_020_000, numSlices=1).map(lambda n: (n % 510_000, 1)).reduceByKey(lambda a, b: a + b)
    assert counts.values().countByValue() == {2: 510_000}


def test_take_reads_only_what_it_needs():
    seen = sc.accumulator(0)
    assert sc.range(2**40).map(lambda n: seen.add(1) or n).take(3) == [0, 1, 2]
    assert seen.value == 3


def test_long_lineages():
    chain = joined = sc.parallelize([(0, 0)], 1)
    for _ in range(400):
        chain = chain.mapPartitions(lambda pairs: ((key, n + 1) for key, n in pairs))
    for _ in range(60):
        joined = joined.join(sc.parallelize([(0, 1)], 1), 1).mapValues(sum)
    assert (chain.collect(), joined.collect()) == ([(0, 400)], [(0, 60)])


def test_a_new_context_sets_the_partitions_and_the_environment():
    import os

    from pyspark import TaskContext

    with SparkContext("local[3]", "lab", environment={"COURSE": "data"}) as own:
        own.setLocalProperty("week", "2")
        found = own.range(3).map(lambda _: (os.environ["COURSE"], TaskContext.get().getLocalProperty("week")))
        assert found.glom().collect() == [[("data", "2")]] * 3
        assert SparkContext.getOrCreate() is own
    assert SparkContext.getOrCreate().range(1).map(lambda _: os.environ.get("COURSE")).collect() == [None]


def test_checkpoints():
    seen = sc.accumulator(0)
    sc.setCheckpointDir("unused")
    rdd = sc.range(4).map(lambda n: seen.add(1) or n)
    rdd.checkpoint()
    assert not rdd.isCheckpointed()
    assert (rdd.map(str).count(), rdd.sum(), seen.value, rdd.isCheckpointed()) == (4, 6, 4, True)
