"""Shrinking a network whose terminals are large sets, by dropping the arcs that cannot matter."""

from typing import NamedTuple

import numpy as np

from qcut.flow.layout import Layout, lay_out
from qcut.flow.network import Network
from qcut.flow.residual import INNER, SINK, SOURCE, index
from qcut.jit import tight_kernel


class Contraction(NamedTuple):
    layout: Layout
    roles: np.ndarray
    numbers: np.ndarray  # each of the network's nodes' number here
    kept: np.ndarray  # each arc's number in the network


def pays_to_contract(network: Network, roles: np.ndarray) -> bool:
    """A contraction is laid out anew for each solve, which only a large, dense network repays."""
    is_dense = network.directed and network.n_arcs > max(6 * network.n_nodes, 10_000)
    return is_dense and 4 * int(np.count_nonzero(roles)) > network.n_nodes


def contract(network: Network, roles: np.ndarray) -> Contraction:
    """One source and one sink, without the arcs into the source or out of the sink."""
    is_inner = roles == INNER
    # The terminals' new numbers are their roles. Inner nodes follow, and node 0 stays unused.
    numbers = np.where(is_inner, np.cumsum(is_inner, dtype=np.int32) + SINK, roles)
    new_roles = np.zeros(np.count_nonzero(is_inner) + SINK + 1, np.int8)
    new_roles[[SOURCE, SINK]] = SOURCE, SINK
    arcs = np.empty((3, network.n_arcs + 1), np.int32)
    n_kept = _keep_arcs(network.tails, network.heads, numbers, arcs)
    tails, heads, kept = arcs[:, :n_kept]
    layout = lay_out(len(new_roles), tails, heads, network.capacities.take(kept), directed=True)
    return Contraction(layout, new_roles, numbers, kept)


@tight_kernel
def _keep_arcs(tails: np.ndarray, heads: np.ndarray, numbers: np.ndarray, arcs: np.ndarray) -> int:
    n_kept = index(0)
    for arc in range(len(tails)):
        tail, head = numbers[index(tails[arc])], numbers[index(heads[arc])]
        arcs[0, n_kept], arcs[1, n_kept], arcs[2, n_kept] = tail, head, arc
        n_kept = index(n_kept + ((tail != SINK) & (head != SOURCE) & (tail != head)))
    return int(n_kept)
