"""Types and values between Python and the engine. Bulk data crosses as packed columns, never a value at a time."""

from _kindling.values.collecting import collect
from _kindling.values.creation import create_frame
from _kindling.values.engine_types import parse_type, type_from_engine, type_to_engine
from _kindling.values.literals import literal

__all__ = ["collect", "create_frame", "literal", "parse_type", "type_from_engine", "type_to_engine"]
