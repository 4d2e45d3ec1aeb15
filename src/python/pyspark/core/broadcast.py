"""Read-only values for tasks."""

import functools
import pickle
from typing import Any, Generic, TypeVar
from weakref import WeakValueDictionary

from _kindling import bridge, shipping, task_state
from _kindling.missing import lacks
from pyspark.errors import PySparkRuntimeError

T = TypeVar("T")

_on_driver: "WeakValueDictionary[str, Broadcast[Any]]" = WeakValueDictionary()


@lacks({"dump load load_from_path": "Read the broadcast's value, and use pickle to store it."})
class Broadcast(Generic[T]):
    """A value from `sc.broadcast`, which reaches the executors once however many functions use it."""

    def __init__(self, key: str) -> None:
        self._key = key
        self._attachments: dict[str, shipping.Attachment] = {}
        self._imports: set[str] = set()
        self._is_destroyed = False

    @classmethod
    def _of(cls, value: T) -> "Broadcast[T]":
        data, attachments, imports = shipping.pickled(value)
        own = shipping.attach(data)
        broadcast = _on_driver[own.key] = cls(own.key)
        broadcast._attachments = attachments | {own.key: own}
        broadcast._imports = imports
        return broadcast

    @functools.cached_property
    def value(self) -> T:
        """A copy of the value as it was when it was broadcast. Each task has its own."""
        self._check_alive()
        if self._attachments:
            return pickle.loads(bridge.get_from(self._attachments[self._key].handle, "bytes"))
        task = task_state.current
        data = task and task.read(self._key)
        if data is None:
            raise PySparkRuntimeError(
                "This broadcast came inside a record. Name it in the function too, so that the task gets its value.",
                "BROADCAST_VARIABLE_NOT_LOADED",
            )
        return pickle.loads(data)

    def unpersist(self, blocking: bool = False) -> None:
        """Frees the executors' copy. It is sent again if a task needs it."""
        self._check_alive()
        if not self._attachments:
            raise PySparkRuntimeError("Only the driver can free a broadcast.", "INVALID_BROADCAST_OPERATION")
        bridge.call("rdds.detach", self._attachments[self._key].handle)

    def destroy(self, blocking: bool = False) -> None:
        """Frees it for good: no new function can use it."""
        self.unpersist()
        self._attachments = {}
        self._is_destroyed = True

    def __reduce__(self) -> tuple[Any, ...]:
        self._check_alive()
        shipping.bring_along(self._attachments, self._imports)
        return _find, (self._key,)

    def _check_alive(self) -> None:
        if self._is_destroyed:
            raise PySparkRuntimeError("This broadcast was destroyed. Broadcast the value again.")


def _find(key: str) -> Broadcast[Any]:
    known = task_state.current.broadcasts if task_state.current else _on_driver
    return known.setdefault(key, Broadcast(key))
