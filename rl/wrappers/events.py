"""Segments and bottlenecks, reported as an agent meets them."""

from __future__ import annotations

from typing import Any

import numpy as np

import qcut
from qcut.errors import InputError
from rl.wrappers.base import Key, Wrapper
from rl.wrappers.lanes import Lanes, Notes


class SegmentEvents(Wrapper):
    """Say in `info` where in a segmentation each step arrives.

    `segment` is the state's label, or -1 for one that the segmentation never saw.
    `segment_changed` is true on entering a segment other than the last one of this episode.
    `at_bottleneck` is true in any of `segmentation.bottlenecks`.

    `env` is a Gymnasium environment, a vector environment or a Stable-Baselines3 `VecEnv`.
    A state is the observation, or `key(observation)`, or what a `StateKey` further in reports.
    """

    def __init__(
        self, env: Any, segmentation: qcut.Segmentation, *, key: Key | None = None
    ) -> None:
        if not isinstance(segmentation, qcut.Segmentation):
            raise InputError(
                f"Expected the result of qcut.segment, but got a {type(segmentation).__name__}."
            )
        super().__init__(env, key, segmentation=segmentation)
        self._listener = SegmentTracker(self._lanes, segmentation)


class SegmentTracker:
    def __init__(self, lanes: Lanes, segmentation: qcut.Segmentation | None) -> None:
        self._lanes = lanes
        self.use(segmentation)

    def use(self, segmentation: qcut.Segmentation | None) -> None:
        """Switch to another segmentation. Its labels are its own, so lanes forget their last."""
        self.segmentation = segmentation
        self._last = self._lanes.storage(-1)
        # Twice the label, plus one at a bottleneck: one look-up gives both. Unseen states are
        # numbered -1, and so read the extra entry at the end.
        self._states, self._codes = qcut.States([]), np.array([-2])
        if segmentation is not None:
            self._states = segmentation.states
            self._codes = 2 * np.append(segmentation.labels, -1).astype(np.int64)
            self._codes[self._states.numbers(segmentation.bottlenecks)] += 1

    def begin(self, lane: Any, state: Any) -> Notes:
        self._last[lane] = -1
        return self._arrive(lane, state)

    def advance(
        self, lane: Any, action: Any, state: Any, raw_reward: Any, terminated: Any, truncated: Any
    ) -> tuple[None, Notes]:
        return None, self._arrive(lane, state)

    def _arrive(self, lane: Any, state: Any) -> Notes:
        code = self._lanes.look_up(self._states, self._codes, state)
        segment, last = code >> 1, self._last[lane]
        entered = (segment >= 0) & (segment != last)
        self._last[lane] = last + entered * (segment - last)
        return {
            "segment": segment,
            "segment_changed": entered & (last >= 0),
            "at_bottleneck": code & 1 == 1,
        }
