"""Files at any location that Spark can reach."""

import os
import posixpath
import re
from collections.abc import Iterator
from typing import Any

import pyspark

_HAS_SCHEME = re.compile(r"[a-z][a-z\d+.-]+:/", re.IGNORECASE)
_LOCAL = re.compile(r"file:(?://(?=/))?(.*)", re.DOTALL)


def is_absolute(name: str) -> bool:
    return os.path.isabs(name) or _HAS_SCHEME.match(name) is not None


def qualified(location: str) -> str:
    """A plain path is on the driver's machine, whatever Spark's default file system is."""
    return location if _HAS_SCHEME.match(location) else f"file:{os.path.abspath(location)}"


def local_path(location: str) -> str | None:
    match = _LOCAL.match(location)
    return match[1] if match else None


def escaped(location: str) -> str:
    """Spark takes a path that it reads for a pattern."""
    return re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", location)


def exists(location: str) -> bool:
    files, path = _open(location)
    return files.exists(path)


def files_matching(base: str, pattern: str) -> Iterator[str]:
    """The files that Spark reads for a pattern that continues `base`, each as its path from there."""
    files, path = _open(escaped(base) + pattern)
    start = _hadoop().fs.Path(base).toUri().getPath()
    for match in files.globStatus(path) or []:
        found = files.listFiles(match.getPath(), True)
        while found.hasNext():
            file = found.next().getPath()
            if not file.getName().startswith((".", "_")):
                yield posixpath.relpath(file.toUri().getPath(), start)


def remove(location: str) -> None:
    files, path = _open(location)
    files.delete(path, True)


def upload(local_file: str, location: str) -> None:
    _copy(qualified(local_file), location)


def download(location: str, local_file: str) -> None:
    _copy(location, qualified(local_file))


def _copy(source: str, target: str) -> None:
    _hadoop().fs.FileUtil.copy(*_open(source), *_open(target), False, _configuration())


def _context_class() -> Any:
    context: Any = pyspark.SparkContext
    context._ensure_initialized()
    return context


def _hadoop() -> Any:
    return _context_class()._jvm.org.apache.hadoop


def _configuration() -> Any:
    active = _context_class()._active_spark_context
    if active:
        return active._jsc.hadoopConfiguration()
    return _context_class()._jvm.org.apache.spark.deploy.SparkHadoopUtil.get().conf()


def _open(location: str) -> tuple[Any, Any]:
    path = _hadoop().fs.Path(location)
    files = path.getFileSystem(_configuration())
    # The usual local file system would leave a checksum file beside each copy.
    return (files.getRaw() if local_path(location) else files), path
