"""A Matplotlib backend that shows figures under the cell, at `plt.show()` and at the cell's end."""

import io
import struct
import weakref
from typing import Any

import matplotlib
from matplotlib._pylab_helpers import Gcf
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

from _kindling import rich

# Pixels for each of the page's, so that text is sharp on a dense screen.
_DENSITY = 2
_PNG_WIDTH = struct.Struct(">16xI")

_shown: "weakref.WeakSet[Any]" = weakref.WeakSet()


def show_figure(figure: Any) -> None:
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=figure.dpi * _DENSITY, bbox_inches="tight")
    (width,) = _PNG_WIDTH.unpack_from(png.getvalue())
    titles = [figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)]
    rich.show_image("image/png", png.getvalue(), "; ".join(filter(None, titles)) or repr(figure), width / _DENSITY)
    _shown.add(figure)
    figure.stale = False


def finish_cell() -> None:
    # A program that chose another backend only saves its figures.
    if matplotlib.get_backend() == f"module://{__name__}":
        FigureManager.pyplot_show()


class FigureManager(FigureManagerBase):
    def show(self) -> None:
        show_figure(self.canvas.figure)

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        try:
            for manager in sorted(Gcf.get_all_fig_managers(), key=lambda manager: manager.num):
                figure = manager.canvas.figure
                is_blank = not (figure.axes or figure.texts or figure.images or figure.artists)
                if not is_blank and (figure.stale or figure not in _shown):
                    show_figure(figure)
        finally:
            Gcf.destroy_all()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager
