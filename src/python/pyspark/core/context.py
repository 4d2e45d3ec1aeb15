"""The entry point to RDDs and shared variables."""

import builtins
import functools
import itertools
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NoReturn, Self, TypeVar

from _kindling import bridge, shipping
from _kindling.display import notice
from _kindling.files.folder import spark_folder
from _kindling.missing import lacks, refuse_arguments
from _kindling.pickling import RecordEncoder
from _kindling.rdds import packets
from _kindling.rdds.lineage import Lineage
from _kindling.rdds.plans import Layout, current_call
from pyspark.accumulators import Accumulator, AccumulatorParam, AddingAccumulatorParam
from pyspark.conf import SparkConf, system_properties
from pyspark.core._context_files import ContextFiles
from pyspark.core._job_labels import JobLabels
from pyspark.core._rdd.base import check_partitions, check_rdd
from pyspark.core.broadcast import Broadcast
from pyspark.core.rdd import RDD
from pyspark.errors import IllegalArgumentException, PySparkRuntimeError, PySparkTypeError
from pyspark.version import __version__

T = TypeVar("T")
U = TypeVar("U")

_DEFAULT_PARALLELISM = 4
"""Spark's is the number of cores, but no result here may depend on the device."""

_MAX_RECORDS_PER_SLICE_UNIT = 1024
_MAX_RANGE_LENGTH = 2**53
_DEFAULTS = {"spark.master": "local[*]", "spark.app.name": "pyspark-shell"}
_ENVIRONMENT_PREFIX = "spark.executorEnv."
_LOG_LEVELS = ("ALL", "DEBUG", "ERROR", "FATAL", "INFO", "OFF", "TRACE", "WARN")


