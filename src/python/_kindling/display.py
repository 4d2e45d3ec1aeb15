"""Shows values under the running cell."""

import contextlib
from collections.abc import Iterator

from _kindling import bridge, rich
from _kindling.notebook.pretty import pretty
from _kindling.sites import current_site

_expressions: dict[tuple[str, int], str] = {}
_captured: list[object] | None = None


def begin_cell(cell: str, expressions: dict[int, str]) -> None:
    """By line, the expression by which a cell below gets the value that is shown there."""
    _expressions.clear()
    _expressions.update(((cell, line), code) for line, code in expressions.items())


@contextlib.contextmanager
def diverted_to(values: list[object]) -> Iterator[None]:
    global _captured
    before, _captured = _captured, values
    try:
        yield
    finally:
        _captured = before


def display(*values: object) -> None:
    """Shows each value under the cell, as its last expression would be shown."""
    for value in values:
        show_value(value)


def notice(text: str) -> None:
    """Shows a notice, once for each run of a cell."""
    bridge.call("cell.notice", text)


def show(output: dict[str, object]) -> None:
    """Shows one of the kernel's outputs, as `api/outputs/output.ts` describes them."""
    bridge.call("cell.show", output)


def show_value(value: object) -> None:
    if _captured is not None:
        return _captured.append(value)
    # Looked up on the class, since an object may claim to have every attribute.
    if to_output := getattr(type(value), "_kindling_output_", None):
        site = current_site()
        bridge.call("cell.display", to_output(value), site and _expressions.get((site["cell"], site["line"])))
    elif not rich.show_rich(value):
        show({"kind": "value", "text": pretty(value)})
