"""What an interpreter does once it has been restored from the build's snapshot."""

import os
import random
import sys
from typing import NoReturn

from _kindling import caching, locks, packages


def finish() -> None:
    # The snapshot holds the build's random state.
    random.seed()
    caching.install()
    # Pyodide adds the current folder at each start.
    sys.path[:] = dict.fromkeys(sys.path)
    # What is cached for this Python would not suit another on the same computer.
    os.environ["MPLCONFIGDIR"] = "/lib/matplotlib-settings"
    # Under Node it would start a real one.
    os.system = _refuse_shell
    locks.install()
    packages.install_finder()


def _refuse_shell(command: object) -> NoReturn:
    raise OSError(f"There is no shell here, so {command!r} cannot run. Write it in Python, or remove it.")
