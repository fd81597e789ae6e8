"""Networks from and to networkx, igraph and SciPy. None is imported before it is needed."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from qcut.errors import InputError
from qcut.flow.network import Network

CapacityChoice = str | Sequence[Any] | np.ndarray | None


def as_network(graph: Any, capacity: CapacityChoice = None) -> Network:
    """The Network of a networkx or igraph graph, or of a square matrix. Arcs keep their order.

    `capacity` names an edge attribute, or lists a number for each edge. By default:

    - networkx: the attribute "capacity"; an edge without it is infinite, as in networkx.
    - igraph: the attribute "capacity", or else "weight", or else 1. Vertices go by number, and
      also by name if they have distinct names.
    - a matrix: entry (i, j) is the capacity from i to j. Arcs follow `matrix.tocoo()`.
    """
    if _is_a(graph, "networkx", "Graph"):
        return _from_networkx(graph, capacity)
    if _is_a(graph, "igraph", "Graph"):
        return _from_igraph(graph, capacity)
    if capacity is not None:
        raise InputError("`capacity` applies only to networkx and igraph graphs.")
    if isinstance(graph, Network):
        return graph
    if isinstance(graph, np.ndarray) or hasattr(graph, "tocoo"):
        return _from_matrix(graph)
    raise InputError(
        "Expected a qcut.Network, a networkx or igraph graph, or a square matrix, not "
        f"{type(graph).__name__}. For a TransitionGraph use .network(); for a file, read_network."
    )


def as_structure(graph: Any) -> Network:
    """As `as_network`, for a caller that needs only the arcs: any capacities go unread."""
    if _is_a(graph, "networkx", "Graph"):
        return as_network(graph, np.ones(graph.number_of_edges(), bool))
    if _is_a(graph, "igraph", "Graph"):
        return as_network(graph, np.ones(graph.ecount(), bool))
    return as_network(graph.astype(bool) if hasattr(graph, "astype") else graph)


def to_networkx(network: Network) -> Any:
    """A networkx graph with the attribute "capacity"; a multigraph only if arcs are parallel."""
    import networkx as nx

    ends = np.array([network.tails, network.heads], np.int64)
    tails, heads = ends if network.directed else np.sort(ends, axis=0)
    if len(np.unique(tails * network.n_nodes + heads)) == network.n_arcs:
        graph = nx.DiGraph() if network.directed else nx.Graph()
    else:
        graph = nx.MultiDiGraph() if network.directed else nx.MultiGraph()
    graph.add_nodes_from(network.nodes)
    graph.add_weighted_edges_from(network.arcs(), "capacity")
    return graph


def to_igraph(network: Network) -> Any:
    """An igraph graph with the edge attribute "capacity", and any node names as "name"."""
    import igraph

    edges = list(zip(network.tails.tolist(), network.heads.tolist(), strict=True))
    graph = igraph.Graph(network.n_nodes, edges, directed=network.directed)
    graph.es["capacity"] = network.capacities.tolist()
    if network.nodes != range(network.n_nodes):
        graph.vs["name"] = list(network.nodes)
    return graph


def to_scipy(network: Network) -> Any:
    """A SciPy `coo_array` with an entry for each arc, and for its mirror image if undirected."""
    from scipy import sparse

    tails, heads, capacities = network.tails, network.heads, network.capacities
    if capacities.dtype == object:
        raise InputError("SciPy cannot hold these capacities: they fit neither int64 nor float64.")
    if not network.directed:
        mirrored = tails != heads
        tails, heads = np.append(tails, heads[mirrored]), np.append(heads, tails[mirrored])
        capacities = np.append(capacities, capacities[mirrored])
    shape = (network.n_nodes, network.n_nodes)
    return sparse.coo_array((capacities, (tails, heads)), shape=shape, copy=True)


class _NamedOrNumbered(Network):
    """As in igraph, a named vertex also answers to its number."""

    def _number(self, node: Any) -> int | None:
        if isinstance(node, int | np.integer) and 0 <= node < self.n_nodes:
            return int(node)
        return super()._number(node)


def _is_a(value: Any, module: str, name: str) -> bool:
    return module in sys.modules and isinstance(value, getattr(sys.modules[module], name))


def _from_networkx(graph: Any, capacity: CapacityChoice) -> Network:
    numbers = {node: number for number, node in enumerate(graph)}
    attribute = capacity if isinstance(capacity, str) else "capacity"
    tails, heads, found = [], [], []
    for tail, head, value in graph.edges(data=attribute, default=math.inf):
        tails.append(numbers[tail])
        heads.append(numbers[head])
        found.append(value)
    capacities = found if capacity is None or isinstance(capacity, str) else capacity
    return Network(tails, heads, capacities, nodes=list(numbers), directed=graph.is_directed())


def _from_igraph(graph: Any, capacity: CapacityChoice) -> Network:
    attributes = graph.es.attributes()
    if capacity is None:
        capacity = next((name for name in ("capacity", "weight") if name in attributes), None)
    if isinstance(capacity, str) and capacity not in attributes and graph.ecount():
        raise InputError(f"The edges have no attribute {capacity!r}, only {attributes}.")
    if isinstance(capacity, str):
        capacity = [] if not graph.ecount() else graph.es[capacity]
    capacities = np.ones(graph.ecount(), np.int64) if capacity is None else capacity
    tails, heads = np.fromiter(graph.get_edgelist(), (np.int32, 2), graph.ecount()).T
    names = graph.vs["name"] if "name" in graph.vs.attributes() else []
    # igraph itself takes only strings for names, and an integer always for a vertex's number.
    is_named = len({name for name in names if isinstance(name, str)}) == graph.vcount()
    nodes, directed = names if is_named else None, graph.is_directed()
    kind = _NamedOrNumbered if is_named else Network
    return kind(tails, heads, capacities, graph.vcount(), nodes=nodes, directed=directed)


def _from_matrix(matrix: Any) -> Network:
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"A matrix of capacities must be square, not of shape {matrix.shape}.")
    if isinstance(matrix, np.ndarray):
        tails, heads = matrix.nonzero()
        return Network(tails, heads, np.asarray(matrix)[tails, heads], len(matrix))
    arcs = matrix.tocoo()
    return Network(arcs.row, arcs.col, arcs.data, matrix.shape[0])
