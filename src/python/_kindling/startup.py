"""What an interpreter does once it has been restored from the build's snapshot."""

import random
import sys

from _kindling import packages


def finish() -> None:
    # The snapshot holds the build's random state.
    random.seed()
    # Pyodide adds the current folder at each start.
    sys.path[:] = dict.fromkeys(sys.path)
    packages.install_finder()
