"""The Q-Cut agents (thesis, section 2.9): learn by Macro-Q, and now and then cut the history."""

import numpy as np
from numpy.typing import NDArray

import qcut
from rl.agents.loop import STEP_RECORD
from rl.agents.macro_q import MacroQ, retire_options
from rl.agents.policy import Values
from rl.agents.run import Run, as_log
from rl.checks import require_count
from rl.methods.segmenters import Segmenter
from rl.options.replay import DISCOUNT, distinct_steps, learn_options, no_options
from rl.planning.from_log import Steps

_INSTALMENT = 1 << 20  # steps recorded before they are folded into counts


def q_cut(
    run: Run, *, segmenter: str = "q-cut", threshold: float = 1000.0, first_cut: int = 2000
) -> Values:
    """Cuts at the first end of an episode after `first_cut` steps, then twice as many, and so on.

    Each cut's options replace those before.
    """
    method = Segmenter(segmenter, threshold)
    require_count("first_cut", first_cut)
    settings, learning, n_states = run.settings, run.learning, run.domain.n_states
    q, options, next_cut = run.q_table(), no_options(n_states), first_cut
    # The history is kept as counts: a graph to cut, and distinct steps to replay.
    blank = np.empty(0, STEP_RECORD)
    graph, steps = qcut.TransitionGraph.from_log(as_log(blank)), _steps(blank)
    while True:
        agent = MacroQ.new(q, settings.alpha, settings.gamma, options, settings.initial_q)
        while learning.steps < next_cut and not learning.finished:
            budget = min(next_cut - learning.steps - 1, _INSTALMENT)
            begun = learning.play(agent, steps=budget, record=True)
            tape = np.concatenate([begun, learning.play(agent, episodes=1, record=True)])
            graph, steps = graph.add_episodes(as_log(tape)), distinct_steps(steps, _steps(tape))
        retire_options(agent)
        if learning.finished:
            run.figures["options"] = len(np.unique(options.option))
            return q
        run.segments = method.labels(graph, n_states)
        options = learn_options(steps, run.segments, DISCOUNT)
        while next_cut <= learning.steps:
            next_cut *= 2


def _steps(tape: NDArray[np.void]) -> Steps:
    moves = tape["state"], tape["next_state"], tape["action"]
    return Steps(*moves, tape["reward"], tape["terminated"], np.ones(len(tape)))
