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
_HOPEFUL = {"initial_q": 1e-6}


def _rrs(shaper: str, summary: str) -> Method:
    return Method("rrs:rrs", summary, {**_CHAPTER_4, "shaper": shaper})


def _advised(function: str, summary: str, **options: Any) -> Method:
    return Method(f"advised:{function}", summary, {"alpha": 0.05, **options})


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
        "classic:q_learning", "Q-learning from values just above 0", _HOPEFUL
    ),
    "prioritized-sweeping": Method(
        "planning:prioritized_sweeping", "Optimistic prioritized sweeping"
    ),
    "planned": Method("planning:planned", "Q-learning shaped by its own optimistic plans"),
    "q-segmenter": Method("q_segmenter:q_segmenter", "Q-learning shaped by segments' values"),
    "q-segmenter-one-segment": Method(
        "q_segmenter:q_segmenter", "... with one segment for all", {"segmenter": "one-segment"}
    ),
    "q-cut": Method("q_cut:q_cut", "Macro-Q, with options across one minimum cut", _HOPEFUL),
    "segmented-q-cut": Method(
        "q_cut:q_cut", "... across every good cut", {**_HOPEFUL, "segmenter": "segmented-q-cut"}
    ),
    "unconstrained": _advised("unconstrained", "Sarsa, with advice added to its reward"),
    "state-potential": _advised("state_potential", "... with advice as a potential of the state"),
    "dynamic-potential": _advised("dynamic_potential", "... as one that it learns"),
    "state-action-advice": _advised("state_action_advice", "... as one of state and action"),
    "dpba": _advised("dpba", "... as one of state and action that it learns"),
    "corrected-dpba": _advised("dpba", "... and adds back when it acts", corrected=True),
    "soft-shaped": _advised("soft_shaped", "... or only acts on, less with each episode"),
}
