"""Maps the paths that the program gives to Spark."""

import functools
import inspect
import os
import re
from collections.abc import Callable
from typing import Any

from pyspark import RDD, SparkContext
from pyspark.sql import DataFrameReader, DataFrameWriter

from .locations import Locations

_FORMATS = ["csv", "json", "orc", "parquet", "text", "xml"]
_CONTEXT_READERS = ["binaryFiles", "binaryRecords", "pickleFile", "sequenceFile", "textFile", "wholeTextFiles"]
_RDD_WRITERS = ["saveAsPickleFile", "saveAsSequenceFile", "saveAsTextFile"]
_PATH_PARAMETERS = {"path", "paths", "name"}
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{]*\})")


def redirect(locations: Locations) -> None:
    def to_read(path: Any) -> Any:
        if isinstance(path, (list, tuple)):
            return type(path)(to_read(each) for each in path)
        # An RDD of text is read as it is.
        return locations.to_read(os.fspath(path)) if isinstance(path, (str, os.PathLike)) else path

    def to_read_list(paths: str, _: dict[str, Any]) -> str:
        return ",".join(to_read(path) for path in _COMMA_OUTSIDE_BRACES.split(paths))

    def to_read_or_option(path: Any, call: dict[str, Any]) -> Any:
        return to_read(path if path else _take_path_option(call["self"]))

    def to_write(path: str | None, call: dict[str, Any]) -> str | None:
        path = path or _take_path_option(call["self"])
        mode = call.get("mode") or getattr(call["self"], "_kindling_mode", "")
        return path and locations.to_write(os.fspath(path), may_exist=mode.lower() in ("append", "ignore"))

    def to_place(path: str, _: object = None) -> str:
        return re.sub(r"\\(.)", r"\1", to_read(path))

    _map_paths(DataFrameReader, ["load", *_FORMATS], to_read_or_option)
    _map_paths(DataFrameWriter, ["save", *_FORMATS], to_write)
    _map_paths(SparkContext, _CONTEXT_READERS, to_read_list)
    _map_paths(SparkContext, ["addFile", "addPyFile"], to_place)
    _map_paths(RDD, _RDD_WRITERS, to_write)
    _map_table_path(to_write)
    _record_mode(DataFrameWriter)
    _record_path_option(DataFrameReader, to_place)
    _record_path_option(DataFrameWriter, to_place)


def _map_paths(owner: type, methods: list[str], mapped: Callable[[Any, dict[str, Any]], Any]) -> None:
    def wrap(method: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(method)
        parameter = next(name for name in signature.parameters if name in _PATH_PARAMETERS)

        @functools.wraps(method)
        def with_mapped_path(*args: Any, **kwargs: Any) -> Any:
            call = signature.bind(*args, **kwargs)
            call.apply_defaults()
            call.arguments[parameter] = mapped(call.arguments[parameter], call.arguments)
            return method(*call.args, **call.kwargs)

        return with_mapped_path

    for name in methods:
        setattr(owner, name, wrap(getattr(owner, name)))


def _map_table_path(to_write: Callable[[Any, dict[str, Any]], Any]) -> None:
    writer: Any = DataFrameWriter
    save, set_option = writer.saveAsTable, writer.option

    def save_as_table(self: Any, name: str, format: Any = None, mode: Any = None, *args: Any, **options: Any) -> None:
        if path := to_write(options.pop("path", None), {"self": self, "mode": mode}):
            set_option(self, "path", path)
        save(self, name, format, mode, *args, **options)

    writer.saveAsTable = save_as_table


def _record_mode(writer: Any) -> None:
    set_mode = writer.mode

    def mode(self: Any, saveMode: str | None) -> Any:
        if saveMode:
            self._kindling_mode = saveMode
        return set_mode(self, saveMode)

    writer.mode = mode


def _record_path_option(owner: Any, to_place: Callable[[str], str]) -> None:
    """Holds the option `path` back, until it is known whether the path is read or written, and in which mode."""
    set_option = owner.option

    def option(self: Any, key: str, value: Any) -> Any:
        if key.lower() != "path":
            return set_option(self, key, to_place(value) if key.lower() == "basepath" else value)
        self._kindling_path = value
        return self

    def options(self: Any, **given: Any) -> Any:
        for key, value in given.items():
            option(self, key, value)
        return self

    owner.option, owner.options = option, options


def _take_path_option(reader_or_writer: Any) -> str | None:
    return getattr(reader_or_writer, "_kindling_path", None)
