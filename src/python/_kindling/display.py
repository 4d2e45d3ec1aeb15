"""Shows values under the running cell."""

from _kindling import bridge, rich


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


def show_value(value: object, code: str | None = None) -> None:
    """`code` is an expression by which a cell below gets the same value."""
    # Looked up on the class, since an object may claim to have every attribute.
    if to_output := getattr(type(value), "_kindling_output_", None):
        bridge.call("cell.display", to_output(value), code)
    elif not rich.show_rich(value):
        show({"kind": "value", "text": repr(value)})
