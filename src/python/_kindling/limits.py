"""Says why something that Python can do elsewhere fails here."""

_NO_THREADS = "Python has no threads here. Call the function directly, or give the work to Spark with rdd.map."
_NO_PROCESSES = "There is no shell here, and there are no other processes. Write it in Python, or use rdd.map."
_NO_MEMORY = "Python has run out of memory. Keep large data in DataFrames or RDDs, and collect only summaries."

OLDER_FUNCTIONS = """approxCountDistinct bitwiseNOT countDistinct shiftLeft shiftRight shiftRightUnsigned sumDistinct
    toDegrees toRadians""".split()
_ABOUT_NAMES = {
    **{
        name: f"As in PySpark 4.1, import * leaves it out. Write: from pyspark.sql.functions import {name}"
        for name in OLDER_FUNCTIONS
    },
    "dbutils": "It is Databricks' own. Use Python's os for files, and kindling.input for widgets.",
    "displayHTML": "Use display(HTML(text)), with HTML from IPython.display.",
    "sqlContext": "Use spark in its place.",
    "ls": "There is no shell here. Use os.listdir().",
}

_ABOUT_MODULES = {
    "_multiprocessing": _NO_PROCESSES,
    "_posixshmem": _NO_PROCESSES,
    "IPython.core.interactiveshell": "This is not IPython. A cell shows its last expression: give others to display.",
}


def explained(error: BaseException, message: str) -> str:
    """The error's message, with the reason if it has met a limit."""
    if type(error).__name__ == "ZoneInfoNotFoundError" and isinstance(error.__context__, ModuleNotFoundError):
        # Pyodide's message would advise a call that does nothing here.
        return f"Time zones come from the package tzdata. {error.__context__}" if "Pyodide" in message else message
    return f"{message}\n{reason}".lstrip() if (reason := _reason_for(error)) else message


def _reason_for(error: BaseException) -> str | None:
    if isinstance(error, MemoryError):
        return _NO_MEMORY
    if isinstance(error, NameError):
        return _ABOUT_NAMES.get(error.name or "")
    if isinstance(error, ModuleNotFoundError):
        return _ABOUT_MODULES.get(error.name or "")
    if type(error) is RuntimeError and error.args == ("can't start new thread",):
        return _NO_THREADS
    if type(error) is OSError and "does not support processes" in str(error):
        return _NO_PROCESSES
    return None
