"""Notices for the values that Spark would change without a word."""

from pyspark.sql.types import DataType


class Losses:
    """A notice names no value and no count, so that it is the same from every partition, and is shown once."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._found: dict[tuple[type, str, bool], None] = {}

    def add(self, value: object, data_type: DataType, replacement: object) -> None:
        self._found[type(value), data_type.simpleString(), replacement is None] = None

    def notices(self) -> list[str]:
        return [
            f"{self._source} {found.__name__} values where the type is {type_name}. As in Spark, they became null. "
            "Convert them, or declare another type."
            if is_null
            else f"{self._source} numbers that are too large for the type {type_name}. As in Spark, they kept only "
            "their lowest bits. Declare a wider type."
            for found, type_name, is_null in self._found
        ]
