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

METHODS = {
    "q-learning": Method("classic:q_learning", "Q-learning"),
    "sarsa": Method("classic:sarsa", "Sarsa", _CHAPTER_4),
    "sarsa-lambda": Method("classic:sarsa_lambda", "Sarsa with eligibility traces", _CHAPTER_4),
}
