"""The flow network: arcs with capacities, between nodes that are numbered and may have names."""

import operator
from collections.abc import Hashable, Iterable, Iterator, Sequence, Sized
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from qcut.errors import InputError
from qcut.flow.capacities import Number, as_capacities
from qcut.flow.layout import Layout, lay_out
from qcut.flow.residual import SINK, SOURCE
from qcut.jit import tight_kernel

MAX_SIZE = 2**31 - 2  # of nodes, and of arcs: the solver's indices have 32 bits


class Network:
    """A network in which arc i runs from `tails[i]` to `heads[i]`.

    Nodes are numbered from 0 to `n_nodes - 1`; by default the highest one mentioned is the last.
    Capacities are integers of any size, floats or fractions, and may be infinite. Parallel arcs
    and self-loops are allowed. If `nodes` lists a name for each node, then sources, sinks and
    results use those names. If not `directed`, each arc carries its capacity either way.

    The arrays are copied and read-only. Keep a network to solve it many times: the solver's
    layout is built once.
    """

    def __init__(
        self,
        tails: ArrayLike,
        heads: ArrayLike,
        capacities: ArrayLike,
        n_nodes: int | None = None,
        *,
        nodes: Sequence[Hashable] | None = None,
        directed: bool = True,
    ) -> None:
        ends = _as_node_numbers(tails, "tails"), _as_node_numbers(heads, "heads")
        if n_nodes is None and nodes is not None:
            n_nodes = len(nodes)
        self.n_nodes = _count_nodes(*ends, n_nodes)
        nodes = range(self.n_nodes) if nodes is None else nodes
        self.nodes: Sequence[Any] = nodes
        self._numbers: dict[Any, int] | None = None  # a range needs no table
        if not isinstance(nodes, range):
            self.nodes = tuple(nodes.tolist() if isinstance(nodes, np.ndarray) else nodes)
            self._numbers = {name: number for number, name in enumerate(self.nodes)}
        if not len(self._numbers or nodes) == len(nodes) == self.n_nodes:
            raise InputError(f"`nodes` must hold {self.n_nodes} names, all different.")
        self.tails, self.heads = (end.astype(np.int32) for end in ends)
        self.directed = bool(directed)
        self.n_arcs = len(self.tails)
        n_capacities = len(capacities) if isinstance(capacities, Sized) else 0
        if not self.n_arcs == len(self.heads) == n_capacities:
            raise InputError(
                f"Each arc needs a tail, a head and a capacity, but there are {self.n_arcs} tails, "
                f"{len(self.heads)} heads and {n_capacities} capacities."
            )
        self.capacities = as_capacities(capacities, lambda i: f"The capacity of {self.describe(i)}")
        for array in (self.tails, self.heads, self.capacities):
            array.flags.writeable = False

    def __repr__(self) -> str:
        return f"Network({self.n_nodes:,} nodes, {self.n_arcs:,} arcs)"

    def __contains__(self, node: Any) -> bool:
        return self._number(node) is not None

    def arcs(self) -> Iterator[tuple[Any, Any, Number]]:
        """Each arc's tail, head and capacity."""
        name = self.nodes.__getitem__
        tails, heads = map(name, self.tails.tolist()), map(name, self.heads.tolist())
        return zip(tails, heads, self.capacities.tolist(), strict=True)

    def describe(self, arc: int) -> str:
        """An arc in words, such as "arc 3 ('a' -> 'b')"."""
        return f"arc {arc} ({self.nodes[self.tails[arc]]!r} -> {self.nodes[self.heads[arc]]!r})"

    def numbers(self, nodes: Any, what: str = "node") -> np.ndarray:
        """The numbers of one node, of a collection of nodes, or of those marked in a mask."""
        if (number := self._number(nodes)) is not None:
            return np.array([number])
        if isinstance(nodes, str | bytes) or not isinstance(nodes, Iterable):
            raise self._unknown(nodes, what)
        if isinstance(nodes, np.ndarray):
            if nodes.ndim == 1 and nodes.dtype.kind in "iu" and self.nodes == range(self.n_nodes):
                if len(nodes) and not 0 <= _least(nodes) <= _most(nodes) < self.n_nodes:
                    raise self._unknown(nodes[(nodes < 0) | (nodes >= self.n_nodes)][0], what)
                return np.array(nodes, np.int64)
            if nodes.dtype == bool and nodes.ndim == 1:
                return self._marked(nodes, what)
            nodes = np.atleast_1d(nodes).tolist()
        members = list(nodes)
        if members and all(isinstance(member, bool | np.bool_) for member in members):
            return self._marked(np.array(members), what)
        found = [self._number(member) for member in members]
        if None in found:
            # A tuple is more likely a mistyped name than a collection.
            is_name = isinstance(nodes, tuple) and self._numbers is not None
            raise self._unknown(nodes if is_name else members[found.index(None)], what)
        return np.array(found, np.int64)

    @cached_property
    def _layout(self) -> Layout:
        return lay_out(self.n_nodes, self.tails, self.heads, self.capacities, self.directed)

    @cached_property
    def _infinite_arcs(self) -> np.ndarray:
        is_int = self.capacities.dtype.kind == "i"
        return np.flatnonzero([] if is_int else self.capacities == np.inf)

    def _number(self, node: Any) -> int | None:
        try:
            if self._numbers is not None:
                return self._numbers.get(node)
            return self.nodes.index(operator.index(node))
        except (TypeError, ValueError):
            return None

    def _marked(self, mask: np.ndarray, what: str) -> np.ndarray:
        if len(mask) != self.n_nodes:
            raise InputError(f"The {what} mask has {len(mask)} entries for {self.n_nodes} nodes.")
        return np.flatnonzero(mask)

    def _unknown(self, node: Any, what: str) -> InputError:
        name = node.item() if isinstance(node, np.generic) else node
        some = ", ".join(map(repr, self.nodes[:3])) + (", ..." if self.n_nodes > 3 else "")
        known = f"the nodes are {some}" if self.n_nodes else "there are no nodes"
        if self.n_nodes > 3:
            known += f", {self.nodes[-1]!r}"
        return InputError(f"The {what} {name!r} is not in the network: {known}.")


