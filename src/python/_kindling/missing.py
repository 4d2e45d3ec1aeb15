"""Errors for the parts of PySpark that Kindling lacks. Each names the part, and says what to use.

A table maps names, separated by spaces, to a sentence of advice: `{"mapInPandas mapInArrow": "Use rdd.mapPartitions."}`.
"""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

from pyspark.errors import PySparkNotImplementedError

_Class = TypeVar("_Class", bound=type)


class MissingAttributeError(PySparkNotImplementedError, AttributeError):
    """It is an `AttributeError` too, so that `hasattr` tells the truth."""


def _message(what: str, advice: str) -> str:
    return f"Kindling does not have {what}. {advice}"


def _by_name(table: Mapping[str, str]) -> dict[str, str]:
    return {name: advice for names, advice in table.items() for name in names.split()}


def unsupported(what: str, advice: str) -> PySparkNotImplementedError:
    """The error to raise, as in `unsupported("the format orc", "Use parquet.")`."""
    return PySparkNotImplementedError(_message(what, advice))


def refuse_arguments(call: str, advice: str, **given: object) -> None:
    """Raises if any of these arguments is not `None`."""
    for name, value in given.items():
        if value is not None:
            raise unsupported(f"the argument {name} of {call}", advice)


class MissingMember:
    """A method or property that raises as soon as it is read from an object."""

    def __init__(self, name: str, advice: str) -> None:
        self.message = self.__doc__ = _message(name, advice)

    def __get__(self, instance: object, owner: type | None = None) -> "MissingMember":
        if instance is None:
            return self
        raise MissingAttributeError(self.message)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise PySparkNotImplementedError(self.message)


def lacks(table: Mapping[str, str]) -> Callable[[_Class], _Class]:
    """Decorates a class with the members that it lacks."""

    def decorate(owner: _Class) -> _Class:
        for name, advice in _by_name(table).items():
            setattr(owner, name, MissingMember(f"{owner.__name__}.{name}", advice))
        return owner

    return decorate


class StandIn(type):
    """A function or class that can be imported, since programs import more than they use, and raises when it is used."""

    def __call__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise PySparkNotImplementedError(cls.__doc__)

    def __getattr__(cls, name: str) -> NoReturn:
        raise MissingAttributeError(cls.__doc__)


def stand_ins(module: str, table: Mapping[str, str]) -> dict[str, Any]:
    """What a module lacks, for `globals().update(stand_ins(__name__, {...}))`. So `import *` finds them too."""
    return {
        name: StandIn(name, (), {"__doc__": _message(f"{module}.{name}", advice), "__module__": module})
        for name, advice in _by_name(table).items()
    }
