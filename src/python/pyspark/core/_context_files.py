"""The context's methods that read files."""

from typing import TYPE_CHECKING, Any, cast

from _kindling import bridge
from _kindling.rdds import packets
from _kindling.shipping import Surroundings
from pyspark.core.rdd import RDD

if TYPE_CHECKING:
    from pyspark.core.context import SparkContext


class ContextFiles:
    _surroundings: Surroundings
    _checkpoint_folder: str | None = None

    def textFile(self, name: str, minPartitions: int | None = None, use_unicode: bool = True) -> RDD[Any]:
        """The lines of a file, a folder, a pattern, or several of them between commas."""
        ctx = cast("SparkContext", self)
        plan = bridge.call("rdds.textFile", "textFile", name, minPartitions or ctx.defaultMinPartitions)
        return RDD._of_packets(ctx, plan, packets.decode_lines if use_unicode else packets.decode_byte_lines)

    def addPyFile(self, path: str) -> None:
        """Lets the driver and tasks import a `.py` file, or the modules in a `.zip`."""
        raise NotImplementedError

    def setCheckpointDir(self, dirName: str) -> None:
        """Allows `checkpoint`, which keeps records in memory and writes nothing there."""
        self._checkpoint_folder = dirName

    def getCheckpointDir(self) -> str | None:
        """The folder from `setCheckpointDir`."""
        return self._checkpoint_folder
