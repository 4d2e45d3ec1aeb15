"""A job has no page, so what a notebook shows there is neither computed nor shown."""

import builtins
import importlib.util
import os
import sys
from typing import Any


class Nothing:
    """Takes any call, and has any attribute."""

    def __call__(self, *_args: object, **_kwargs: object) -> "Nothing":
        return self

    def __getattr__(self, name: str) -> "Nothing":
        if name.startswith("__"):
            raise AttributeError(name)
        return self


NOTHING = Nothing()


def silence() -> None:
    os.environ.setdefault("MPLBACKEND", "Agg")
    builtins.__dict__["display"] = NOTHING
    importlib.import_module("pyspark.sql.classic.dataframe").DataFrame.plot = NOTHING
    modules: dict[str, Any] = sys.modules
    modules.update(dict.fromkeys(["IPython.display", "IPython.core.display", "findspark"], NOTHING))
    if not importlib.util.find_spec("IPython"):
        modules.update(dict.fromkeys(["IPython", "IPython.core"], NOTHING))
