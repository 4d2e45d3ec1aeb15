"""Prints what `_kindling.rich` sends the kernel for real pandas and Matplotlib objects. It runs under CPython."""

import importlib
import json
import sys

from _kindling import bridge, rich

sent: list[list[object]] = []
bridge.call = lambda name, *args: sent.append([name, *args])
# As in a notebook. Both libraries look for a shell once IPython has been imported.
for module in ("pyspark", "IPython"):
    importlib.import_module(module)
results: dict[str, object] = {}


def note(name: str) -> None:
    results[name] = [call for call in sent if call[0] != "cell.display"]
    sent.clear()


def tables() -> None:
    import pandas

    frame = pandas.DataFrame({"town": ["Ulm", "<b>Zoë</b>"], "sales": [1.5, None]})
    rich.show_rich(frame)
    note("frame")
    results["others"] = [rich.show_rich(value) for value in (frame["sales"], pandas.DataFrame)]


def figures() -> None:
    rich.use_inline_figures()
    import matplotlib
    from matplotlib import pyplot

    pyplot.figure(figsize=(4, 3))
    pyplot.title("First")
    pyplot.show()
    note("show")

    for title in ("Second", "Third"):
        pyplot.subplots()[1].set_title(title)
    pyplot.figure()
    rich.finish_figures()
    rich.finish_figures()
    note("end")

    figure, axes = pyplot.subplots()
    axes.set_title("Last expression")
    rich.show_rich(figure)
    rich.finish_figures()
    note("expression")

    figure, axes = pyplot.subplots()
    axes.set_title("Before")
    rich.show_rich(figure)
    axes.set_title("After")
    rich.finish_figures()
    note("changed")

    matplotlib.use("Agg")
    pyplot.plot([1, 2])
    rich.finish_figures()
    note("other backend")


{"tables": tables, "figures": figures}[sys.argv[1]]()
print(json.dumps(results))
