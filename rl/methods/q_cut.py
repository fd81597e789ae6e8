"""The Q-Cut agents (thesis, section 2.9): learn by Macro-Q, and now and then cut the history."""

import numpy as np
from numpy.typing import NDArray

import qcut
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
    q, options, history, next_cut = run.q_table(), no_options(n_states), _History(), first_cut
    while True:
        agent = MacroQ.new(q, settings.alpha, settings.gamma, options, settings.initial_q)
        while learning.steps < next_cut and not learning.finished:
            steps = min(next_cut - learning.steps - 1, _INSTALMENT)
            begun = learning.play(agent, steps=steps, record=True)
            history.add(np.append(begun, learning.play(agent, episodes=1, record=True)))
        retire_options(agent)
        if learning.finished:
            run.figures["options"] = len(options.segments)
            return q
        run.segments = method.labels(history.graph, n_states)
        options = learn_options(history.steps, run.segments, DISCOUNT)
        while next_cut <= learning.steps:
            next_cut *= 2


class _History:
    """Whole episodes, as counts: a graph to cut, and distinct steps to replay."""

    graph: qcut.TransitionGraph
    steps: Steps

    def add(self, tape: NDArray[np.void]) -> None:
        graph = qcut.TransitionGraph.from_log(as_log(tape))
        fields = ("state", "next_state", "action", "reward", "terminated")
        steps = Steps(*(tape[field] for field in fields), np.ones(len(tape)))
        if hasattr(self, "graph"):
            self.graph, self.steps = self.graph.merge(graph), distinct_steps(self.steps, steps)
        else:
            self.graph, self.steps = graph, distinct_steps(steps)
