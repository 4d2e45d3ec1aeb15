"""Observable Plot. Its calls are recorded in the kernel, and the page draws them."""

from collections.abc import Callable
from functools import cache
from typing import Any

from _kindling import bridge
from _kindling.display import display
from kindling._values import KernelObject, to_kernel

_ACCESSORS = ("identity", "indexOf")


class Mark(KernelObject):
    """A plot, a mark or a transform. The first two are drawn when a cell ends in one or displays it."""

    def plot(self, options: dict[str, Any] | None = None, /, **keywords: Any) -> "Mark":
        """A plot of this mark, with options such as `title`, `height` or `y={"grid": True}`."""
        return Mark(bridge.call_on(self._handle, "plot", to_kernel((options or {}) | keywords)))

    def show(self) -> None:
        """Draws it now."""
        display(self)


class PlotFunctions:
    """Observable Plot, with options as keywords or a dict: `Plot.barY(df, x="genre", y="films")`."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in _ACCESSORS:
            return KernelObject(bridge.get(f"Plot.{name}"))
        return _recorder(name)

    def __dir__(self) -> list[str]:
        return bridge.call("product.plotNames")


@cache
def _recorder(name: str) -> Callable[..., Mark]:
    def record(*args: Any, **options: Any) -> Mark:
        return Mark(bridge.call("product.plot", name, to_kernel(args), to_kernel(options)))

    record.__name__, record.__qualname__ = name, f"Plot.{name}"
    record.__doc__ = f"Observable Plot's `{name}`. A mark's data may be a DataFrame or a list."
    return record


Plot = PlotFunctions()
