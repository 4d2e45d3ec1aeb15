"""Changes inside NumPy's and pandas' objects, whose wheels for Pyodide are not at hand. Prints what was noticed."""

import json

import numpy as np
import pandas as pd
from _kindling.notebook.snapshots import Snapshot

CODE = [
    "array.sum(), array + 1",
    "table.describe(), table.values, table.groupby('name').n.sum(), table.sort_values('n')",
    "array[1:][0] = 9",
    "table['added'] = 'x'",
    "table.loc[0, 'n'] = 9",
    "table.rename(columns={'n': 'm'}, inplace=True)",
]


def is_noticed(code: str) -> bool:
    values = {"array": np.arange(3), "table": pd.DataFrame({"n": [2, 1], "name": ["a", "b"]})}
    snapshot = Snapshot(values)
    exec(code, dict(values))
    return bool(snapshot.changed())


print(json.dumps([is_noticed(code) for code in CODE]))
