"""Shows objects by Jupyter's conventions: `_repr_html_`, `_repr_png_` and their relatives."""

import base64
import os
import sys
from typing import Any

from _kindling import bridge

# The richest first.
_METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "image/gif": None,
    "image/webp": None,
}
_MAX_IMAGE_BYTES = 12 * 2**20
_FIGURES = "_kindling.figures"


def show_rich(value: object) -> bool:
    """Shows the richest form that the value has. False if it has only its text."""
    figure_class = getattr(sys.modules.get("matplotlib.figure"), "Figure", None)
    if figure_class and isinstance(value, figure_class):
        from _kindling import figures

        figures.show_figure(value)
        return True
    bundle, details = _call(value, "_repr_mimebundle_", include=None, exclude=None)
    for media_type, method in _METHODS.items():
        if bundle and media_type in bundle:
            data, size = bundle[media_type], details.get(media_type, {})
        else:
            data, size = _call(value, method)
        if data is None:
            continue
        if not isinstance(data, str) and media_type.startswith("text/"):
            raise TypeError(f"{type(value).__name__}.{method} must give a str, but gave {type(data).__name__}.")
        text = None if type(value).__repr__ is object.__repr__ else repr(value)
        if media_type == "text/html":
            bridge.call("cell.display", bridge.call("rich.html", data, text), None)
        elif media_type == "text/markdown":
            bridge.call("cell.display", bridge.call("rich.markdown", data), None)
        else:
            show_image(media_type, data, text or type(value).__name__, size.get("width"), size.get("height"))
        return True
    return False


def show_image(media_type: str, data: bytes | str, text: str, width: Any = None, height: Any = None) -> None:
    """Text is the markup of SVG, and base64 for the other types."""
    if isinstance(data, str):
        data = data.encode() if media_type == "image/svg+xml" else base64.b64decode(data)
    if len(data) > _MAX_IMAGE_BYTES:
        raise ValueError(
            f"An image of {len(data):,} bytes is over the limit of 12 MiB. Make it smaller, or lower its dpi."
        )
    size = bridge.options(width=width and float(width), height=height and float(height))
    encoded = base64.b64encode(data).decode()
    bridge.call("cell.show", {"kind": "image", "mediaType": media_type, "base64": encoded, "text": text, **size})


def finish_figures() -> None:
    """Shows and closes the figures that a cell leaves open, as Jupyter does."""
    if figures := sys.modules.get(_FIGURES):
        figures.finish_cell()


def use_inline_figures() -> None:
    """Makes `figures.py` the backend that Matplotlib starts with."""
    os.environ["MPLBACKEND"] = f"module://{_FIGURES}"


def _call(value: object, method: str | None, **arguments: None) -> tuple[Any, dict[str, Any]]:
    # Looked up on the class, since an object may claim to have every attribute.
    if not method or not callable(getattr(type(value), method, None)):
        return None, {}
    result = getattr(value, method)(**arguments)
    return result if isinstance(result, tuple) else (result, {})
