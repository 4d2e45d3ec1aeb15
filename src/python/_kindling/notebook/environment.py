"""Fits Python's streams, prompts and warnings to a cell."""

import asyncio
import builtins
import getpass
import io
import sys
import warnings
from typing import NoReturn

from _kindling import display
from _kindling.notebook import event_loop, magics
from _kindling.sites import cell_of

_format_warning = warnings.formatwarning


def prepare() -> None:
    sys.stdout, sys.stderr = _stream(1, "<stdout>"), _stream(2, "<stderr>")
    sys.__dict__.update(__stdout__=sys.stdout, __stderr__=sys.stderr)
    sys.stdin = _NoInput()
    builtins.__dict__.update(
        display=display.display, input=_refuse_input, get_ipython=_refuse_ipython, __magics__=magics
    )
    # It would ask at the terminal that the command line runs in.
    getpass.getpass = _refuse_input
    asyncio.run = event_loop.run
    warnings.formatwarning = _describe_warning


def _stream(descriptor: int, name: str) -> io.TextIOWrapper:
    """Unbuffered, so that text with no line break shows at once, and in order with other outputs."""
    file = io.FileIO(descriptor, "w", closefd=False)
    file.name = name
    return io.TextIOWrapper(file, "utf-8", "backslashreplace", write_through=True)


class _NoInput(io.TextIOBase):
    """An empty one would make a program that was given a pipe compute its result from nothing."""

    @property
    def buffer(self) -> "_NoInput":
        return self

    def read(self, size: int | None = -1, /) -> NoReturn:
        raise OSError("Standard input is not passed on to Python. Put the data in a file, and open that by its name.")

    readline = read


def _refuse_input(prompt: object = "", *args: object, **kwargs: object) -> NoReturn:
    raise EOFError(
        "A cell cannot wait for typing. Assign the value, or use a control, such as kindling.input.text(label='Name')."
    )


def _refuse_ipython() -> NoReturn:
    # Programs find out whether they run in IPython by catching this.
    raise NameError("name 'get_ipython' is not defined. This is not IPython: write a magic as a line, such as %time.")


def _describe_warning(
    message: Warning | str, category: type[Warning], filename: str, lineno: int, line: str | None = None
) -> str:
    text = _format_warning(message, category, filename, lineno, line)
    return text.replace(f"{filename}:", "Line ", 1) if cell_of(filename) else text
