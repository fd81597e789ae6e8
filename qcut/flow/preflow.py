"""Highest-label preflow-push (Goldberg and Tarjan), with global and gap relabelling.

The sources fill all their arcs, and the excess that this leaves at other nodes is pushed downhill
to the sinks. A node's label never exceeds its distance to a sink over arcs with spare capacity.
Once all remaining excess sits at dead nodes, which cannot reach a sink, the preflow is maximum
and the dead nodes are the largest source side of a minimum cut.

Work goes in rounds. Each begins by making the labels exact, and ends when they have grown stale.
"""

from typing import NamedTuple

import numpy as np

from qcut.flow.residual import INNER, SINK, SOURCE, Residual, lay_out
from qcut.jit import kernel, step

NONE = np.uint32(2**32 - 1)  # ends a list of nodes
DEAD = np.uint32(2**31)  # this label and those above it mean that no sink can be reached
ONE = np.uint32(1)


class Preflow(NamedTuple):
    excess: np.ndarray
    label: np.ndarray
    current: np.ndarray  # a node's arcs before this one lead no lower
    jumps: np.ndarray  # how often in this round a node's label has risen by more than one
    first_active: np.ndarray  # for each label, a stack of the nodes with excess
    next_active: np.ndarray
    first_peer: np.ndarray  # for each label, a doubly linked list of all its nodes
    next_peer: np.ndarray
    previous_peer: np.ndarray
    queue: np.ndarray


@step
def empty_preflow(n_nodes: int) -> Preflow:
    rows = np.empty((9, n_nodes + 2), np.uint32)
    excess = np.empty(n_nodes, np.int64)
    return Preflow(
        excess, rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7], rows[8]
    )


@kernel
def source_side(
    tails: np.ndarray,
    heads: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    roles: np.ndarray,
) -> np.ndarray:
    """The largest source side of a minimum cut, as a mask. For use inside other kernels.

    Each edge has an int64 capacity each way, and each node a role: INNER, SOURCE or SINK. Nothing
    is checked: the capacities must not be negative, and their sum must fit in an int64.
    """
    n_nodes, n_arcs = len(roles), 2 * len(tails)
    graph = Residual(
        np.empty(n_nodes + 1, np.uint32),
        np.empty(n_arcs, np.uint32),
        np.empty(n_arcs, np.uint32),
        np.empty(n_arcs, np.int64),
    )
    lay_out(graph, tails, heads, forward, backward)
    state = empty_preflow(n_nodes)
    saturate_sources(graph, state, roles)
    while run_round(graph, state, roles):
        pass
    side = np.empty(n_nodes, np.bool_)
    for node in range(n_nodes):
        side[node] = state.label[node] >= DEAD
    return side


@step
def saturate_sources(graph: Residual, state: Preflow, roles: np.ndarray) -> None:
    for node in range(len(roles)):
        state.excess[node] = 0
    for node in range(len(roles)):
        if roles[node] == SOURCE:
            for arc in range(graph.first[node], graph.first[node + 1]):
                if roles[graph.head[arc]] != SOURCE:
                    state.excess[graph.head[arc]] += graph.spare[arc]
                    graph.spare[graph.mate[arc]] += graph.spare[arc]
                    graph.spare[arc] = 0


@step
def run_round(graph: Residual, state: Preflow, roles: np.ndarray) -> bool:
    """Discharge active nodes, highest first. Return whether there were any."""
    first, head, mate, spare = graph
    excess, label, current, jumps, first_active, next_active = state[:6]
    top = level = _relabel_all(graph, state, roles)
    allowance = budget = 6 * len(roles) + len(head) // 2
    while level > 0 and budget > 0:
        node = first_active[level]
        if node == NONE:
            level -= 1
            continue
        first_active[level] = next_active[node]
        budget -= 1
        left, arc, end = excess[node], current[node], first[node + ONE]
        while True:
            while arc < end:
                tip = head[arc]
                if spare[arc] > 0 and label[tip] < level:
                    amount = min(left, spare[arc])
                    spare[arc] -= amount
                    spare[mate[arc]] += amount
                    if excess[tip] == 0:
                        next_active[tip] = first_active[level - 1]
                        first_active[level - 1] = tip
                    excess[tip] += amount
                    left -= amount
                    if left == 0:
                        break
                arc = np.uint32(arc + ONE)
            if left == 0:
                break
            _leave_level(state, node, level)
            if state.first_peer[level] == NONE:
                label[node] = DEAD
                for above in range(level + 1, top + 1):
                    peer = state.first_peer[above]
                    while peer != NONE:
                        label[peer] = DEAD
                        peer = state.next_peer[peer]
                top = level = level - 1
                break
            lowest = DEAD
            for other in range(first[node], end):
                if spare[other] > 0 and label[head[other]] < lowest:
                    lowest, arc = label[head[other]], np.uint32(other)
            budget -= 12 + np.int64(end - first[node])
            if lowest == DEAD:
                label[node] = DEAD
                break
            jumps[node] += lowest > level
            level = np.int64(lowest) + 1
            if level > top:
                top = level
                state.first_peer[top] = first_active[top] = NONE
            _join_level(state, node, level)
            if jumps[node] >= 2:  # its excess is probably trapped: leave it for the next round
                break
        excess[node], current[node] = left, arc
    return budget < allowance


@step
def _relabel_all(graph: Residual, state: Preflow, roles: np.ndarray) -> int:
    """Set each label to the distance to a sink, refill the lists, and return the top label."""
    label, queue = state.label, state.queue
    n_found = top = 0
    for node in range(len(roles)):
        label[node] = DEAD if roles[node] == INNER else NONE
        if roles[node] == SINK:
            label[node] = 0
            queue[n_found] = node
            n_found += 1
    state.first_active[0] = NONE
    n_done = 0
    while n_done < n_found:
        node = queue[n_done]
        n_done += 1
        level = label[node] + 1
        for arc in range(graph.first[node], graph.first[node + ONE]):
            tip = graph.head[arc]
            if label[tip] == DEAD and graph.spare[graph.mate[arc]] > 0:
                if level > top:
                    top = level
                    state.first_peer[top] = state.first_active[top] = NONE
                _join_level(state, tip, level)
                state.current[tip], state.jumps[tip] = graph.first[tip], 0
                if state.excess[tip] > 0:
                    state.next_active[tip] = state.first_active[level]
                    state.first_active[level] = tip
                queue[n_found] = tip
                n_found += 1
    return top


@step
def _join_level(state: Preflow, node: int, level: int) -> None:
    follower = state.first_peer[level]
    state.label[node] = level
    state.first_peer[level] = node
    state.previous_peer[node], state.next_peer[node] = NONE, follower
    if follower != NONE:
        state.previous_peer[follower] = node


@step
def _leave_level(state: Preflow, node: int, level: int) -> None:
    leader, follower = state.previous_peer[node], state.next_peer[node]
    if leader == NONE:
        state.first_peer[level] = follower
    else:
        state.next_peer[leader] = follower
    if follower != NONE:
        state.previous_peer[follower] = leader