@lacks(
    {
        "sequenceFile hadoopFile hadoopRDD newAPIHadoopFile newAPIHadoopRDD": "Use textFile, pickleFile or spark.read.",
        "statusTracker show_profiles dump_profiles": "The monitor shows each job and task.",
        "PACKAGE_EXTENSIONS": "Give the file to addPyFile.",
        "_jvm _jsc _gateway": "There is no Java here. Use Python's own modules, such as os and shutil for files.",
    }
)
class SparkContext(ContextFiles, JobLabels):
    """Makes RDDs, broadcasts and accumulators. A new one takes over from the one before, so its cell can run again."""

    _active_spark_context: ClassVar["SparkContext | None"] = None

    def __init__(
        self,
        master: str | None = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        pyFiles: list[str] | None = None,
        environment: dict[str, Any] | None = None,
        batchSize: int = 0,
        serializer: object = None,
        conf: SparkConf | None = None,
        gateway: object = None,
        jsc: object = None,
        profiler_cls: object = None,
        udf_profiler_cls: object = None,
        memory_profiler_cls: object = None,
    ) -> None:
        if not bridge.is_connected():
            raise PySparkRuntimeError("Only the driver can have a SparkContext.", "CONTEXT_ONLY_VALID_ON_DRIVER")
        refuse_arguments("SparkContext", "There is no Java here.", gateway=gateway, jsc=jsc)
        if isinstance(master, SparkConf):
            raise TypeError("The first argument is the master's text. Write SparkContext(conf=conf).")
        named = {"spark.master": master, "spark.app.name": appName, "spark.home": sparkHome}
        given = SparkConf().setAll(conf.getAll() if conf else ()).setExecutorEnv(pairs=(environment or {}).items())
        given.setAll((key, value) for key, value in named.items() if value is not None)
        spark_folder()
        self._start_time = int(time.time() * 1000)
        self._batch_size = batchSize
        self._pending_checkpoints: set[Lineage] = set()
        self._is_stopped = False
        self._surroundings = shipping.Surroundings()
        self._configure(given)
        SparkContext._active_spark_context = self
        shipping.surroundings = self._surroundings
        for path in pyFiles or ():
            self.addPyFile(path)

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> "SparkContext":
        """The active context, or else a new one. One that has no settings yet, as `sc` at first, takes these."""
        spark_folder()
        active = SparkContext._active_spark_context
        if active is None:
            return cls(conf=conf)
        if conf and not active._is_configured:
            active._configure(conf)
        return active

    @classmethod
    def setSystemProperty(cls, key: str, value: str) -> None:
        """Sets a default for the contexts that are made later."""
        system_properties[key] = value

    @classmethod
    def getSystemProperty(cls, key: str) -> str | None:
        """What `setSystemProperty` has set."""
        return system_properties.get(key)

    @property
    def version(self) -> str:
        """The release of Spark whose API this follows."""
        return __version__

    @property
    def startTime(self) -> int:
        """When the context was made, in milliseconds since 1970."""
        return self._start_time

    @property
    def applicationId(self) -> str:
        return f"local-{self._start_time}"

    @property
    def master(self) -> str:
        return self._conf._conf["spark.master"]

    @property
    def appName(self) -> str:
        return self._conf._conf["spark.app.name"]

    @property
    def sparkHome(self) -> str | None:
        return self._conf.get("spark.home")

    @property
    def pythonVer(self) -> str:
        return f"{sys.version_info.major}.{sys.version_info.minor}"

    @property
    def uiWebUrl(self) -> None:
        """None, since the monitor is in this page."""

    @property
    def resources(self) -> dict[str, Any]:
        """There is no GPU or other resource."""
        return {}

    @property
    def defaultParallelism(self) -> int:
        """The partitions of `parallelize`: `spark.default.parallelism`, or N in `local[N]`, or else 4."""
        threads = re.fullmatch(r"local(?:\[(\d+)(?:\s*,\s*\d+)?\])?", self.master)
        return self._fixed_parallelism() or (int(threads[1] or 1) if threads else _DEFAULT_PARALLELISM)

    @property
    def defaultMinPartitions(self) -> int:
        """The least number of partitions of a file."""
        return min(self.defaultParallelism, 2)

    def getConf(self) -> SparkConf:
        """A copy of the settings."""
        return SparkConf().setAll(self._conf.getAll())

    def setLogLevel(self, logLevel: str) -> None:
        """Checks the level. There is no log to quieten."""
        if logLevel.upper() not in _LOG_LEVELS:
            raise IllegalArgumentException(f"{logLevel} is no log level. Choose from {', '.join(_LOG_LEVELS)}.")

    def sparkUser(self) -> str:
        """The user's name, as Python knows it."""
        import getpass

        return getpass.getuser()

    def stop(self) -> None:
        """Ends the context, so that `getOrCreate` makes a new one."""
        self._is_stopped = True
        if SparkContext._active_spark_context is self:
            SparkContext._active_spark_context = None

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> RDD[T]:
        """An RDD of a copy of the values."""
        count = check_partitions(self.defaultParallelism if numSlices is None else int(numSlices))
        if isinstance(c, range):
            return self._range(c, count)
        values = list(c)
        # Spark divides whole batches among the partitions, and not single values.
        unit = max(1, min(len(values) // count, self._batch_size or _MAX_RECORDS_PER_SLICE_UNIT))
        bounds = [-(-len(values) // unit) * part // count * unit for part in range(count + 1)]
        encode = RecordEncoder()
        partitions = [list(packets.pack(values[start:end], encode)) for start, end in itertools.pairwise(bounds)]
        shipping.record_imports |= encode.imports
        plan = bridge.call("rdds.parallelize", current_call().method, partitions)
        return RDD._of_packets(self, plan, kind="ParallelCollectionRDD", layout=Layout(count))

    def range(self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None) -> RDD[int]:
        """The numbers of Python's `range`, which are made on the executors."""
        return self.parallelize(range(0, start, step) if end is None else range(start, end, step), numSlices)

    def emptyRDD(self) -> RDD[Any]:
        """An RDD with no partitions."""
        return RDD._of_packets(self, bridge.call("rdds.parallelize", "emptyRDD", []), kind="EmptyRDD", layout=Layout(0))

    def union(self, rdds: Iterable[RDD[T]]) -> RDD[T]:
        """The records of all these RDDs, in order and with repeats."""
        sides = list(rdds)
        return check_rdd(sides[0])._union(sides)

    def broadcast(self, value: T) -> Broadcast[T]:
        """A read-only copy of a value, which tasks read as `.value`."""
        return Broadcast._of(value)

    def accumulator(self, value: T, accum_param: AccumulatorParam[T] | None = None) -> Accumulator[T]:
        """A total that tasks add to. Anything but a number needs an `AccumulatorParam`."""
        if accum_param is None:
            kind = next((kind for kind in (int, float, complex) if isinstance(value, kind)), None)
            if kind is None:
                raise PySparkTypeError(f"An accumulator of {type(value).__name__} needs an AccumulatorParam.")
            accum_param = AddingAccumulatorParam(kind())
        number, inbox = bridge.call("rdds.openInbox")
        return Accumulator(number, value, accum_param, inbox)

    def runJob(
        self,
        rdd: RDD[T],
        partitionFunc: Callable[[Iterator[T]], Iterable[U]],
        partitions: Sequence[int] | None = None,
        allowLocal: bool = False,
    ) -> list[U]:
        """What the function gives for each of these partitions, or for all."""
        for index in partitions or ():
            if not 0 <= index < rdd.getNumPartitions():
                raise IllegalArgumentException(f"There is no partition {index}: the RDD has {rdd.getNumPartitions()}.")
        return rdd.mapPartitions(partitionFunc)._run(None if partitions is None else list(partitions))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, type: object, value: object, trace: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    def __reduce__(self) -> NoReturn:
        raise PySparkRuntimeError(
            "Only the driver can use the SparkContext, so it cannot be copied or pickled.",
            "CONTEXT_ONLY_VALID_ON_DRIVER",
        )

    def _configure(self, given: SparkConf) -> None:
        settings = dict(given.getAll())
        self._is_configured = bool(settings)
        self._conf = SparkConf().setAll((_DEFAULTS | settings | {"spark.app.id": self.applicationId}).items())
        self.environment = self._surroundings.environment = {
            key.removeprefix(_ENVIRONMENT_PREFIX): value
            for key, value in settings.items()
            if key.startswith(_ENVIRONMENT_PREFIX)
        }

    def _fixed_parallelism(self) -> int | None:
        return int(self._conf.get("spark.default.parallelism") or 0) or None

    def _range(self, numbers: "builtins.range", count: int) -> RDD[Any]:
        # `len` cannot exceed 32 bits here.
        length = max(0, -((numbers.start - numbers.stop) // numbers.step))
        if length > _MAX_RANGE_LENGTH:
            raise ValueError(f"A range may have up to {_MAX_RANGE_LENGTH:,} numbers, but this has {length:,}.")
        plan = bridge.call("rdds.positions", current_call().method, length, count)
        decode = functools.partial(packets.decode_positions, numbers)
        source = RDD._of_packets(self, plan, decode, "ParallelCollectionRDD", Layout(count))
        return source.mapPartitions(iter)

    def _before_job(self) -> None:
        """A cell above the one that stopped the context may run again, so its use is no error here."""
        if self._is_stopped:
            self._is_stopped = False
            notice("This SparkContext had been stopped, so it was started again. On Spark, make a new one.")
