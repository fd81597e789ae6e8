"""Disjoint sets over an integer array of parents, in which each root starts as its own parent.

A set's root is its smallest member. With path halving, an operation takes amortised O(log n).
"""

import numpy as np

from qcut.jit import kernel, step


@step
def find(parent: np.ndarray, member: int) -> int:
    """The root of the member's set."""
    node = np.uint32(member)
    while parent[node] != node:
        parent[node] = parent[np.uint32(parent[node])]
        node = np.uint32(parent[node])
    return np.int64(node)  # type: ignore[return-value]


@step
def union(parent: np.ndarray, one: int, other: int) -> int:
    """Join the sets of two members, and return the joint root."""
    one, other = find(parent, one), find(parent, other)
    root = min(one, other)
    parent[max(one, other)] = root
    return root


@step
def number_sets(parent: np.ndarray) -> int:
    """Overwrite each parent with its set's number, in order of first member; count the sets."""
    n_sets = 0
    for member in range(len(parent)):
        if parent[member] == member:
            parent[member] = n_sets
            n_sets += 1
        else:  # a parent precedes its children, so it already holds the number
            parent[member] = parent[np.uint32(parent[member])]
    return n_sets


def components(n_nodes: int, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """The number of each node's weakly connected component, in order of first node."""
    parent = np.arange(n_nodes, dtype=np.int32)
    _join_ends(
        parent,
        tails.astype(np.int32, copy=False).view(np.uint32),
        heads.astype(np.int32, copy=False).view(np.uint32),
    )
    return parent


@kernel
def _join_ends(parent: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> None:
    for arc in range(len(tails)):
        if parent[tails[arc]] != parent[heads[arc]]:
            union(parent, tails[arc], heads[arc])
    number_sets(parent)
