"""What every RDD has: its recipe, its plan, its storage, and the steps by which the other methods extend it."""

import functools
import operator
import pickle
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, NoReturn, Self, TypeVar, cast

from _kindling import bridge
from _kindling.handles import Handle
from _kindling.rdds import packets
from _kindling.rdds.lineage import Lineage
from _kindling.rdds.plans import Layout, Pack, Packets, Recipe, current_call
from _kindling.rdds.steps import Kind, Step, pack_plainly
from pyspark.errors import PySparkRuntimeError, UnsupportedOperationException
from pyspark.storagelevel import StorageLevel

if TYPE_CHECKING:
    from pyspark.core.context import SparkContext
    from pyspark.core.rdd import RDD

T = TypeVar("T")

_MAX_PARTITIONS = 4096
"""A shuffle's cost is the product of its input and output partition counts."""


class Partitioner(NamedTuple):
    numPartitions: int
    partitionFunc: Callable[[Any], int]

    def __call__(self, key: Any) -> int:
        return self.partitionFunc(key) % self.numPartitions


def check_partitions(count: Any) -> int:
    if not 1 <= operator.index(count) <= _MAX_PARTITIONS:
        raise ValueError(f"The number of partitions must be from 1 to {_MAX_PARTITIONS}, but it is {count}.")
    return operator.index(count)


