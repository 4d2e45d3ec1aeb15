"""The folder that Spark's relative paths start from."""

import functools
import os


@functools.cache
def spark_folder() -> str:
    """Spark stays in the folder in which the program first asked for it, whatever `os.chdir` does later."""
    return os.getcwd()
