from pathlib import Path

import numpy as np
import pytest

import qcut

EXAMPLE = Path(qcut.__file__).parent.parent / "examples" / "six_rooms.csv"


@pytest.fixture(scope="session")
def rooms_log():
    rows = np.loadtxt(EXAMPLE, int, delimiter=",", skiprows=1)
    return qcut.Log.from_episodes(rows[:, 2:].reshape(rows[-1, 0] + 1, -1, 2))


@pytest.fixture(scope="session")
def rooms(rooms_log):
    return qcut.segment(rooms_log)


@pytest.fixture(scope="session")
def hostile():
    """Two triangles of states whose names are markup, a formula or an escape code."""
    names = ["</script><b>", '"><img src=x>', "$\\bad{$", "<!--", "\x1b[2J\ud800", "{{ 7 * 7 }}"]
    walk = [0, 1, 2, 0, 2, 1] * 30 + [2, 3] + [4, 5, 3, 5, 4, 3] * 30
    log = qcut.Log.from_episodes([[names[state] for state in walk]])
    graph = qcut.TransitionGraph.from_log(log)
    return qcut.Segmentation.from_labels(graph, [state in names[3:] for state in graph.states])
