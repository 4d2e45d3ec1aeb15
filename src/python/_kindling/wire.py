"""Messages between Python and the kernel. `notebook/python/bridge/wire.ts` is the other end, and has the layout."""

import json
import math
from datetime import UTC, datetime, timedelta
from typing import Any, Final

from _kindling.handles import Callback, Handle

_LENGTH_BYTES = 4
_MAX_SAFE_INTEGER = 2**53 - 1
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

UNDEFINED: Final = object()
"""JavaScript's `undefined`, for an argument that is left out. `None` is `null`."""


def encode(message: object) -> bytes:
    attachments = bytearray()

    def to_json(value: Any) -> object:
        if value is None or isinstance(value, (str, bool)):
            return value
        if isinstance(value, Handle):
            return {"handle": value.number}
        if isinstance(value, (list, tuple)):
            return [to_json(item) for item in value]
        if isinstance(value, int):
            return value if abs(value) <= _MAX_SAFE_INTEGER else {"integer": str(int(value))}
        if isinstance(value, float):
            return value if math.isfinite(value) else {"float": json.dumps(value)}
        if isinstance(value, dict):
            return {"entries": [[to_json(key), to_json(item)] for key, item in value.items()]}
        if isinstance(value, (bytes, bytearray, memoryview)):
            start = len(attachments)
            attachments.extend(value)
            return {"bytes": [start, len(attachments)]}
        if isinstance(value, Callback):
            return {"callback": value.register()}
        if isinstance(value, datetime):
            return {"time": value.timestamp() * 1000}
        if value is UNDEFINED:
            return {"undefined": True}
        raise TypeError(f"A value of type {type(value).__name__} cannot be used here.")

    text = json.dumps(to_json(message)).encode()
    return b"".join((len(text).to_bytes(_LENGTH_BYTES, "little"), text, attachments))


def decode(message: bytes) -> Any:
    """A whole number arrives as an `int`, since JavaScript has one type for both kinds."""
    text_end = _LENGTH_BYTES + int.from_bytes(message[:_LENGTH_BYTES], "little")

    def from_tag(tag: dict[str, Any]) -> object:
        [(kind, content)] = tag.items()
        match kind:
            case "entries":
                return dict(content)
            case "handle":
                return Handle(content)
            case "bytes":
                return message[text_end + content[0] : text_end + content[1]]
            case "integer":
                return int(content)
            case "float":
                return float(content)
            case _:
                return _EPOCH + timedelta(milliseconds=content)

    return json.loads(message[_LENGTH_BYTES:text_end], object_hook=from_tag)
