"""Long logs for the benchmarks of reading and counting."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

SIDE = 316
EPISODE_LENGTH = 1000


def torus_walks(n_rows: int, first_episode: int = 0) -> pa.Table:
    """Random walks on a torus of about 10^5 cells, whose numbers say nothing of their places."""
    random = np.random.default_rng(first_episode)
    shape = (n_rows // EPISODE_LENGTH, EPISODE_LENGTH)
    moves = random.integers(0, 4, shape, np.int8)
    x, y = (
        (np.take(axis, moves).cumsum(axis=1) + random.integers(0, SIDE, (shape[0], 1))) % SIDE
        for axis in ([1, -1, 0, 0], [0, 0, 1, -1])
    )
    episode, step = np.indices(shape).reshape(2, -1)
    state = np.random.default_rng(0).permutation(SIDE**2)[(x * SIDE + y).ravel()]
    return pa.table({"episode": episode + first_episode, "step": step, "state": state})


def with_text_names(table: pa.Table) -> pa.Table:
    """The same log, named as a clickstream would be."""
    for name, prefix in (("episode", "session-"), ("state", "/page/")):
        text = pc.binary_join_element_wise(prefix, table[name].cast(pa.string()), "")
        table = table.set_column(table.column_names.index(name), name, text)
    return table
