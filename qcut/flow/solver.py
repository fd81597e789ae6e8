"""Maximum flow and minimum cut on a residual graph with int64 capacities."""

import numpy as np

from qcut.flow.preflow import DEAD, Preflow, empty_preflow, run_round, saturate_sources
from qcut.flow.residual import SINK, SOURCE, Residual
from qcut.jit import kernel


def solve(graph: Residual, roles: np.ndarray, largest: bool, whole_flow: bool) -> np.ndarray:
    state = empty_preflow(len(roles))
    swapped = np.array([0, SINK, SOURCE], np.int8)[roles]
    if not largest:
        graph.spare[:] = graph.spare[graph.mate]
        roles, swapped = swapped, roles
    _run(graph, state, roles, True)
    side = state.label[: len(roles)] >= DEAD
    if whole_flow:
        _run(graph, state, swapped, False)
    if not largest:
        graph.spare[:] = graph.spare[graph.mate]
    return side if largest else ~side


@kernel
def _run(graph: Residual, state: Preflow, roles: np.ndarray, start: bool) -> None:
    if start:
        saturate_sources(graph, state, roles)
    while run_round(graph, state, roles):
        pass
