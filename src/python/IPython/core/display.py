"""The older name of `IPython.display`."""

from IPython.display import HTML, SVG, Image, Markdown, clear_output, display

__all__ = ["HTML", "SVG", "Image", "Markdown", "clear_output", "display"]
