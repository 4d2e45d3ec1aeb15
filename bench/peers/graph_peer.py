"""igraph on an edge list. The arguments are its path, and then the names of the works to time.

With --undirected among them, each edge leads both ways.
"""

import json
import math
import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

import igraph

path, *asked = sys.argv[1:]
is_directed = "--undirected" not in asked


def triangles(graph: Any) -> int:
    # igraph's fast count is only offered as a coefficient.
    shares = graph.transitivity_local_undirected(mode="zero")
    return round(sum(share * k * (k - 1) for share, k in zip(shares, graph.degree(), strict=True)) / 6)


def timed(work: Callable[[], object], runs: int) -> dict[str, Any]:
    times, value = [], None
    for _ in range(runs + 1):
        start = time.perf_counter()
        value = work()
        times.append(1000 * (time.perf_counter() - start))
    return {"first": times[0], "median": statistics.median(times[1:]), "value": value}


# Unlike Kindling, igraph is given the undirected and the simple graph outside its time.
graph = igraph.Graph.Read_Ncol(path, weights=False, directed=is_directed)
undirected = graph.as_undirected(mode="each")
simple = undirected.copy().simplify()
works = {
    # Its fastest reader, which takes the ids for positions, and so adds a vertex for each gap between them.
    "load": lambda: igraph.Graph.Read_Edgelist(path, directed=is_directed).ecount(),
    "converged": lambda: max(graph.pagerank()),
    "components": lambda: len(graph.connected_components("weak")),
    "triangles": lambda: triangles(simple),
    "strong": lambda: len(graph.connected_components("strong")),
    "cores": lambda: sum(simple.coreness()),
    # The reader gives the position 0 to the file's first id.
    "paths": lambda: graph.distances(0)[0],
    "louvain": lambda: undirected.community_multilevel().modularity,
}
SLOW = ("triangles", "louvain")
results = {name: timed(works[name], 1 if name in SLOW else 3) for name in asked if name in works}
if "paths" in results:
    results["paths"]["value"] = sum(filter(math.isfinite, results["paths"]["value"]))
print("BENCH_RESULT", json.dumps(results))
