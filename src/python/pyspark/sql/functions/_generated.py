"""Makes a Python function for an entry of the engine's table."""

from collections.abc import Callable
from functools import cache
from typing import Any

from _kindling import bridge, wire
from _kindling.columns import call
from pyspark.sql.column import Column
from pyspark.sql.functions._arguments import read
from pyspark.sql.functions._signatures import ENGINE_NAMES, PARAMETERS


class _Parameter:
    def __init__(self, text: str) -> None:
        declaration, _, self.default = (part.strip() for part in text.partition("="))
        self.starred_name, _, kind = declaration.partition(": ")
        self.name = self.starred_name.lstrip("*")
        self.kind = kind or None

    def __str__(self) -> str:
        return f"{self.starred_name}={self.default}" if self.default else self.starred_name

    def read(self, value: Any) -> list[object]:
        if self.starred_name != self.name:
            return [read(self.kind, self.name, item) for item in value]
        return [wire.UNDEFINED if value is None and self.default else read(self.kind, self.name, value)]


def generate(name: str) -> Callable[..., Column]:
    engine_name = ENGINE_NAMES.get(name, name)
    parameters, bind = _compile(PARAMETERS[name])

    def build(*values: object) -> Column:
        args = [arg for parameter, value in zip(parameters, values, strict=True) for arg in parameter.read(value)]
        return Column(call(engine_name, *args))

    function = bind(build)
    function.__name__ = function.__qualname__ = name
    function.__module__ = "pyspark.sql.functions"
    function.__doc__ = _descriptions().get(engine_name) if bridge.is_connected() else None
    function.__annotations__ = {
        **{parameter.name: parameter.kind or "ColumnOrName" for parameter in parameters},
        "return": Column,
    }
    return function


@cache
def _compile(text: str) -> tuple[list[_Parameter], Callable[[Callable[..., Column]], Callable[..., Column]]]:
    """The function really has these parameters, so Python itself matches keywords and reports a wrong call."""
    parameters = [_Parameter(part) for part in text.split(", ") if part]
    names = ", ".join(parameter.name for parameter in parameters)
    source = f"lambda build: lambda {', '.join(map(str, parameters))}: build({names})"
    return parameters, eval(compile(source, __file__, "eval"), {})


@cache
def _descriptions() -> dict[str, str]:
    return bridge.call("functions.descriptions")
