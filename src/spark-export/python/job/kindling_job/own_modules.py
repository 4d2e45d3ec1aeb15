"""Makes the program and its modules seem to lie among the inputs, so that paths built on `__file__` are mapped too."""

import importlib
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from .locations import is_within
from .settings import SETTINGS


class _Finder:
    def __init__(self, script: str) -> None:
        self.folder = os.path.dirname(script)
        self.files = {"program": script}
        for path in SETTINGS["modules"]:
            name = path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            self.files[name] = os.path.join(self.folder, path)

    def find_spec(self, name: str, path: Sequence[str] | None, _target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and is_within(spec.origin, self.folder):
            # The program wrote this module, so the executors do not have it.
            importlib.import_module("pyspark.cloudpickle.cloudpickle")._PICKLE_BY_VALUE_MODULES.add(name)
        elif spec and name in self.files:
            spec.origin = self.files[name]
        return spec


def place_beside(script: str) -> None:
    finder = _Finder(script)
    # Python would never look again in a folder that was missing at the first import.
    os.makedirs(finder.folder, exist_ok=True)
    sys.dont_write_bytecode = True
    sys.path.insert(0, finder.folder)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
