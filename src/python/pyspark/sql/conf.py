"""The settings of a session."""

from typing import TYPE_CHECKING, Any

from _kindling import bridge
from _kindling.columns import wrong_type
from _kindling.frames.arguments import NO_VALUE, text
from pyspark.errors import SparkNoSuchElementException

if TYPE_CHECKING:
    from pyspark.sql.session import SparkSession

__all__ = ["RuntimeConfig"]


class RuntimeConfig:
    """`spark.conf`. A setting that could change a result is followed, or else refused."""

    def __init__(self, session: "SparkSession") -> None:
        self._session = session

    def set(self, key: str, value: str | int | bool) -> None:
        """Changes a setting, as in `set("spark.sql.session.timeZone", "Europe/Paris")`."""
        if not isinstance(value, (str, int)):
            raise wrong_type("value", value, "text, a whole number or a boolean", "NOT_BOOL_OR_INT_OR_STR")
        bridge.call("frames.settings.set", self._session._own, text("key", key), setting_text(value))

    def get(self, key: str, default: Any = NO_VALUE) -> str | None:
        """A setting's value. `default` is given for one that has not been set."""
        own = self._session._own
        if default is not NO_VALUE:
            return self.getAll.get(text("key", key), default)
        value = bridge.call("frames.settings.get", own, text("key", key))
        if value is None:
            value = self._session.sparkContext.getConf().get(key)
        if value is None:
            raise SparkNoSuchElementException(
                f"The setting {key} has no value. Give get a default.", "SQL_CONF_NOT_FOUND"
            )
        return value

    @property
    def getAll(self) -> dict[str, str]:
        """The settings that have been set."""
        of_context = self._session.sparkContext.getConf().getAll()
        return dict([*of_context, *bridge.call("frames.settings.all", self._session._own)])

    def unset(self, key: str) -> None:
        """Gives a setting its default again."""
        bridge.call("frames.settings.unset", self._session._own, text("key", key))

    def isModifiable(self, key: str) -> bool:
        """Whether this is a setting of SQL that a running program can change."""
        return bridge.call("frames.settings.isModifiable", text("key", key))


def setting_text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
