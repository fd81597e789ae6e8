"""Hochbaum's pseudoflow, highest label first: for networks in which much flow travels far.

Nodes form trees, and only a root holds excess or a deficit. A tree with excess looks, among the
nodes that share its root's label, for an arc down into another tree. It hangs itself from that arc
and sends the excess all the way to the other root, splitting wherever an arc fills. Paths are thus
remembered, where preflow-push would find them again. Labels never fall from a root to its leaves.
"""

from typing import NamedTuple

import numpy as np

from qcut.flow.residual import DEAD, INNER, NONE, ONE, Index, Residual, index, send
from qcut.jit import step, tight_kernel

N_ROWS = 11  # of scratch space, each two longer than the nodes
_CHUNK = 2**21  # merges and relabels between chances to interrupt


class _Forest(NamedTuple):
    label: np.ndarray
    current: np.ndarray  # a node's arcs before this one do not lead downhill
    parent: np.ndarray
    arc_up: np.ndarray
    first_child: np.ndarray
    unvisited: np.ndarray  # the next child to look at, in a walk of the tree
    next: np.ndarray  # sibling; or for a root with excess, the next in its label's queue
    previous: np.ndarray
    first_root: np.ndarray  # for each label
    last_root: np.ndarray
    population: np.ndarray


@step
def _forest(rows: np.ndarray) -> _Forest:
    return _Forest(
        rows[0],
        rows[1],
        rows[2],
        rows[3],
        rows[4],
        rows[5],
        rows[6],
        rows[7],
        rows[8],
        rows[9],
        rows[10],
    )


@tight_kernel
def plant(graph: Residual, roles: np.ndarray, rows: np.ndarray) -> int:
    """Make each node a tree of its own. Return the highest label."""
    forest = _forest(rows)
    for node in range(len(forest.label)):
        forest.parent[node] = forest.first_child[node] = forest.first_root[node] = NONE
        forest.population[node] = 0
    for node in range(len(roles)):
        forest.label[node], forest.current[node] = DEAD, graph.first[node]
        if roles[node] == INNER:
            forest.label[node] = graph.excess[node] > 0
            forest.population[forest.label[node]] += 1
            if graph.excess[node] > 0:
                _enqueue(forest, node)
    return 1


@tight_kernel
def grow(graph: Residual, rows: np.ndarray, highest: int) -> int:
    """Do a chunk of work. Return the label to go on from, or -1 once the solve is over."""
    forest, level, work = _forest(rows), highest, 0
    while level >= 0 and work < _CHUNK:
        root = forest.first_root[index(level)]
        if root == NONE:
            level -= 1
            continue
        forest.first_root[index(level)] = forest.next[root]
        if level > 0 and forest.population[index(level - 1)] == 0:
            _bury(forest, root)
            continue
        node, n_lifted = _find_way_down(graph, forest, root, index(level))
        work += 1 + n_lifted
        if node == NONE:
            _enqueue(forest, root)
            level += 1
        else:
            _hang(graph, forest, node, forest.current[node])
            work += _send_to_root(graph, forest, root)
    return level


@step
def _find_way_down(
    graph: Residual, forest: _Forest, root: Index, level: Index
) -> tuple[Index, int]:
    """Find a node whose current arc leads downhill, lifting those that have none, leaves first."""
    node, n_lifted = root, 0
    while True:
        arc, last = forest.current[node], graph.first[node + ONE]
        while arc < last:
            if (graph.spare[arc] > 0) & (forest.label[graph.head[arc]] < level):
                forest.current[node] = arc
                return node, n_lifted
            arc = index(arc + ONE)
        forest.current[node] = arc
        child = forest.first_child[node]
        while child == NONE or forest.label[child] != level:
            if child != NONE:
                child = forest.next[child]
                continue
            forest.label[node], forest.current[node] = level + ONE, graph.first[node]
            forest.population[level] -= 1
            forest.population[level + ONE] += 1
            n_lifted += 1
            if node == root:
                return NONE, n_lifted
            node, child = forest.parent[node], forest.next[node]
        node = child


@step
def _hang(graph: Residual, forest: _Forest, node: Index, arc: Index) -> None:
    """Make a node the root of its tree, and a child of the arc's head."""
    above = graph.head[arc]
    while node != NONE:
        old_parent, old_arc = forest.parent[node], forest.arc_up[node]
        if old_parent != NONE:
            _detach(forest, node)
        _attach(forest, node, above, arc)
        if old_parent != NONE:
            arc = graph.mate[old_arc]
        above, node = node, old_parent


@step
def _send_to_root(graph: Residual, forest: _Forest, node: Index) -> int:
    """Send a node's excess up its tree, splitting off what cannot pass. Return the steps taken."""
    amount, n_steps = graph.excess[node], 0
    graph.excess[node] = 0
    while forest.parent[node] != NONE:
        above, arc = forest.parent[node], forest.arc_up[node]
        if graph.spare[arc] < amount:
            graph.excess[node], amount = amount - graph.spare[arc], graph.spare[arc]
            _detach(forest, node)
            _enqueue(forest, node)
            if amount == 0:
                return n_steps
        send(graph, arc, amount)
        node, n_steps = above, n_steps + 1
    held = graph.excess[node]
    graph.excess[node] = held + amount
    if held <= 0 < held + amount:
        _enqueue(forest, node)
    return n_steps


@step
def _bury(forest: _Forest, root: Index) -> None:
    """Mark as dead a tree that lies above a gap in the labels."""
    node = root
    while node != NONE:
        child = forest.first_child[node]
        if child != NONE:
            forest.first_child[node], node = forest.next[child], child
        else:
            forest.population[forest.label[node]] -= 1
            forest.label[node], node = DEAD, forest.parent[node]


@step
def _attach(forest: _Forest, node: Index, parent: Index, arc: Index) -> None:
    sibling = forest.first_child[parent]
    forest.parent[node], forest.arc_up[node], forest.first_child[parent] = parent, arc, node
    forest.previous[node], forest.next[node] = NONE, sibling
    if sibling != NONE:
        forest.previous[sibling] = node


@step
def _detach(forest: _Forest, node: Index) -> None:
    before, after = forest.previous[node], forest.next[node]
    if before == NONE:
        forest.first_child[forest.parent[node]] = after
    else:
        forest.next[before] = after
    if after != NONE:
        forest.previous[after] = before
    forest.parent[node] = NONE


@step
def _enqueue(forest: _Forest, root: Index) -> None:
    level = forest.label[root]
    if forest.first_root[level] == NONE:
        forest.first_root[level] = root
    else:
        forest.next[forest.last_root[level]] = root
    forest.last_root[level], forest.next[root] = root, NONE
