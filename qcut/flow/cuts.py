"""Minimum cuts and maximum flows of a Network."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, get_args

import numpy as np

from qcut.errors import InputError
from qcut.flow.capacities import Number
from qcut.flow.contraction import contract, pays_to_contract
from qcut.flow.network import Network, assign_roles
from qcut.flow.residual import SINK, SOURCE
from qcut.flow.scaling import Solution, solve_in_stages
from qcut.flow.solver import Request, Solver

Side = Literal["smallest", "largest"]
_SOLVERS = get_args(Solver)


class UnboundedFlow(InputError):
    """No cut is finite."""


@dataclass(frozen=True, eq=False, repr=False)
class Cut:
    """A minimum cut of `network`.

    `value` is its capacity. `source_side` holds a bool for each of `nodes`.
    """

    network: Network
    value: Number
    source_side: np.ndarray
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

    @cached_property
    def arcs(self) -> np.ndarray:
        """The numbers of the arcs that leave the source side, in order."""
        tails, heads = self.source_side[self.network.tails], self.source_side[self.network.heads]
        return np.flatnonzero(tails > heads if self.network.directed else tails != heads)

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
            _solve(self.network, self._roles, Request(largest, False, True, "auto")).source_side
            for largest in (False, True)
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
    network: Network,
    source: Any,
    sink: Any,
    *,
    side: Side = "smallest",
    exact: bool = False,
    solver: Solver = "auto",
) -> Cut:
    """See `qcut.min_cut`."""
    roles = assign_roles(network, source, sink)
    solution = _solve(network, roles, _request(side, False, exact, solver))
    return Cut(network, solution.value, solution.source_side, roles)


def max_flow(
    network: Network,
    source: Any,
    sink: Any,
    *,
    side: Side = "smallest",
    exact: bool = False,
    solver: Solver = "auto",
) -> Flow:
    """See `qcut.max_flow`."""
    roles = assign_roles(network, source, sink)
    source_side, value, flows = _solve(network, roles, _request(side, True, exact, solver))
    assert flows is not None
    if not exact:
        flows = flows.astype(network.capacities.dtype, copy=False)
    return Flow(value, flows, Cut(network, value, source_side, roles))


def _request(side: str, whole_flow: bool, exact: bool, solver: Solver) -> Request:
    if side not in ("smallest", "largest"):
        raise InputError(f"`side` must be 'smallest' or 'largest', not {side!r}.")
    if solver not in _SOLVERS:
        raise InputError(f"`solver` must be one of {', '.join(_SOLVERS)}, not {solver!r}.")
    return Request(side == "largest", whole_flow, exact, solver)


def _solve(network: Network, roles: np.ndarray, request: Request) -> Solution:
    """The solution in terms of the network's own nodes and arcs."""
    _refuse_infinite_path(network, roles)
    contraction = contract(network, roles) if pays_to_contract(network, roles) else None
    layout = contraction.layout if contraction else network._layout
    side, value, along = solve_in_stages(
        layout, contraction.roles if contraction else roles, request
    )
    if contraction:
        side = side[contraction.numbers]
    if along is None:
        return Solution(side, value, None)
    used = np.flatnonzero(along > 0)
    arcs, amounts = layout.origin[used], along[used]
    if not network.directed:
        amounts = np.where(layout.head[used] == network.heads[arcs], amounts, -amounts)
    flows = np.zeros(network.n_arcs, along.dtype)
    flows[contraction.kept[arcs] if contraction else arcs] = amounts
    return Solution(side, value, flows)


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
