"""Arcs in a sparse matrix's order take a short cut, which must pair them just as well."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qcut
from qcut.flow.layout import lay_out


@settings(max_examples=500)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=30), st.booleans())
def test_ordered_arcs_are_each_laid_out_once_beside_their_opposites(arcs, directed):
    arcs = sorted(arcs)
    tails, heads = np.array(arcs, np.int32).reshape(-1, 2).T.copy()
    layout = lay_out(6, tails, heads, np.ones(len(arcs), np.int64), directed)
    tail = np.repeat(np.arange(6), np.diff(layout.first))
    assert np.array_equal(layout.head[layout.mate], tail)

    columns = (layout.origin.tolist(), tail.tolist(), layout.head.tolist())
    placed = [row for row in zip(*columns, strict=True) if row[0] >= 0]
    expected = [(arc, u, v) for arc, (u, v) in enumerate(arcs) if u != v]
    assert sorted(placed) == sorted(expected + [(a, v, u) for a, u, v in expected if not directed])
    if directed:
        pairs = {(min(u, v), max(u, v)) for u, v in arcs if u != v}
        n_edges = sum(max(arcs.count((u, v)), arcs.count((v, u))) for u, v in pairs)
        assert len(layout.head) == 2 * n_edges


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", ">i4"])
def test_a_negative_node_is_refused_at_any_width(dtype):
    with pytest.raises(qcut.InputError, match="Arc 1 touches node -1"):
        qcut.Network(np.array([0, -1], dtype), np.array([1, 1], dtype), [1, 1])
