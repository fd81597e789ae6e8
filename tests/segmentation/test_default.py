"""The default method finds regions where there are some, and none where there are not."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import qcut
from benchmarks.families import DEVELOPED, FEATURELESS, on_plan
from benchmarks.rooms import DOOR, floor_plan, regions, successors, walk_counts
from qcut.segmentation.placing import place_boundaries
from qcut.segmentation.regions import contract
from qcut.segmentation.weights import weigh

from_counts = qcut.TransitionGraph.from_counts


def agreement(found, truth):
    """The share of states in the best one-to-one match of regions; 0 if the numbers differ."""
    found, truth = found[truth >= 0], truth[truth >= 0]
    table = sparse.coo_array((np.ones(len(found)), (found, truth))).toarray()
    if len(set(found)) != len(set(truth)):
        return 0
    return min(table.max(axis=0).sum(), table.max(axis=1).sum()) / len(found)


def counts_of(graph, crossings=50):
    return from_counts(nx.to_scipy_sparse_array(graph, weight=None) * crossings)


@pytest.fixture(scope="module")
def six_rooms():
    return DEVELOPED["six rooms"](np.random.default_rng(0))


@pytest.mark.parametrize("family", DEVELOPED)
def test_finds_the_known_regions(family):
    case = DEVELOPED[family](np.random.default_rng(0))
    seg = qcut.segment(case.episodes)
    assert agreement(seg.labels, case.truth[list(seg.states)]) > 0.98


@pytest.mark.parametrize("family", FEATURELESS)
def test_invents_no_region(family):
    assert qcut.segment(FEATURELESS[family](np.random.default_rng(0)).episodes).n_segments == 1


def test_each_door_is_one_boundary_that_names_its_cell(six_rooms):
    seg = qcut.segment(six_rooms.episodes)
    doors = [[s for s in b.states if six_rooms.truth[s] == DOOR] for b in seg.boundaries]
    assert sorted(doors) == [[state] for state in np.flatnonzero(six_rooms.truth == DOOR)]


@pytest.mark.parametrize("cell", [0.1, 0.05])
def test_tracks_that_jump_cells_keep_their_door(cell):
    rng = np.random.default_rng(0)
    here, path = np.array([[0.5, 0.5], [1.5, 0.5]] * 30), []
    for _ in range(800):
        moved = here + rng.normal(0, 0.07, here.shape)
        inside = ((moved > 0) & (moved < [2, 1])).all(axis=1)
        blocked = ((moved[:, 0] < 1) != (here[:, 0] < 1)) & (abs(moved[:, 1] - 0.5) > 0.06)
        path.append(here := np.where((inside & ~blocked)[:, None], moved, here))
    seg = qcut.segment(qcut.Log.from_episodes(np.stack(path, 1), discretiser=qcut.Grid(cell)))
    assert agreement(seg.labels, (seg.states.coordinates[:, 0] > 1).astype(int)) == 1


def test_a_corridor_is_no_region():
    graph = nx.disjoint_union(nx.grid_2d_graph(8, 8), nx.grid_2d_graph(8, 8))
    nx.add_path(graph, [3, *range(128, 148), 67])
    seg = qcut.segment(counts_of(graph))
    assert seg.n_segments == 2
    assert agreement(seg.labels[:128], np.repeat([0, 1], 64)) == 1


@pytest.mark.parametrize("size", [3, 4, 10])
def test_cliques_in_a_ring(size):
    seg = qcut.segment(counts_of(nx.ring_of_cliques(6, size)))
    assert agreement(seg.labels, np.repeat(np.arange(6), size)) == 1


@pytest.mark.parametrize("visits", [1e2, 1e4, 1e7])
def test_a_barrier_without_walls_is_found_however_long_the_log(visits):
    height = np.cos(np.linspace(-2 * np.pi, 2 * np.pi, 60))[:, None] * np.ones(6) * 2
    grid = nx.to_scipy_sparse_array(nx.grid_2d_graph(60, 6)).tocoo()
    counts = np.ceil(visits * np.exp(-(height.ravel()[grid.row] + height.ravel()[grid.col]) / 2))
    seg = qcut.segment(from_counts(sparse.coo_array((counts, (grid.row, grid.col)))))
    assert agreement(seg.labels, np.repeat([0, 1], 180)) > 0.95


@pytest.mark.parametrize("rate", [0.25, 1e-200, 1e200])
def test_a_matrix_of_probabilities_or_rates_is_taken_as_exact(rate):
    plan = floor_plan(np.random.default_rng(0), [6, 6], [6, 6])
    table = successors(plan)
    tails = np.repeat(np.arange(len(table)), 4)
    matrix = sparse.coo_array((np.full(table.size, rate), (tails, table.ravel())))
    assert agreement(qcut.segment(from_counts(matrix)).labels, regions(plan)) == 1


def test_names_order_and_lingering_do_not_matter(six_rooms):
    rng = np.random.default_rng(1)
    states = np.flatnonzero(six_rooms.truth >= 0)
    seg = qcut.segment(six_rooms.episodes)
    assert np.array_equal(seg.labels, qcut.segment(six_rooms.episodes).labels)

    names = np.array([f"s{number}" for number in rng.permutation(len(six_rooms.truth))])
    episodes = [
        np.repeat(names[episode], rng.integers(1, 4, len(episode))).tolist()
        for episode in rng.permutation(six_rooms.episodes)
    ]
    assert agreement(qcut.segment(episodes).label(names[states]), seg.label(states)) == 1


def test_resolution_trades_narrow_doors_for_wide_ones():
    plan = floor_plan(np.random.default_rng(0), [12], [12] * 3)
    plan[3:9, 12] = DOOR
    episodes = on_plan(np.random.default_rng(0), plan, 100).episodes
    counts = [qcut.segment(episodes, resolution=r).n_segments for r in (0.02, 0.4, 1, 4)]
    assert counts[:3] == [1, 2, 3]
    assert counts[3] > 3


def test_a_minimum_cut_moves_a_misplaced_boundary_to_the_door():
    rng = np.random.default_rng(0)
    plan = floor_plan(rng, [10], [10, 10])
    weights = weigh(walk_counts(rng, successors(plan), 500))
    labels = (np.argwhere(plan >= DOOR)[:, 1] > 7).astype(np.uint32)
    assert agreement(labels, regions(plan)) == 0.9
    assert place_boundaries(weights, contract(weights, labels), [0], np.ones(len(labels), bool))
    assert agreement(labels, regions(plan)) == 1


@pytest.mark.parametrize(
    ("episodes", "segments"),
    [
        ([["a"]], [["a"]]),
        ([["a", "a", "a"]], [["a"]]),
        ([["a"], ["b", "b"]], [["a"], ["b"]]),
        ([["a", "b"], ["c", "d"]], [["a", "b"], ["c", "d"]]),
    ],
)
def test_degenerate_logs(episodes, segments):
    seg = qcut.segment(episodes)
    assert seg.segments == segments
    assert seg.bottlenecks == seg.boundaries == []
    assert seg.at(1).n_segments == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"k": 4}, "from 1 to 3"),
        ({"k": 0}, "from 1 to 3"),
        ({"k": 1.5}, "whole number"),
        ({"method": "louvain"}, "Unknown method 'louvain'"),
        ({"source": 0}, "takes no source"),
        ({"resolution": 0}, "above 0"),
        ({"resolution": float("nan")}, "above 0"),
        ({"method": "q-cut", "resolution": 2}, "has a threshold"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(qcut.InputError, match=cause):
        qcut.segment([[0, 1, 2]], **options)


@pytest.mark.parametrize(
    ("data", "remedy"),
    [([], "empty"), ("log.csv", "read_log"), (sparse.eye_array(3), "from_counts")],
)
def test_unusable_data_is_named(data, remedy):
    with pytest.raises(qcut.InputError, match=remedy):
        qcut.segment(data)


@st.composite
def count_matrices(draw):
    """Blocks with dense insides, and counts over many orders of magnitude."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    block = rng.integers(draw(st.integers(1, 5)), size=draw(st.integers(1, 60)))
    chance = np.where(block[:, None] == block, draw(st.floats(0, 1)), draw(st.floats(0, 0.05)))
    sizes = np.ceil(10 ** rng.uniform(0, draw(st.sampled_from([0, 1, 9])), chance.shape))
    return (rng.random(chance.shape) < chance) * sizes


@settings(max_examples=150)
@given(count_matrices(), st.sampled_from([0.3, 1, 3]))
def test_segments_are_connected_and_levels_nest(counts, resolution):
    seg = qcut.segment(from_counts(counts), resolution=resolution)
    n_states = len(counts)
    assert sorted(state for segment in seg.segments for state in segment) == list(range(n_states))
    inside = counts * (seg.labels[:, None] == seg.labels)
    assert connected_components(sparse.csr_array(inside), directed=False)[0] == seg.n_segments

    finest = seg.at(n_states)
    coarser = np.zeros(n_states, int)
    for k in range(1, n_states + 1):
        labels = finest.at(k).labels
        assert len(set(labels)) == len(set(zip(labels, coarser, strict=True))) == k
        coarser = labels
    for k in {seg.n_segments, min(seg.n_segments + 9, n_states)}:
        assert np.array_equal(finest.at(k).labels, seg.at(k).labels)
