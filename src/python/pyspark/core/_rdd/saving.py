"""Actions that write a folder, with a file for each partition."""

from typing import TypeVar

from _kindling.files import paths
from _kindling.handles import Handle
from _kindling.missing import unsupported
from _kindling.rdds import file_formats
from pyspark.core._rdd.ordering import Ordering
from pyspark.errors import AnalysisException

T = TypeVar("T")

_GZIP = "org.apache.hadoop.io.compress.GzipCodec"


class Saving(Ordering[T]):
    def saveAsTextFile(self, path: str, compressionCodecClass: str | None = None) -> None:
        """Writes a line with the `str` of each record, into a folder that must not exist yet."""
        if compressionCodecClass not in (None, _GZIP):
            raise unsupported(f"the codec {compressionCodecClass}", f"Use {_GZIP}.")
        self._save(self._to_packets(file_formats.encode_lines), path, is_gzipped=compressionCodecClass == _GZIP)

    def saveAsPickleFile(self, path: str, batchSize: int = 10) -> None:
        """Writes the records for `sc.pickleFile`, in Spark's format, into a folder that must not exist yet."""
        self._save(self._packed_by(file_formats.pack_pickle_file), path, is_gzipped=False)

    def _save(self, plan: Handle, path: str, *, is_gzipped: bool) -> None:
        try:
            self._job("rdds.save", plan, paths.output_name(path), is_gzipped)
        except AnalysisException as error:
            if error.getCondition() != "PATH_ALREADY_EXISTS":
                raise
            message = f'"{path}" already exists. Choose another name, or first remove it, as with shutil.rmtree.'
            raise AnalysisException(message, "PATH_ALREADY_EXISTS") from None
