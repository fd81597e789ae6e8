"""The public functions on networks: convert what the user gave, then call down."""

from typing import Any

import numpy as np

from qcut.flow import cuts
from qcut.flow.cuts import Cut, Flow, Side
from qcut.flow.solver import Solver
from qcut.flow.union_find import components
from qcut.interop.graphs import CapacityChoice, as_network


def min_cut(
    network: Any,
    source: Any,
    sink: Any,
    *,
    side: Side = "smallest",
    exact: bool = False,
    capacity: CapacityChoice = None,
    solver: Solver = "auto",
) -> Cut:
    """The cheapest set of arcs whose removal parts the source from the sink.

    `network` is a Network, or anything that `as_network` takes, with its `capacity`. `source` and
    `sink` are each a node, a collection of nodes or a mask. A value that is itself a node, such
    as a tuple, means that node.

    With integers and fractions the cut is exact. With floats it costs at most a relative 1e-12
    more than the minimum, and with `exact=True` nothing more.

    Of all minimum cuts, the one with the smallest source side is returned: that side lies within
    every other's. `side="largest"` gives the other extreme. `solver` forces "preflow",
    "pseudoflow" or "descent", which changes the time taken but not the cut.

    Raises InputError if a path of infinite arcs joins the source to the sink.
    """
    return cuts.min_cut(
        as_network(network, capacity), source, sink, side=side, exact=exact, solver=solver
    )


def max_flow(
    network: Any,
    source: Any,
    sink: Any,
    *,
    side: Side = "smallest",
    exact: bool = False,
    capacity: CapacityChoice = None,
    solver: Solver = "auto",
) -> Flow:
    """A maximum flow, with the minimum cut that proves it. The arguments are those of `min_cut`.

    The flows have the capacities' type, but `exact=True` turns floats into exact fractions.
    """
    return cuts.max_flow(
        as_network(network, capacity), source, sink, side=side, exact=exact, solver=solver
    )


def weak_components(network: Any) -> np.ndarray:
    """The number of each node's component, counted from 0 in order of first node.

    Every arc joins its ends, whatever its direction and capacity.
    """
    network = as_network(network)
    return components(network.n_nodes, network.tails, network.heads)
