"""The driver's side of running a function in tasks: it goes to the kernel with all that it needs. See `tasks.py`."""

import io
import pickle
import re
from typing import Any, NamedTuple

from _kindling import bridge, user_modules
from _kindling.handles import Handle
from _kindling.pickling import ValuePickler

_ONLY_ON_DRIVER = {"SparkContext", "SparkSession", "RDD", "PipelinedRDD", "DataFrame", "Column", "GroupedData"}


class Attachment(NamedTuple):
    """Bytes that the kernel holds, and that a task reads by their key."""

    key: str
    handle: Handle


class Pickled(NamedTuple):
    data: bytes
    attachments: dict[str, Attachment]
    imports: set[str]


class _OnlyOnDriverError(Exception):
    """Its text is the name of the object's class."""


class _ShippingPickler(ValuePickler):
    def reducer_override(self, obj: Any) -> Any:
        kind = type(obj)
        if kind.__name__ in _ONLY_ON_DRIVER and kind.__module__.startswith("pyspark."):
            raise _OnlyOnDriverError(kind.__name__.removeprefix("Pipelined"))
        return super().reducer_override(obj)


class Surroundings:
    """What the context has been told to give every task."""

    def __init__(self) -> None:
        self.files: dict[str, Attachment] = {}
        """By their paths in the task's folder."""
        self.search_path: list[str] = []
        """The archives among those files that modules are imported from."""
        self.environment: dict[str, str] = {}
        self.properties: dict[str, str] = {}


surroundings = Surroundings()

record_imports: set[str] = set()
"""The modules of all functions and records so far. Any later function may get records whose classes are in them."""

_in_progress: list[Pickled] = []
_sources: dict[bytes, Attachment] = {}


def attach(data: bytes) -> Attachment:
    return Attachment(*bridge.call("rdds.attach", data))


def bring_along(attachments: dict[str, Attachment], imports: set[str]) -> None:
    """For the `__reduce__` of an object whose contents travel apart from the pickle."""
    if _in_progress:
        _in_progress[-1].attachments.update(attachments)
        _in_progress[-1].imports.update(imports)


def pickled(value: object) -> Pickled:
    file = io.BytesIO()
    pickler = _ShippingPickler(file)
    found = Pickled(b"", {}, pickler.imports)
    _in_progress.append(found)
    try:
        pickler.dump(value)
    except Exception as error:
        raise pickle.PicklingError(_explain(error)) from None
    finally:
        _in_progress.pop()
    return found._replace(data=file.getvalue())


def ship(function: Any, seed: int | None = None) -> Handle:
    """The function as it is now, as a `PythonFunction` for a plan. `seed` is for `random` in its tasks."""
    data, attachments, imports = pickled(function)
    record_imports.update(imports)
    sources, imports = user_modules.sources(record_imports)
    files = surroundings.files | _attach_sources(sources)
    attachments.update((file.key, file) for file in files.values())
    keys = {path: file.key for path, file in files.items()}
    parcel = (
        keys,
        surroundings.search_path,
        surroundings.environment,
        surroundings.properties,
        "numpy" in imports,
        data,
    )
    handles = [attachment.handle for attachment in attachments.values()]
    return bridge.call("rdds.ship", pickle.dumps(parcel), handles, seed)


def _attach_sources(sources: dict[str, bytes]) -> dict[str, Attachment]:
    global _sources
    _sources = {text: _sources.get(text) or attach(text) for text in sources.values()}
    return {path: _sources[text] for path, text in sources.items()}


def _explain(error: Exception) -> str:
    # The pickler notes the way from the culprit outwards, on which a function's variables are items of a dict.
    way = "\n".join(getattr(error, "__notes__", ()))
    variable = re.search(r"dict item '(\w+)'\n.*tuple item 1\n.*function state", way)
    holder = f"The variable {variable[1]}" if variable else "A value"
    if isinstance(error, _OnlyOnDriverError):
        return (
            f"{holder} cannot be sent to the executors, since only the driver can use its {error}. Use a join, or "
            "first collect what the tasks need and broadcast it. If this is a method, copy what it needs from self."
        )
    message = f"{holder} cannot be sent to the executors: {str(error).rstrip('.')}."
    if isinstance(error, TypeError):
        return f"{message} Make it inside the function, as with mapPartitions, or use only the plain data in it."
    return message
