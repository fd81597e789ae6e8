"""Q-Segmenter (thesis, chapter 5): wander, segment what was seen, and shape by segment values."""

import qcut
from qcut.errors import InputError
from rl.agents.explorer import repelling_explorer
from rl.agents.policy import RandomWalk, Values
from rl.agents.q_segmenter import QSegmenter
from rl.agents.run import Run, as_log
from rl.checks import require_count
from rl.methods.segmenters import Segmenter

EXPLORER_STEPS_PER_STATE = 25


def q_segmenter(
    run: Run,
    *,
    segmenter: str = "extended-segmented-q-cut",
    threshold: float = 1000.0,
    warm_up: str = "random-walk",
    warm_up_episodes: int = 25,
    resegment: int = 0,
) -> Values:
    """With `resegment`, all steps so far are segmented afresh after every so many episodes.

    A new segment then starts with the mean potential that its states had, and Q is left alone.
    """
    method = Segmenter(segmenter, threshold)
    require_count("warm_up_episodes", warm_up_episodes)
    require_count("resegment", resegment, 0)
    graph = qcut.TransitionGraph.from_log(_wander(run, warm_up, warm_up_episodes))
    q, worth = run.q_table(), None
    while True:
        run.segments = labels = method.labels(graph, run.domain.n_states)
        agent = QSegmenter.new(q, run.settings.alpha, run.settings.gamma, labels, worth)
        episodes = resegment or run.settings.episodes
        tape = run.learning.play(agent, episodes=episodes, record=episodes < run.settings.episodes)
        if run.learning.finished:
            run.figures["segments"] = int(labels.max()) + 1
            return q
        graph, worth = graph.add_episodes(as_log(tape)), agent.potential.values[labels]


def _wander(run: Run, how: str, episodes: int) -> qcut.Log:
    phase, n_states, n_actions = run.warm_up(episodes), run.domain.n_states, run.domain.n_actions
    if how == "random-walk":
        return as_log(phase.play(RandomWalk(n_actions), record=True))
    if how == "explorer":
        explorer = repelling_explorer(n_states, n_actions)
        return as_log(phase.play(explorer, steps=EXPLORER_STEPS_PER_STATE * n_states, record=True))
    raise InputError(f"Unknown warm_up {how!r}. Choose random-walk or explorer.")
