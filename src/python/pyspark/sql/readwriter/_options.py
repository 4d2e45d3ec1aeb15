"""What readers and writers share: formats, and options as the texts that Spark makes of them."""

from collections.abc import Mapping
from typing import Any, Self

from _kindling.missing import unsupported

Flag = bool | str | None

OTHER_FORMATS = {
    "orc xml": "Use Parquet, JSON or CSV.",
    "jdbc": "Export the database's table as CSV or Parquet. For SQLite, use the module sqlite3.",
}

_NO_EFFECT = {
    "csv": {"mergeschema"},
    "json": {"header", "inferschema", "mergeschema", "sep", "delimiter"},
    "parquet": {"header", "inferschema", "multiline", "sep", "delimiter"},
    "text": {"header", "inferschema", "sep", "delimiter"},
}
"""By format, the options of other formats that programs often pass to every one. They mean nothing to Spark there."""


def format_named(source: str | None) -> str:
    name = (source or "parquet").lower().removeprefix("org.apache.spark.sql.").removeprefix("com.databricks.spark.")
    if name not in _NO_EFFECT:
        raise unsupported(f"the format {source}", f"Use one of {', '.join(_NO_EFFECT)}.")
    return name


def given_arguments(arguments: Mapping[str, Any], *others: str) -> dict[str, Any]:
    """The options among a method's `locals()`."""
    return {name: value for name, value in arguments.items() if name != "self" and name not in others}


class Configured:
    """A reader or a writer while it is being set up."""

    def __init__(self) -> None:
        self._format: str | None = None
        self._options: dict[str, tuple[str, str]] = {}

    def format(self, source: str) -> Self:
        """Chooses csv, json, parquet or text. The default is parquet."""
        self._format = source
        return self

    def option(self, key: str, value: Any) -> Self:
        """Sets one option. Its name may be in any letter case."""
        if value is None:
            self._options.pop(key.lower(), None)
        else:
            self._options[key.lower()] = (key, str(value).lower() if isinstance(value, bool) else str(value))
        return self

    def options(self, **options: Any) -> Self:
        """Sets several options."""
        for key, value in options.items():
            self.option(key, value)
        return self

    def _set_arguments(self, arguments: Mapping[str, Any]) -> None:
        """An argument that is left out does not undo an option."""
        self.options(**{name: value for name, value in arguments.items() if value is not None})

    def _option(self, key: str) -> str | None:
        return self._options[key][1] if key in self._options else None

    def _options_for(self, format: str, *without: str) -> dict[str, str]:
        """By the names that the program wrote, so that an error can quote them."""
        skipped = {"path", *without, *_NO_EFFECT[format]}
        return dict(pair for key, pair in self._options.items() if key not in skipped)
