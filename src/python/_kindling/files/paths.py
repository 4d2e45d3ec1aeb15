"""Turns the paths that programs write into the names that the engine reads and writes."""

import json
import os
import re
from collections.abc import Iterable

from _kindling import bridge
from _kindling.display import notice
from _kindling.files.folder import spark_folder
from _kindling.missing import unsupported
from pyspark.errors import AnalysisException, PySparkTypeError

_SCHEME = re.compile(r"([a-z][a-z\d+.-]+):/", re.IGNORECASE)
_LOCAL_PREFIX = re.compile(r"^file:(//(localhost)?(?=/))?", re.IGNORECASE)
_OTHER_COMPUTERS = re.compile(r"/(content(/g?drive)?|dbfs|FileStore|databricks-datasets|Volumes|kaggle|[A-Za-z]:)(?=/)")
"""Where Colab, Databricks, Kaggle and Windows have their files."""
_WINDOWS_PATH = re.compile(r"[a-z]:[\\/]", re.IGNORECASE)

originals: dict[str, str] = {}
"""By the path that `SparkFiles.get` gives, what was added. The engine cannot reach Python's copy."""


def input_name(paths: object) -> str:
    """One name for a path, or for a list of them."""
    listed: Iterable[object] = paths if isinstance(paths, (list, tuple)) else [paths]
    names = [_name_of(path, is_read=True) for path in listed]
    if not names:
        raise AnalysisException("The list of paths is empty. Name at least one file.", "UNABLE_TO_INFER_SCHEMA")
    return names[0] if len(names) == 1 else json.dumps(names, separators=(",", ":"), ensure_ascii=False)


def output_name(path: object) -> str:
    return _name_of(path, is_read=False)


def uri_of(name: str) -> str:
    """As Spark names a file that it has read."""
    return name if _SCHEME.match(name) else f"file:{bridge.call('files.pathOf', name)}"


def _name_of(given: object, *, is_read: bool) -> str:
    path = os.fspath(given) if isinstance(given, os.PathLike) else given
    if not isinstance(path, str):
        raise PySparkTypeError(f"A path must be text, but this is {type(given).__name__}.", "NOT_STR")
    if not path:
        raise AnalysisException("The path is empty. Name a file or a folder.", "PATH_NOT_FOUND")
    local = _LOCAL_PREFIX.sub("", path)
    own_name = re.split(r"[\\/]", local.rstrip("/"))[-1]
    advice = (
        f'Put the data beside the notebook, or drop it on the page, and read it as "{own_name}".'
        if is_read
        else f'Write beside the notebook, as "{own_name}".'
    )
    if scheme := _SCHEME.match(local):
        if is_read and scheme[1].lower() in ("http", "https"):
            return local
        raise unsupported(f'the file system {scheme[1]}:, which "{path}" is on', advice)
    if _WINDOWS_PATH.match(local):
        local = "/" + local.replace("\\", "/")
    absolute = os.path.normpath(os.path.join(spark_folder(), local))
    if not os.path.isabs(local) and os.getcwd() != spark_folder():
        notice(f'Spark does not follow os.chdir once it has started, so "{path}" means "{absolute}".')
    for copy, original in originals.items():
        if is_read and f"{absolute}/".startswith(f"{copy}/"):
            absolute = original + absolute.removeprefix(copy)
    name = bridge.call("files.nameAt", absolute)
    if name is None:
        raise AnalysisException(f'"{path}" is not among the files of this browser. {advice}', "PATH_NOT_FOUND")
    elsewhere = _OTHER_COMPUTERS.match(local)
    if elsewhere and not os.path.exists(elsewhere[0]):
        raise AnalysisException(f'"{path}" is a path of another computer. {advice}', "PATH_NOT_FOUND")
    return name or "."
