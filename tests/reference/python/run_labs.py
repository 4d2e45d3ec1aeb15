"""Runs the labs in the working folder on real PySpark, in one JVM. What each prints goes to a file beside it."""

import contextlib
import runpy
import sys

for name in sys.argv[1:]:
    with open(f"{name}.txt", "w") as printed, contextlib.redirect_stdout(printed):
        runpy.run_path(f"{name}.py", run_name="__main__")
