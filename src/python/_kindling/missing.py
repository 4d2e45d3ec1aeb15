"""Errors for the parts of PySpark that Kindling lacks. Each names the part, and says what to use.

A table maps names, separated by spaces, to a sentence of advice: `{"writeTo mergeInto": "Use saveAsTable."}`.
"""

from collections.abc import Callable, Mapping
from typing import Any, NoReturn, TypeVar

_Class = TypeVar("_Class", bound=type)


def _error(message: str | None, *, of_attribute: bool = False) -> Exception:
    # `pyspark` imports this module.
    from pyspark.errors.exceptions.base import MissingAttributeError, PySparkNotImplementedError

    return (MissingAttributeError if of_attribute else PySparkNotImplementedError)(message)


def _message(what: str, advice: str) -> str:
    return f"Kindling does not have {what}. {advice}"


def _by_name(table: Mapping[str, str]) -> dict[str, str]:
    return {name: advice for names, advice in table.items() for name in names.split()}


def unsupported(what: str, advice: str) -> Exception:
    """The error to raise, as in `unsupported("the format orc", "Use parquet.")`."""
    return _error(_message(what, advice))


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
        raise _error(self.message, of_attribute=True)

    def __call__(self, *args: object, **kwargs: object) -> NoReturn:
        raise _error(self.message)


def lacks(table: Mapping[str, str]) -> Callable[[_Class], _Class]:
    """Decorates a class with the members that it lacks."""

    def decorate(owner: _Class) -> _Class:
        for name, advice in _by_name(table).items():
            setattr(owner, name, MissingMember(f"{owner.__name__}.{name}", advice))
        return owner

    return decorate


class StandIn(type):
    """A function or class that raises when it is used. It can be imported, as programs import more than they use."""

    def __call__(cls, *args: object, **kwargs: object) -> NoReturn:
        raise _error(cls.__doc__)

    def __getattr__(cls, name: str) -> NoReturn:
        raise _error(cls.__doc__, of_attribute=True)


def stand_ins(module: str, table: Mapping[str, str]) -> dict[str, Any]:
    """What a module lacks, for `globals().update(stand_ins(__name__, {...}))`. So `import *` finds them too."""
    return {
        name: StandIn(name, (), {"__doc__": _message(f"{module}.{name}", advice), "__module__": module})
        for name, advice in _by_name(table).items()
    }
