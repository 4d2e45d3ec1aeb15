"""The views, saved tables and functions that SQL can name."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from _kindling import bridge
from _kindling.frames.arguments import quoted, unquoted
from _kindling.handles import Handle
from _kindling.missing import lacks, unsupported
from pyspark.errors import AnalysisException

if TYPE_CHECKING:
    from pyspark.sql.session import SparkSession
    from pyspark.storagelevel import StorageLevel

_CATALOG = "spark_catalog"
_DATABASE = "default"
_GLOBAL = "global_temp"


class CatalogMetadata(NamedTuple):
    name: str
    description: str | None


class Database(NamedTuple):
    name: str
    catalog: str | None
    description: str | None
    locationUri: str


class Table(NamedTuple):
    name: str
    catalog: str | None
    namespace: list[str] | None
    description: str | None
    tableType: str
    isTemporary: bool

    @property
    def database(self) -> str | None:
        """The database that the table is in, if any."""
        return self.namespace[0] if self.namespace else None


class Column(NamedTuple):
    name: str
    description: str | None
    dataType: str
    nullable: bool
    isPartition: bool
    isBucket: bool
    isCluster: bool


class Function(NamedTuple):
    name: str
    catalog: str | None
    namespace: list[str] | None
    description: str | None
    className: str
    isTemporary: bool


@lacks(
    {
        "createTable createExternalTable": "Use spark.read, and then createOrReplaceTempView or write.saveAsTable.",
        "recoverPartitions": "A saved table has no partition folders. Read the folder with spark.read.",
    }
)
class Catalog:
    """`spark.catalog`. There is one catalogue, with the one database `default`."""

    def __init__(self, sparkSession: "SparkSession") -> None:
        self._session = sparkSession

    def currentCatalog(self) -> str:
        """The name of the only catalogue."""
        return _CATALOG

    def setCurrentCatalog(self, catalogName: str) -> None:
        """Accepts only `spark_catalog`."""
        if catalogName.lower() != _CATALOG:
            raise unsupported(f"the catalogue {catalogName}", f"Every table is in {_CATALOG}.")

    def listCatalogs(self, pattern: str | None = None) -> list[CatalogMetadata]:
        """The only catalogue, if it matches the pattern."""
        return [CatalogMetadata(name, None) for name in _matching([_CATALOG], pattern)]

    def currentDatabase(self) -> str:
        """The name of the only database."""
        return _DATABASE

    def setCurrentDatabase(self, dbName: str) -> None:
        """Accepts only `default`."""
        self.getDatabase(dbName)

    def listDatabases(self, pattern: str | None = None) -> list[Database]:
        """The only database, if it matches the pattern."""
        return [self.getDatabase(name) for name in _matching([_DATABASE], pattern)]

    def databaseExists(self, dbName: str) -> bool:
        """Whether this names the database `default`."""
        return _parts(dbName.lower()) == [_DATABASE]

    def getDatabase(self, dbName: str) -> Database:
        """The database `default`."""
        if not self.databaseExists(dbName):
            raise AnalysisException(f'There is no database "{dbName}". Kindling has only default.', "SCHEMA_NOT_FOUND")
        return Database(_DATABASE, _CATALOG, "default database", "")

    def listTables(self, dbName: str | None = None, pattern: str | None = None) -> list[Table]:
        """The saved tables, or for `global_temp` the global views, and then the temporary views."""
        if dbName and dbName.lower() == _GLOBAL:
            tables = [Table(name, None, [_GLOBAL], None, "TEMPORARY", True) for name in self._views(are_global=True)]
        else:
            self.getDatabase(dbName or _DATABASE)
            saved = bridge.call("frames.catalog.tables")
            tables = [Table(name, _CATALOG, [_DATABASE], None, "MANAGED", False) for name in saved]
        tables += [Table(name, None, [], None, "TEMPORARY", True) for name in self._views(are_global=False)]
        wanted = set(_matching([table.name for table in tables], pattern))
        return [table for table in tables if table.name in wanted]

    def tableExists(self, tableName: str, dbName: str | None = None) -> bool:
        """Whether there is a view or a saved table of this name."""
        return self._find(_qualified(tableName, dbName)) is not None

    def getTable(self, tableName: str) -> Table:
        """What the catalogue knows of a view or a saved table."""
        if table := self._find(tableName):
            return table
        raise AnalysisException(f'There is no view or saved table "{tableName}".', "TABLE_OR_VIEW_NOT_FOUND")

    def listColumns(self, tableName: str, dbName: str | None = None) -> list[Column]:
        """The columns of a view or a saved table."""
        fields = self._session.table(_qualified(tableName, dbName)).schema.fields
        return [Column(f.name, None, f.dataType.simpleString(), f.nullable, False, False, False) for f in fields]

    def listFunctions(self, dbName: str | None = None, pattern: str | None = None) -> list[Function]:
        """The built-in functions and the registered ones."""
        self.getDatabase(dbName or _DATABASE)
        descriptions = dict(bridge.call("frames.catalog.builtInFunctions"))
        names = sorted([*descriptions, *bridge.call("frames.catalog.registeredFunctions")])
        return [Function(name, None, None, descriptions.get(name), "", True) for name in _matching(names, pattern)]

    def functionExists(self, functionName: str, dbName: str | None = None) -> bool:
        """Whether SQL can call a function of this name."""
        return dbName is None and any(function.name == functionName.lower() for function in self.listFunctions())

    def getFunction(self, functionName: str) -> Function:
        """What the catalogue knows of a function."""
        for function in self.listFunctions():
            if function.name == functionName.lower():
                return function
        raise AnalysisException(f"There is no function {functionName}.", "UNRESOLVED_ROUTINE")

    def registerFunction(self, name: str, f: Callable[..., Any], returnType: Any = None) -> Any:
        """The same as `spark.udf.register`."""
        return self._session.udf.register(name, f, returnType)

    def dropTempView(self, viewName: str) -> bool:
        """Drops a temporary view, and says whether it existed."""
        return bridge.call("frames.catalog.dropView", self._session._own, unquoted(viewName))

    def dropGlobalTempView(self, viewName: str) -> bool:
        """Drops a global temporary view, and says whether it existed."""
        return bridge.call("frames.catalog.dropView", self._session._own, f"{_GLOBAL}.{unquoted(viewName)}")

    def isCached(self, tableName: str) -> bool:
        """Whether a view or a saved table is pinned in memory, or will be."""
        table = self.getTable(tableName)
        name = f"{_GLOBAL}.{table.name}" if table.database == _GLOBAL else table.name
        return bridge.call("frames.catalog.isCached", self._session._own, name)

    def cacheTable(self, tableName: str, storageLevel: "StorageLevel | None" = None) -> None:
        """Pins a view or a saved table in memory, from the next action that reads it."""
        self._session.sql(f"CACHE LAZY TABLE {sql_name(tableName)}")

    def uncacheTable(self, tableName: str) -> None:
        """Releases the memory of a view or a saved table."""
        self._session.sql(f"UNCACHE TABLE {sql_name(tableName)}")

    def clearCache(self) -> None:
        """Releases the memory of every cached DataFrame, view and table."""
        self._session.sql("CLEAR CACHE")
        bridge.call("frames.unpersistAll")

    def refreshTable(self, tableName: str) -> None:
        """Checks that the table exists. Every action reads it as it is then."""
        self.getTable(tableName)

    def refreshByPath(self, path: str) -> None:
        """Has nothing to do, since every action notices a file that has changed."""

    def _views(self, *, are_global: bool) -> list[str]:
        return bridge.call("frames.catalog.views", self._session._own, are_global)

    def _find(self, qualified_name: str) -> Table | None:
        *namespace, name = _parts(qualified_name.lower())
        tables = self.listTables(_GLOBAL if namespace == [_GLOBAL] else None)
        found = [table for table in tables if table.name.lower() == name and namespace in ([], table.namespace)]
        return found[-1] if found else None

    def _define_view(self, name: str, frame: Handle, *, replaces: bool, is_global: bool = False) -> None:
        if not re.fullmatch(r"\w+|`(?:[^`]|``)+`", name.strip()):
            raise AnalysisException(
                f'"{name}" is no name for a view. Use letters, digits and _, or put it in backticks.',
                "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS" if "." in name else None,
            )
        full_name = (f"{_GLOBAL}." if is_global else "") + unquoted(name.strip())
        bridge.call("frames.catalog.defineView", self._session._own, full_name, frame, replaces)


def sql_name(table_name: str) -> str:
    """A table's name, written so that SQL can take it for nothing else."""
    *namespace, name = _parts(table_name)
    return ".".join([*(part if part.isidentifier() else quoted(part) for part in namespace), quoted(name)])


def _parts(name: str) -> list[str]:
    parts = [unquoted(part.strip()) for part in re.findall(r"`(?:[^`]|``)*`|[^.]+", name)] or [""]
    return parts[1:] if len(parts) > 1 and parts[0].lower() == _CATALOG else parts


def _qualified(table_name: str, database: str | None) -> str:
    return table_name if database is None else f"{database}.{table_name}"


def _matching(names: list[str], pattern: str | None) -> list[str]:
    return names if pattern is None else bridge.call("frames.catalog.matching", names, pattern)
