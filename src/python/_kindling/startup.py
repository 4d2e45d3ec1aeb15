"""What an interpreter does once it has been restored from the build's snapshot."""

import importlib
import random
import sys

from _kindling import packages


def finish() -> None:
    # The snapshot holds the build's random state, and its view of a file system that has been made anew.
    random.seed()
    sys.path[:] = dict.fromkeys(sys.path)
    importlib.invalidate_caches()
    packages.install_finder()
