"""Hochbaum's pseudoflow, highest label first: for networks in which much flow travels far.

Nodes form trees, and only a root holds excess or a deficit. A tree with excess looks, among the
nodes that share its root's label, for an arc down into another tree. It hangs itself from that arc
and sends the excess all the way to the other root, splitting wherever an arc fills. Paths are thus
remembered, where preflow-push would find them again. Labels never fall from a root to its leaves.

It never searches backward, so it saves the time of keeping `has_way_back` up to date.
"""

from typing import NamedTuple

import numpy as np

from qcut.flow.residual import DEAD, INNER, NONE, ONE, Index, Residual, add_flow, degree, index
from qcut.jit import step, tight_kernel

_CHUNK = 2**23  # steps between chances to interrupt

# These are used together, so they share a cache line.
_NODE = np.dtype(
    [
        ("current", index),  # the node's arcs before this one do not lead downhill
        ("parent", index),
        ("arc_up", index),
        ("first_child", index),
        ("previous", index),  # sibling
        ("next", index),  # sibling; or for a root with excess, the next in its label's queue
    ]
)


class Forest(NamedTuple):
    nodes: np.ndarray
    label: np.ndarray
    first_root: np.ndarray  # for each label, a queue of the roots with excess
    last_root: np.ndarray
    population: np.ndarray  # for each label, how many nodes have it


def empty_forest(rows: np.ndarray) -> Forest:
    """A forest in ten rows of scratch space, each two longer than the nodes."""
    return Forest(rows[4:10].ravel().view(_NODE), *rows[:4])


@tight_kernel
def plant(graph: Residual, roles: np.ndarray, forest: Forest) -> int:
    """Make each node a tree of its own. Return the highest label."""
    for level in range(len(forest.population)):
        forest.first_root[level], forest.population[level] = NONE, 0
    for node in range(len(roles)):
        links = forest.nodes[node]
        links["current"], links["parent"], links["first_child"] = graph.first[node], NONE, NONE
        forest.label[node] = DEAD
        if roles[node] == INNER:
            forest.label[node] = graph.excess[node] > 0
            forest.population[forest.label[node]] += 1
            if graph.excess[node] > 0:
                _enqueue(forest, node)
    return 1


@tight_kernel
def grow(graph: Residual, forest: Forest, level: int) -> int:
    """Do a chunk of work. Return the label to go on from, or -1 once the solve is over."""
    work = 0
    while level >= 0 and work < _CHUNK:
        root = forest.first_root[index(level)]
        if root == NONE:
            level -= 1
            continue
        forest.first_root[index(level)] = forest.nodes[root]["next"]
        if level > 0 and forest.population[index(level - 1)] == 0:
            _bury(forest, root)
            continue
        node, n_steps = _find_way_down(graph, forest, root, index(level))
        work += 1 + n_steps
        if node == NONE:
            _enqueue(forest, root)
            level += 1
        else:
            _hang(graph, forest, node)
            work += _send_to_root(graph, forest, root)
    return level


@step
def _find_way_down(graph: Residual, forest: Forest, root: Index, level: Index) -> tuple[Index, int]:
    """Find a node whose current arc leads downhill, lifting those that have none, leaves first."""
    nodes, node, n_steps = forest.nodes, root, 0
    while True:
        arc, last = nodes[node]["current"], graph.first[node + ONE]
        while arc < last:
            if (graph.spare[arc] > 0) & (forest.label[graph.head[arc]] < level):
                nodes[node]["current"] = arc
                return node, n_steps
            arc = index(arc + ONE)
        nodes[node]["current"] = arc
        child = nodes[node]["first_child"]
        while child == NONE or forest.label[child] != level:
            if child != NONE:
                child, n_steps = nodes[child]["next"], n_steps + 1
                continue
            forest.label[node], nodes[node]["current"] = level + ONE, graph.first[node]
            forest.population[level] -= 1
            forest.population[level + ONE] += 1
            n_steps += degree(graph, node)
            if node == root:
                return NONE, n_steps
            node, child = nodes[node]["parent"], nodes[node]["next"]
        node, n_steps = child, n_steps + 1


@step
def _hang(graph: Residual, forest: Forest, node: Index) -> None:
    """Make a node the root of its tree, and then a child of its current arc's head."""
    arc = forest.nodes[node]["current"]
    above = graph.head[arc]
    while True:
        old_parent, old_arc = forest.nodes[node]["parent"], forest.nodes[node]["arc_up"]
        if old_parent == NONE:
            break
        _detach(forest.nodes, node)
        _attach(forest.nodes, node, above, arc)
        above, node, arc = node, old_parent, graph.mate[old_arc]
    _attach(forest.nodes, node, above, arc)


@step
def _send_to_root(graph: Residual, forest: Forest, node: Index) -> int:
    """Send a node's excess up its tree, splitting off what cannot pass. Return the steps taken."""
    amount, n_steps = graph.excess[node], 0
    graph.excess[node] = 0
    while forest.nodes[node]["parent"] != NONE:
        above, arc = forest.nodes[node]["parent"], forest.nodes[node]["arc_up"]
        if graph.spare[arc] < amount:
            graph.excess[node], amount = amount - graph.spare[arc], graph.spare[arc]
            _detach(forest.nodes, node)
            _enqueue(forest, node)
            if amount == 0:
                return n_steps
        add_flow(graph, arc, amount)
        node, n_steps = above, n_steps + 1
    held = graph.excess[node]
    graph.excess[node] = held + amount
    if held <= 0 < held + amount:
        _enqueue(forest, node)
    return n_steps


@step
def _bury(forest: Forest, root: Index) -> None:
    """Mark as dead a tree that lies above a gap in the labels."""
    nodes, node = forest.nodes, root
    while node != NONE:
        child = nodes[node]["first_child"]
        if child != NONE:
            nodes[node]["first_child"], node = nodes[child]["next"], child
        else:
            forest.population[forest.label[node]] -= 1
            forest.label[node], node = DEAD, nodes[node]["parent"]


@step
def _attach(nodes: np.ndarray, node: Index, parent: Index, arc: Index) -> None:
    links, sibling = nodes[node], nodes[parent]["first_child"]
    links["parent"], links["arc_up"], links["previous"], links["next"] = parent, arc, NONE, sibling
    nodes[parent]["first_child"] = node
    if sibling != NONE:
        nodes[sibling]["previous"] = node


@step
def _detach(nodes: np.ndarray, node: Index) -> None:
    before, after = nodes[node]["previous"], nodes[node]["next"]
    if before == NONE:
        nodes[nodes[node]["parent"]]["first_child"] = after
    else:
        nodes[before]["next"] = after
    if after != NONE:
        nodes[after]["previous"] = before
    nodes[node]["parent"] = NONE


@step
def _enqueue(forest: Forest, root: Index) -> None:
    """First in, first out: a stack is up to ten times slower."""
    level = forest.label[root]
    if forest.first_root[level] == NONE:
        forest.first_root[level] = root
    else:
        forest.nodes[forest.last_root[level]]["next"] = root
    forest.last_root[level], forest.nodes[root]["next"] = root, NONE
