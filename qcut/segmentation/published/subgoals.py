"""From cuts to subgoals, and from subgoals to segments (thesis, Algorithm 13, lines 7-19)."""

from collections.abc import Sequence

import numpy as np

from qcut.flow.network import Network
from qcut.flow.union_find import components
from qcut.segmentation.published.cutting import AcceptedCut, Numbers


def select_subgoals(network: Network, cuts: Sequence[AcceptedCut]) -> Numbers:
    """From each group of adjacent ends of cut arcs, the state of least degree.

    A wide door has none: removing one state would leave some of its arcs in place.
    """
    none = np.empty(0, np.int32)
    tails = np.concatenate([none, *(cut.tails for cut in cuts)])
    heads = np.concatenate([none, *(cut.heads for cut in cuts)])
    subgoals = np.union1d(tails, heads)
    among = np.isin(network.tails, subgoals) & np.isin(network.heads, subgoals)
    group = components(network.n_nodes, network.tails[among], network.heads[among])

    degree = np.bincount(np.append(network.tails, network.heads), minlength=network.n_nodes)
    by_degree = subgoals[np.argsort(degree[subgoals], kind="stable")]
    chosen = by_degree[np.unique(group[by_degree], return_index=True)[1]]
    left_in_place = ~np.isin(tails, chosen) & ~np.isin(heads, chosen)
    return chosen[~np.isin(group[chosen], group[tails[left_in_place]])]


def components_between(network: Network, sides: Numbers, subgoals: Numbers) -> Numbers:
    """Label each subgoal apart, and so each weakly connected piece of what is left of a side."""
    parts = sides.copy()
    parts[subgoals] = -1 - subgoals
    kept = parts[network.tails] == parts[network.heads]
    return components(network.n_nodes, network.tails[kept], network.heads[kept])
