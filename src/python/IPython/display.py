"""Shows values, HTML, Markdown and images under a cell."""

import sys

from _kindling import bridge
from _kindling.display import display
from _kindling.missing import stand_ins
from _kindling.rich_objects import HTML, SVG, Image

__all__ = ["HTML", "SVG", "Image", "Latex", "Markdown", "Math", "clear_output", "display"]


class Markdown:
    """Text that is shown as Markdown."""

    def __init__(self, data: str) -> None:
        self.data = data

    def _repr_markdown_(self) -> str:
        return self.data


class Latex(Markdown):
    """Text with formulas between dollar signs."""


class Math(Markdown):
    """One formula."""

    def _repr_markdown_(self) -> str:
        return f"$${self.data.strip('$')}$$"


def clear_output(wait: bool = False) -> None:
    """Removes what the cell has printed and shown, at once or when it next shows something."""
    sys.stdout.flush()
    bridge.call("cell.clear", bool(wait))


globals().update(
    stand_ins(
        __name__,
        {
            "Audio Video YouTubeVideo IFrame Javascript FileLink": "Outputs load nothing. Link to it in prose.",
            "JSON Pretty Code display_html display_markdown": "Use display or print.",
            "update_display DisplayHandle": "Use clear_output(wait=True), and display it again.",
        },
    )
)
