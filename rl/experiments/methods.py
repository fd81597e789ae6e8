"""The methods that experiments know by name.

A method is a function that takes a `Run`, plays all of `run.learning`, and returns the values,
indexed [state, action], on which it would now act greedily. Its keyword-only parameters are its
options. This module imports none of them, so that listing them is quick.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple


class Method(NamedTuple):
    function: str
    """As module:name, under rl.methods."""
    summary: str
    defaults: Mapping[str, Any] = MappingProxyType({})
    """Values for settings and for the function's options."""


_CHAPTER_4 = {"alpha": 0.05}


def _rrs(shaper: str, summary: str) -> Method:
    return Method("rrs:rrs", summary, {**_CHAPTER_4, "shaper": shaper})


METHODS = {
    "q-learning": Method("classic:q_learning", "Q-learning"),
    "sarsa": Method("classic:sarsa", "Sarsa", _CHAPTER_4),
    "sarsa-lambda": Method("classic:sarsa_lambda", "Sarsa with eligibility traces", _CHAPTER_4),
    "rrs-punish": _rrs("punish", "Sarsa, taught by sub-agents that are punished for crowding"),
    "rrs-punish-memory": _rrs("punish-memory", "... only where their own trace is fresh too"),
    "rrs-punish-dynamic-threshold": _rrs("punish-dynamic-threshold", "... ever more readily"),
    "rrs-punish-normal": _rrs("punish-normal", "... most of all in mid-episode"),
    "rrs-punish-delay": _rrs("punish-delay", "... after the first steps of each episode"),
    "rrs-punish-delay-episode": _rrs("punish-delay-episode", "... after the first episodes"),
    "rrs-bonus": _rrs("bonus", "Sarsa, taught by sub-agents that are paid for keeping apart"),
    "rrs-bonus-memory": _rrs("bonus-memory", "... only where their own trace has faded too"),
    "rrs-bonus-limited-steps": _rrs("bonus-limited-steps", "... in each episode's first steps"),
    "rrs-bonus-limited-episode": _rrs("bonus-limited-episode", "... in the first episodes"),
    "superagent-subagents": _rrs("none", "Sarsa, taught by sub-agents without shaping"),
    "optimistic-q-learning": Method(
        "classic:q_learning", "Q-learning from values just above 0", {"initial_q": 1e-6}
    ),
    "prioritized-sweeping": Method(
        "planning:prioritized_sweeping", "Optimistic prioritized sweeping"
    ),
    "planned": Method("planning:planned", "Q-learning shaped by its own optimistic plans"),
}