class Base(Generic[T]):
    _plain_class: ClassVar["type[RDD[Any]]"]
    _pipelined_class: ClassVar["type[RDD[Any]]"]

    def __init__(self, ctx: "SparkContext", recipe: Recipe, lineage: Lineage) -> None:
        self.ctx = ctx
        self.partitioner: Partitioner | None = None
        self.is_cached = False
        self.is_checkpointed = False
        self._recipe = recipe
        self._lineage = lineage
        self._layout = lineage.layout
        self._level = StorageLevel.NONE
        self._is_local_checkpoint = False
        # Drawn now, so that a cell draws the same seeds whichever cell first runs the steps.
        self._seed: int = bridge.call("rdds.nextSeed") if recipe.steps else 0

    @property
    def context(self) -> "SparkContext":
        """The context that made it."""
        return self.ctx

    def id(self) -> int:
        """A number that no other RDD has."""
        return self._lineage.number

    def name(self) -> str | None:
        """The name from `setName`."""
        return self._lineage.name

    def setName(self, name: str) -> Self:
        """Names it for `toDebugString`."""
        self._lineage.name = name
        return self

    def toDebugString(self) -> bytes:
        """The lineage, newest step first, indented at each shuffle."""
        return self._lineage.describe().encode()

    def getNumPartitions(self) -> int:
        """The number of partitions."""
        return self._layout.count

    def cache(self) -> Self:
        """Keeps the records in memory, from the next action that computes them."""
        return self.persist()

    def persist(self, storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> Self:
        """As `cache`. Every level is kept in memory, and computed again if it is evicted."""
        if not isinstance(storageLevel, StorageLevel):
            raise TypeError(f"persist takes a level such as StorageLevel.MEMORY_ONLY, but was given {storageLevel!r}.")
        if self._level not in (storageLevel, StorageLevel.NONE):
            raise UnsupportedOperationException(f"This RDD is stored as {self._level} already. Unpersist it first.")
        if storageLevel != StorageLevel.NONE:
            self._pin()
        self.is_cached = True
        self._level = storageLevel
        self._lineage.storage = str(storageLevel)
        return self

    def unpersist(self, blocking: bool = False) -> Self:
        """Frees the records. They are computed again if they are needed."""
        if self.is_cached and not self.is_checkpointed:
            bridge.call("rdds.unpersist", self._packets.plan)
        self.is_cached = False
        self._level = StorageLevel.NONE
        self._lineage.storage = ""
        return self

    def getStorageLevel(self) -> StorageLevel:
        """The level from `persist`."""
        return self._level

    def checkpoint(self) -> None:
        """Keeps the records from the next action on, in memory and not in the checkpoint folder."""
        if self.ctx.getCheckpointDir() is None:
            raise PySparkRuntimeError("checkpoint needs a folder. Call sc.setCheckpointDir, or use localCheckpoint.")
        self._checkpoint()

    def localCheckpoint(self) -> None:
        """Keeps the records from the next action on."""
        self._checkpoint()
        self._is_local_checkpoint = True

    def isCheckpointed(self) -> bool:
        """Whether an action has run since it was marked for a checkpoint."""
        return self.is_checkpointed and self._lineage not in self.ctx._pending_checkpoints

    def isLocallyCheckpointed(self) -> bool:
        """Whether `localCheckpoint` was called."""
        return self._is_local_checkpoint

    def getCheckpointFile(self) -> None:
        """None, since a checkpoint is kept in memory."""

    def cleanShuffleDependencies(self, blocking: bool = False) -> None:
        """Has nothing to do, since old shuffles are dropped as memory is needed."""

    def __repr__(self) -> str:
        return str(self._lineage)

    def __reduce__(self) -> NoReturn:
        raise PySparkRuntimeError(
            "Only the driver can use an RDD, so it cannot be copied or pickled.",
            "RDD_TRANSFORM_ONLY_VALID_ON_DRIVER",
        )

    @classmethod
    def _of_packets(
        cls,
        ctx: "SparkContext",
        plan: Handle,
        decode: packets.Decode = pickle.loads,
        kind: str = "MapPartitionsRDD",
        layout: Layout | None = None,
        parents: Sequence["Base[Any]"] = (),
    ) -> "RDD[Any]":
        """An RDD of a plan of the engine's. `decode` gives the records in the body of one of its packets."""
        lineage = Lineage(kind, current_call(), layout or Layout(plan), tuple(parent._lineage for parent in parents))
        return cls._plain_class(ctx, Recipe((Packets(plan, decode),)), lineage)

    def _to_packets(self, encode: packets.Encode) -> Handle:
        """A plan whose packets have the bodies that `encode` makes of lists of records."""
        return self._packed_by(functools.partial(pack_plainly, encode=encode))

    def _packed_by(self, pack: Pack) -> Handle:
        return self._to_extend().to_plan(current_call(), bridge.call("rdds.nextSeed"), pack)

    @functools.cached_property
    def _packets(self) -> Packets:
        """Its own plan. As in Spark, it keeps the values that its functions' variables had when it was first needed."""
        if not self._recipe.steps:
            return self._recipe.inputs[0]
        return Packets(self._recipe.to_plan(self._lineage.call, self._seed), pickle.loads)

    def _to_extend(self) -> Recipe:
        return Recipe((self._packets,)) if self.is_cached or self.is_checkpointed else self._recipe

    def _then(self, kind: Kind, function: Any, keeps_partitioner: bool = False) -> "RDD[Any]":
        call = current_call()
        if kind not in ("combine", "group") and not callable(function):
            raise TypeError(f"{call.method} needs a function, but was given {type(function).__name__}.")
        recipe = self._to_extend()
        recipe = recipe._replace(steps=(*recipe.steps, Step(kind, function, call)))
        # As in Spark, steps that are fused are one line of the lineage.
        own = self._lineage
        is_fused = own.kind == "PythonRDD" and len(recipe.steps) > 1
        rdd = self._pipelined_class(
            self.ctx, recipe, Lineage("PythonRDD", call, self._layout, own.parents if is_fused else (own,))
        )
        rdd.partitioner = self.partitioner if keeps_partitioner else None
        return rdd

    def _paired(
        self,
        sides: Sequence["Base[Any]"],
        read: Callable[[Any], Iterator[Any]],
        pairing: Literal["zip", "cartesian"] = "zip",
        layout: Layout | None = None,
    ) -> "RDD[Any]":
        """`read` gets a list with the records of one partition of each side, of which there are at least two."""
        call = current_call()
        step = Step("partition", lambda _, records: read(records), call)
        kind = "ZippedPartitionsRDD" if pairing == "zip" else "CartesianRDD"
        lineage = Lineage(kind, call, layout or sides[0]._layout, tuple(side._lineage for side in sides))
        recipe = Recipe(tuple(side._packets for side in sides), (step,), pairing)
        return self._plain_class(self.ctx, recipe, lineage)

    def _shuffled(self, count: int, pack: Pack) -> "RDD[Any]":
        plan = bridge.call("rdds.shuffle", current_call().method, self._packed_by(pack), count)
        return self._of_packets(self.ctx, plan, kind="ShuffledRDD", layout=Layout(count), parents=[self])

    def _run(self, partitions: Sequence[int] | None = None) -> list[T]:
        """The records of those of the partitions that exist."""
        plan, decode = self._packets
        count, found = self._job("rdds.collect", plan, partitions)
        self._layout.learn(count)
        return list(packets.unpack(found, decode))

    def _job(self, action: str, *args: object) -> Any:
        ctx, method = self.ctx, current_call().method
        ctx._before_job()
        label = ctx.getLocalProperty("spark.job.description") or f"rdd.{method}"
        result = bridge.call(action, {"method": method, "label": label}, *args)
        if ctx._pending_checkpoints:
            ctx._pending_checkpoints -= self._lineage.ancestors()
        return result

    def _summaries(self, summarize: Callable[[Iterator[T]], Any]) -> list[Any]:
        """Runs a job that makes one value of each partition."""
        return self._then("partition", lambda _, records: [summarize(records)])._run()

    def _pin(self) -> None:
        bridge.call("rdds.cache", self._packets.plan)

    def _checkpoint(self) -> None:
        self._pin()
        self.is_checkpointed = True
        self.ctx._pending_checkpoints.add(self._lineage)


def check_rdd(other: object) -> "RDD[Any]":
    if not isinstance(other, Base):
        found = type(other).__name__
        advice = " Use its rdd." if found == "DataFrame" else ""
        raise TypeError(f"{current_call().method} needs an RDD, but was given {found}.{advice}")
    return cast("RDD[Any]", other)
