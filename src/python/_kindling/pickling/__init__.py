"""Pickles the notebook's functions and classes by value, and all that can be imported by name.

Code travels through `marshal`, since both ends run the same interpreter. Plain `pickle.loads` reads the result.
"""

from _kindling.pickling.pickler import RecordEncoder, ValuePickler, dumps

__all__ = ["RecordEncoder", "ValuePickler", "dumps"]
