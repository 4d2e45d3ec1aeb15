"""Values that stay on one side of the bridge, and that the other side refers to by number."""

import itertools
from collections.abc import Callable
from typing import Any, NoReturn

dropped: list[int] = []
"""The handles that Python has let go of since its last message."""

callbacks: dict[int, Callable[..., Any]] = {}
_callback_numbers = itertools.count()


class Handle:
    """An object in the kernel, which is kept for as long as this is."""

    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number

    def __del__(self) -> None:
        dropped.append(self.number)

    def __copy__(self) -> "Handle":
        return self

    def __deepcopy__(self, memo: object) -> "Handle":
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError("This object lives in the kernel, so it cannot be pickled or sent to a task.")


class Callback:
    """A function that the kernel may call. There it is asynchronous."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def register(self) -> int:
        number = next(_callback_numbers)
        callbacks[number] = self.function
        return number
