"""From a log to a `Model`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from rl.planning.model import Model, add_outcomes, empty_model

if TYPE_CHECKING:
    import qcut


class Steps(NamedTuple):
    """A log's transitions, one row each. `actions` are numbers from 0, or None."""

    before: NDArray[np.int32]
    after: NDArray[np.int32]
    actions: NDArray[np.integer] | None
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    weights: NDArray[np.float64]

    @classmethod
    def of(cls, log: qcut.Log) -> Steps:
        before, after = log.transitions()
        lengths = np.diff(log.offsets) - 1
        terminated = np.zeros(len(before), bool)
        if log.terminated is not None:
            terminated[np.cumsum(lengths)[log.terminated & (lengths > 0)] - 1] = True
        ones = np.broadcast_to(1.0, len(before))
        return cls(
            before,
            after,
            None if log.actions is None or len(before) == 0 else _number_actions(log.actions),
            np.zeros(len(before)) if log.rewards is None else log.rewards,
            terminated,
            ones if log.repeats is None else np.repeat(log.repeats * 1.0, lengths),
        )

    def with_final_steps(self, log: qcut.Log) -> Steps:
        """With the steps that ended episodes, where a table has their reward but no next state."""
        if log.final_rewards is None:
            return self
        ended = log.final_rewards > 0 if log.terminated is None else log.terminated
        last = log.visits[log.offsets[1:] - 1]
        # A row for the terminal state itself is no step, and often has a 0 for its reward.
        padding = (log.final_rewards == 0) & ~np.isin(last, self.before)
        runs = np.flatnonzero(ended & ~padding & ~np.isnan(log.final_rewards))
        last = last[runs]
        # What was logged as the terminal step is then only the one before it.
        terminated = self.terminated.copy()
        n_steps = np.diff(log.offsets) - 1
        terminated[np.cumsum(n_steps)[runs[n_steps[runs] > 0]] - 1] = False
        actions = self.actions
        if actions is not None:  # Theirs were not kept, so they count as one more.
            actions = np.append(actions, np.full(len(runs), actions.max() + 1))
        return Steps(
            np.append(self.before, last),
            np.append(self.after, last),
            actions,
            np.append(self.rewards, log.final_rewards[runs]),
            np.append(terminated, np.ones(len(runs), bool)),
            np.append(
                self.weights, np.ones(len(runs)) if log.repeats is None else log.repeats[runs]
            ),
        )

    def with_evident_ends(self, n_states: int) -> Steps:
        """With states that were reached more than once, and never left, taken to be terminal."""
        is_end = np.bincount(self.after, self.weights, n_states) > 1
        is_end[self.before] = False
        return self._replace(terminated=self.terminated | is_end[self.after])


def model_of(steps: Steps, n_states: int) -> Model:
    """Choices are pairs of a state and an action, in order. Without actions, each successor
    counts as something that the agent could choose."""
    ways = 2 * steps.after + steps.terminated if steps.actions is None else steps.actions
    width = int(ways.max(initial=0)) + 1
    pairs, choices = _number(steps.before * np.int64(width) + ways)
    successors = np.where(steps.terminated, n_states, steps.after)
    counts = coo_array((steps.weights, (choices, successors)), (len(pairs), n_states + 1))
    counts = counts.tocsr().tocoo()
    model = empty_model(pairs // width, n_states, counts.nnz)
    add_outcomes(model, counts.row.astype(np.int32), counts.col.astype(np.int32), counts.data)
    model.reward_sum[:] = np.bincount(choices, steps.rewards * steps.weights, len(pairs))
    return model


def _number_actions(actions: NDArray[Any]) -> NDArray[np.integer] | None:
    """None for continuous actions, which never recur and so cannot be grouped."""
    if actions.dtype.kind == "f" and (actions != np.floor(actions)).any():
        return None
    numbers: NDArray[np.integer] = np.zeros(len(actions), np.int64)
    for column in actions.reshape(len(actions), -1).T:
        distinct, codes = _number(column.astype(str) if column.dtype == object else column)
        numbers = (
            _number(numbers.astype(np.int64) * len(distinct) + codes)[1] if numbers.any() else codes
        )
    return numbers


def _number(values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.integer]]:
    """The distinct values in order, and each value's place among them."""
    if values.dtype.kind == "i" and 0 <= values.min() <= values.max() < 8 * len(values):
        present = np.zeros(int(values.max()) + 1, bool)  # Several times quicker than sorting.
        present[values] = True
        return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[values]
    return np.unique(values, return_inverse=True)
