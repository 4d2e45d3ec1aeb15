"""Replays a transcript: statements after `>>> `, each with what PySpark 4.1.2 printed for it on `local[4]` in UTC.

An exception is written `raises Class CONDITION`. The condition is left out where Kindling does not give Spark's.
"""

import contextlib
import io
import sys


def output_of(statement, names):
    printed = io.StringIO()
    hook, sys.displayhook = sys.displayhook, sys.__displayhook__
    with contextlib.redirect_stdout(printed):
        try:
            exec(compile(statement, "<transcript>", "single"), names)
        except Exception as error:
            condition = getattr(error, "getCondition", lambda: None)()
            print("raises", type(error).__name__, *filter(None, [condition]))
        finally:
            sys.displayhook = hook
    return printed.getvalue()


def replay(transcript, spark):
    """Prints each statement whose output differs, and then how many were run."""
    names = {"spark": spark}
    lines = [line for line in transcript.splitlines(keepends=True) if not line.startswith("#")]
    entries = f"\n{''.join(lines)}>>> ".replace("\n>>> ", "\n\0").split("\0")[1:-1]
    for entry in entries:
        statement, _, expected = entry.partition("\n")
        actual = output_of(f"{statement}\n", names)
        if actual != expected and not (expected.startswith("raises") and actual.split()[:2] == expected.split()):
            print(f">>> {statement}\n{actual}differs from\n{expected}")
    print("Replayed", len(entries))
