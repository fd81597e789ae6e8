"""The segmentation methods that an agent can be given by name."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import qcut
from qcut.errors import InputError
from rl.checks import require_number

PUBLISHED = ("extended-segmented-q-cut", "segmented-q-cut", "q-cut")
NAMES = (*PUBLISHED, "default", "one-segment")


@dataclass(frozen=True)
class Segmenter:
    """One of qcut's methods, or "one-segment". Only the published ones read the threshold."""

    name: str
    threshold: float

    def __post_init__(self) -> None:
        if self.name not in NAMES:
            raise InputError(f"Unknown segmenter {self.name!r}. Choose {', '.join(NAMES)}.")
        require_number("threshold", self.threshold, 0)

    def labels(self, graph: qcut.TransitionGraph, n_states: int) -> NDArray[np.int32]:
        """The segment of each of the domain's states; -1 for one that the graph lacks.

        "one-segment" takes in those too, which makes it the stronger ablation.
        """
        if self.name == "one-segment":
            return np.zeros(n_states, np.int32)
        threshold = self.threshold if self.name in PUBLISHED else None
        return qcut.segment(graph, method=self.name, threshold=threshold).label(np.arange(n_states))
