"""Blocking calls to the kernel. `notebook/python/bridge/bridge.ts` is the other end.

Plain data is copied, and any other object comes back as a `Handle`. A promise is awaited.
"""

import importlib
from collections.abc import Callable
from typing import Any

from _kindling import errors, handles, tracebacks, wire
from _kindling.handles import Handle
from _kindling.sites import current_site

_exchange: Callable[[Any], Any] | None = None


def call(name: str, *args: object) -> Any:
    """Calls a function of the kernel by its path, such as `spark.range` or `frames.collect`."""
    return _request(None, name, args)


def get(name: str) -> Any:
    return _request(None, name, None)


def call_on(target: Handle, method: str | None, *args: object) -> Any:
    """Calls a method, which may be a path such as `na.drop`. With no method, it calls the target itself."""
    return _request(target, method, args)


def get_from(target: Handle, name: str) -> Any:
    return _request(target, name, None)


def options(**given: object) -> dict[str, object]:
    """An object of options, without those that are `None`."""
    return {name: value for name, value in given.items() if value is not None}


def is_connected() -> bool:
    """False in a task, where there is no kernel."""
    return _exchange is not None


def connect(exchange: Callable[[Any], Any]) -> None:
    global _exchange
    _exchange = exchange


def serve(invocation: Any) -> Any:
    """Runs the function that the kernel asks for, and gives the message that answers it."""
    try:
        dropped_callbacks, target, args = wire.decode(invocation.to_bytes())
        for number in dropped_callbacks:
            del handles.callbacks[number]
        return _message([True, _function_named(target)(*args)])
    except BaseException as error:
        return _message([False, tracebacks.to_kernel(error)])


def _function_named(target: str | int) -> Callable[..., Any]:
    if isinstance(target, int):
        return handles.callbacks[target]
    module, name = target.split(":")
    return getattr(importlib.import_module(module), name)


def _request(target: Handle | None, member: str | None, args: tuple[object, ...] | None) -> Any:
    if _exchange is None:
        raise RuntimeError("Spark can be used only on the driver, and not inside a function that runs in a task.")
    reply = _exchange(_message([current_site(), target, member, args]))
    is_returned, value = wire.decode(reply.to_bytes())
    if is_returned:
        return value
    raise errors.from_kernel(value)


def _message(body: object) -> Any:
    # Imported here, so that the modules above this one also load in a Python that is not Pyodide.
    from pyodide.ffi import to_js

    dropped = handles.dropped.copy()
    message = to_js(wire.encode([dropped, body]))
    del handles.dropped[: len(dropped)]
    return message
