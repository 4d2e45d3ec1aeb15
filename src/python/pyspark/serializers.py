"""What `SparkContext(serializer=...)` takes. The choice changes no result, and records are always pickled here."""

import marshal
import pickle
from typing import Any

from _kindling import pickling
from _kindling.missing import lacks

_NO_STREAMS = {"dump_stream load_stream": "Use dumps and loads."}


@lacks(_NO_STREAMS)
class CPickleSerializer:
    """Python's `pickle`, with the notebook's functions and classes by value."""

    def dumps(self, obj: Any) -> bytes:
        return pickling.dumps(obj)

    def loads(self, obj: bytes, encoding: str = "bytes") -> Any:
        return pickle.loads(obj, encoding=encoding)


@lacks(_NO_STREAMS)
class MarshalSerializer:
    """Python's `marshal`, which takes only built-in types."""

    def dumps(self, obj: Any) -> bytes:
        return marshal.dumps(obj)

    def loads(self, obj: bytes) -> Any:
        return marshal.loads(obj)


PickleSerializer = CloudPickleSerializer = CPickleSerializer
