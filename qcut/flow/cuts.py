"""Minimum cuts and maximum flows of a Network."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from qcut.errors import InputError
from qcut.flow.capacities import Number
from qcut.flow.network import Network, assign_roles
from qcut.flow.residual import SINK, SOURCE
from qcut.flow.scaling import Solution, solve_exactly, solve_rounded

Side = Literal["smallest", "largest"]


class UnboundedFlow(InputError):
    """No cut is finite."""


@dataclass(frozen=True, eq=False, repr=False)
class Cut:
    """A minimum cut of `network`.

    `value` is its capacity. `source_side` holds a bool for each of `nodes`. `arcs` holds the
    numbers of the arcs that leave the source side, in order.
    """

    network: Network
    value: Number
    source_side: np.ndarray
    arcs: np.ndarray
    _roles: np.ndarray

    @property
    def nodes(self) -> Any:
        """The nodes, in the order that `source_side` follows."""
        return self.network.nodes

    @property
    def partition(self) -> tuple[set[Any], set[Any]]:
        """The nodes on the source side, and those on the sink side."""
        near, far = np.flatnonzero(self.source_side), np.flatnonzero(~self.source_side)
        return {self.nodes[i] for i in near.tolist()}, {self.nodes[i] for i in far.tolist()}

    @property
    def edges(self) -> list[tuple[Any, Any]]:
        """The tail and head of each of `arcs`."""
        tails, heads = self.network.tails[self.arcs], self.network.heads[self.arcs]
        return [(self.nodes[u], self.nodes[v]) for u, v in zip(tails, heads, strict=True)]

    @cached_property
    def quality(self) -> float:
        """The ratio-cut quality: the product of the sides' sizes over the number of cut arcs.

        Parallel arcs count once, and arcs without capacity not at all. Infinite if none is left.
        """
        network = self.network
        arcs = self.arcs[network.capacities[self.arcs] > 0]
        pairs = network.tails[arcs].astype(np.int64) * network.n_nodes + network.heads[arcs]
        n_pairs, n_near = len(np.unique(pairs)), int(np.count_nonzero(self.source_side))
        return n_near * (network.n_nodes - n_near) / n_pairs if n_pairs else math.inf

    @cached_property
    def is_unique(self) -> bool:
        """Whether no other partition costs exactly the minimum. Finding out takes two solves."""
        smallest, largest = (
            _solve(self.network, self._roles, side, whole_flow=False, exact=True).source_side
            for side in ("smallest", "largest")
        )
        return np.array_equal(smallest, largest)

    def __repr__(self) -> str:
        n_near = np.count_nonzero(self.source_side)
        sizes = f"{n_near:,} | {self.network.n_nodes - n_near:,} nodes"
        return f"Cut(value={self.value}, {sizes}, {len(self.arcs):,} arcs)"


@dataclass(frozen=True, eq=False, repr=False)
class Flow:
    """A maximum flow: its `value`, the `flows` on the network's arcs, and a `cut` that it fills.

    In an undirected network, a flow from head to tail is negative.
    """

    value: Number
    flows: np.ndarray
    cut: Cut

    def __repr__(self) -> str:
        used = f"{np.count_nonzero(self.flows):,} of {len(self.flows):,} arcs used"
        return f"Flow(value={self.value}, {used})"


def min_cut(
    network: Network, source: Any, sink: Any, *, side: Side = "smallest", exact: bool = False
) -> Cut:
    """See `qcut.min_cut`."""
    roles = assign_roles(network, source, sink)
    return _as_cut(network, roles, _solve(network, roles, side, whole_flow=False, exact=exact))


def max_flow(
    network: Network, source: Any, sink: Any, *, side: Side = "smallest", exact: bool = False
) -> Flow:
    """See `qcut.max_flow`."""
    roles = assign_roles(network, source, sink)
    solution = _solve(network, roles, side, whole_flow=True, exact=exact)
    dtype = network.capacities.dtype
    flows = np.zeros(network.n_arcs, object if exact and dtype.kind == "f" else dtype)
    assert solution.flows is not None
    used = np.flatnonzero(solution.flows > 0)
    arcs, amounts = network._layout.origin[used], solution.flows[used]
    flows[arcs] = np.where(network._layout.head[used] == network.heads[arcs], amounts, -amounts)
    return Flow(solution.value, flows, _as_cut(network, roles, solution))


def _solve(
    network: Network, roles: np.ndarray, side: str, *, whole_flow: bool, exact: bool
) -> Solution:
    if side not in ("smallest", "largest"):
        raise InputError(f"`side` must be 'smallest' or 'largest', not {side!r}.")
    _refuse_infinite_path(network, roles)
    layout, largest = network._layout, side == "largest"
    rounded = solve_rounded(layout, roles, largest, whole_flow, exact)
    return rounded or solve_exactly(layout, roles, largest)


def _as_cut(network: Network, roles: np.ndarray, solution: Solution) -> Cut:
    arcs = network._layout.origin[solution.crossing]
    arcs = arcs[arcs >= 0]
    arcs.sort()
    return Cut(network, solution.value, solution.source_side, arcs, roles)


def _refuse_infinite_path(network: Network, roles: np.ndarray) -> None:
    arcs = network._infinite_arcs
    if not len(arcs):
        return
    from scipy.sparse import csgraph, csr_array

    ends = network.tails[arcs], network.heads[arcs]
    graph = csr_array((np.ones(len(arcs)), ends), shape=(network.n_nodes, network.n_nodes))
    sources, sinks = np.flatnonzero(roles == SOURCE), np.flatnonzero(roles == SINK)
    distance, previous, _ = csgraph.dijkstra(
        graph,
        network.directed,
        indices=sources,
        unweighted=True,
        min_only=True,
        return_predecessors=True,
    )
    path = [sinks[distance[sinks].argmin()]]
    if distance[path[0]] == math.inf:
        return
    while previous[path[-1]] >= 0:
        path.append(previous[path[-1]])
    names = [repr(network.nodes[node]) for node in reversed(path)]
    if len(names) > 12:
        names[6:-5] = [f"({len(names) - 11:,} more)"]
    message = f"The flow is unbounded: the path {' -> '.join(names)} has infinite capacity."
    if len(arcs) == network.n_arcs:
        message += " So has every arc: if a graph keeps them in another attribute, pass `capacity`."
    raise UnboundedFlow(message)
