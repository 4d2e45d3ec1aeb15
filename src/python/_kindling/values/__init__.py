"""Types and values between Python and the engine. Bulk data crosses as packed columns, never a value at a time."""

from typing import Any

from _kindling.values.collecting import collect, to_pandas
from _kindling.values.creation import create_frame
from _kindling.values.engine_types import parse_type, type_from_engine, type_to_engine
from _kindling.values.literals import literal

__all__ = ["collect", "create_frame", "literal", "parse_type", "to_pandas", "type_from_engine", "type_to_engine"]


def rdd_of(frame: Any) -> Any:
    from _kindling.values import rdds

    return rdds.rdd_of(frame)


def json_rdd_of(frame: Any) -> Any:
    from _kindling.values import rdds

    return rdds.json_rdd_of(frame)
