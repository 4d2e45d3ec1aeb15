"""Versions for values that can be told to be the same as before, so that running a cell again makes less stale."""

import hashlib
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any

from _kindling.notebook.snapshots import SCALARS
from _kindling.sites import cell_of, is_users_file

_MAX_LENGTH = 10_000
_MAX_DEPTH = 20


def is_library(module: object) -> bool:
    """A module of the user's is imported anew when its file has changed."""
    members = getattr(module, "__dict__", {})
    return sys.modules.get(members.get("__name__", "")) is module and not is_users_file(members.get("__file__") or "")


def version_of(value: Any, imported: set[int]) -> str | None:
    """For a constant, a module, a plain function and what is callable among `imported`. None for any other value."""
    kind = type(value)
    if kind is ModuleType:
        return f"module {value.__name__}" if is_library(value) else None
    if kind.__name__ in ("SparkSession", "SparkContext") and kind.__module__.startswith("pyspark"):
        return kind.__name__
    if id(value) in imported and callable(value):
        return f"imported {id(value)}"
    if kind is FunctionType and cell_of(value.__code__.co_filename) and not (value.__closure__ or value.__dict__):
        value = (value.__code__, value.__defaults__, tuple((value.__kwdefaults__ or {}).items()))
    text = _text_of(value, 0)
    return text and hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def _text_of(value: Any, depth: int) -> str | None:
    kind = type(value)
    if depth > _MAX_DEPTH or (kind in (str, bytes, tuple, frozenset) and len(value) > _MAX_LENGTH):
        return None
    if kind in SCALARS or value is Ellipsis:
        return hex(value) if kind is int else ascii(value)
    if kind is CodeType:
        # Without its lines, which move when the text above it is edited.
        signature = (
            value.co_name,
            value.co_flags,
            value.co_argcount,
            value.co_posonlyargcount,
            value.co_kwonlyargcount,
        )
        value = (signature, value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames, value.co_consts)
    elif kind is slice:
        value = (value.start, value.stop, value.step)
    elif kind not in (tuple, frozenset):
        return None
    parts: list[str] = []
    room = 10 * _MAX_LENGTH
    for item in value:
        text = _text_of(item, depth + 1)
        if text is None or (room := room - len(text)) < 0:
            return None
        parts.append(text)
    return f"{kind.__name__}({','.join(parts)})"