class Problem(NamedTuple):
    """The first three arguments of `min_cut`."""

    network: Network
    source: Any
    sink: Any


def assign_roles(network: Network, source: Any, sink: Any) -> np.ndarray:
    """Each node's role: SOURCE, SINK or INNER."""
    sources, sinks = network.numbers(source, "source"), network.numbers(sink, "sink")
    if not len(sources) or not len(sinks):
        raise InputError(f"The {'sink' if len(sources) else 'source'} must hold at least one node.")
    roles = np.zeros(network.n_nodes, np.int8)
    shared = _mark_terminals(roles, sources, sinks)
    if shared >= 0:
        name = network.nodes[shared]
        raise InputError(f"Node {name!r} is both a source and a sink, so no cut can part them.")
    return roles


@tight_kernel
def _mark_terminals(roles: np.ndarray, sources: np.ndarray, sinks: np.ndarray) -> int:
    """Return a node that is in both, or -1."""
    for node in sources:
        roles[node] = SOURCE
    for node in sinks:
        if roles[node] == SOURCE:
            return int(node)
        roles[node] = SINK
    return -1


def _least(numbers: np.ndarray) -> int:
    return int(numbers[numbers.argmin()])  # on a short array, several times quicker than min


def _most(numbers: np.ndarray) -> int:
    return int(numbers[numbers.argmax()])


def _as_node_numbers(values: ArrayLike, what: str) -> np.ndarray:
    array = np.asarray(values)
    if array.ndim != 1 or (len(array) and array.dtype.kind not in "iu"):
        raise InputError(
            f"`{what}` must be a flat sequence of integer node numbers, "
            f"not {array.dtype} of shape {array.shape}."
        )
    if len(array) > MAX_SIZE:
        raise InputError(f"A network holds at most {MAX_SIZE:,} arcs, not {len(array):,}.")
    return array


def _count_nodes(tails: np.ndarray, heads: np.ndarray, stated: int | None) -> int:
    """The number of nodes, once every arc is known to lie among them."""
    if stated is not None and not (
        isinstance(stated, int | np.integer) and 0 <= stated <= MAX_SIZE
    ):
        raise InputError(f"`n_nodes` must be an integer from 0 to {MAX_SIZE:,}, not {stated!r}.")
    limit, highest = MAX_SIZE if stated is None else int(stated), -1
    for ends in filter(len, (tails, heads)):
        # Read as unsigned, a negative number is above any limit, so one pass checks both bounds.
        wide = ends if ends.itemsize >= 4 else ends.astype(np.int32)
        highest = max(highest, int(wide.view(wide.dtype.str.replace("i", "u")).max()))
        if highest >= limit:
            arc = np.argmax((ends < 0) | (ends >= limit))
            raise InputError(
                f"Arc {arc} touches node {ends[arc]}, but nodes run from 0 to {limit - 1}."
            )
    return highest + 1 if stated is None else limit
