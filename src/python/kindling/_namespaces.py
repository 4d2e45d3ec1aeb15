"""The objects from which the rest is reached, such as `Graph` and `cluster`."""

from typing import Any, NoReturn

from _kindling import bridge
from kindling._objects import attribute_for, outline

SOURCES: dict[str, list[tuple[str, str, str | None]]] = {
    "Graph": [("Graph", "GraphFactory", None)],
    "ALS": [("ALS", "ALS", None), ("ALS", "Loader", None)],
    "SVDPlusPlus": [("SVDPlusPlus", "SVDPlusPlus", None), ("SVDPlusPlus", "Loader", None)],
    "Recommender": [("Recommender", "Recommender", None), ("Recommender", "Loader", None)],
    "RealtimeRecommender": [("RealtimeRecommender", "RealtimeRecommender", "from")],
    "cluster": [("spark.cluster", "Cluster", None), ("spark", "SparkSession", "configure jobs")],
    "read": [("spark.read", "DataFrameReader", "csv json parquet excel text ratings graph load")],
    "storage": [("spark.storage", "TableStorage", None)],
}
"""Where each gets its members: the path of an object in the kernel, its name in the outline, and which, if not all."""


class _OnDriverOnly:
    """A module that tasks import may import these too."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, member: str) -> NoReturn:
        raise AttributeError(f"kindling.{self._name} can be used only on the driver, and not inside a task.")


def make(name: str) -> Any:
    if not bridge.is_connected():
        return _OnDriverOnly(name)
    attributes: dict[str, Any] = {
        "__doc__": outline()[SOURCES[name][0][1]]["doc"],
        "__module__": "kindling",
        "__repr__": lambda _: f"kindling.{name}",
        "__reduce__": lambda _: (make, (name,)),
    }
    for path, owner, chosen in SOURCES[name]:
        members = outline()[owner]["members"]
        for member in chosen.split() if chosen else members:
            attributes.update(attribute_for(name, member, members[member], lambda _, path=path: bridge.get(path)))
    return type(name, (), attributes)()
