import numpy as np

import qcut
import rl


def halves():
    """Places 0 and 1, then 3 and 4. Place 2 was never seen."""
    graph = qcut.TransitionGraph.from_log(qcut.Log.from_episodes([[0, 1, 0, 1, 3, 4, 3, 4]]))
    return qcut.Segmentation.from_labels(graph, np.array([0, 0, 1, 1]), "given")


def test_events_follow_the_walk_across_unseen_states(drive):
    segmentation = halves()
    labels = segmentation.label(range(5)).tolist()
    assert labels[2] == -1
    assert segmentation.bottlenecks
    changes = 0
    for episode in drive(lambda env: rl.SegmentEvents(env, segmentation)).episodes:
        assert episode["seen_rewards"] == episode["rewards"]
        last = labels[0]
        for place, info in zip(episode["places"][1:], episode["infos"], strict=True):
            assert info["segment"] == labels[place]
            assert info["at_bottleneck"] == (place in segmentation.bottlenecks)
            assert info["segment_changed"] == (labels[place] not in (-1, last))
            last = last if labels[place] < 0 else labels[place]
            changes += info["segment_changed"]
    assert changes > 10


def test_a_reset_reports_the_first_segment_and_no_change(corridor):
    env = rl.SegmentEvents(corridor(), halves())
    env.reset()
    for _ in range(4):
        env.step(1)
    _, info = env.reset()
    assert (info["segment"], info["segment_changed"]) == (halves().label([0])[0], False)


def test_the_online_wrapper_reports_segments_once_it_has_some(drive):
    played = drive(lambda env: rl.OnlineShaping(env, 0.9, schedule=[100]))
    first, last = played.episodes[0], played.episodes[-1]
    assert {info["segment"] for info in first["infos"]} == {-1}
    labels = played.env.segmentation.label(last["places"][1:]).tolist()
    assert [info["segment"] for info in last["infos"]] == labels
    assert min(labels) >= 0
