"""A shaping potential planned on a log.

A learner that starts from Q = 0 and is shaped by Phi acts as if it had started from Q = Phi
(Wiewiora, 2003). So the potential begins as V, the optimal values of the log's own model, and
is then adapted to what such a learner does with it.

Steepness. With Phi = V a step forward has a shaped reward of 0, the same as an untried action.
Let W be the value of wandering for ever and H the highest value. Then
W + (H - W) ((V - W) / (H - W))^p ranks states as V does, and for p > 1 pays for each step
forward, which the learner then repeats. That is safe only if no loop pays better than W.

Unknown states, from which the log shows no way to anything good, get the lowest known value.

Optimism. Where steps cost, Q = 0 is optimistic and an unshaped learner tries every route in the
end. A thin log must not take that away and lock in its own detour. So unknown states then get
a middling value, and the learner looks for routes that are less than half as long.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

import qcut
from qcut.errors import InputError
from rl.checks import require_number
from rl.planning.from_log import Steps, model_of
from rl.planning.model import Model
from rl.planning.potential import Potential
from rl.planning.values import LARGEST_DISCOUNT, solve
from rl.shapers.segment_values import segment_means

# Any constant above 0 makes each step cost a little, and so untried actions look better.
CURIOSITY = 1e-6
_STEEPEST = 4.0
# How small V - W may become, as a share of H - W, before a float loses it: beside W, and alone.
_FAINTEST_BESIDE_COSTS, _FAINTEST_ALONE = 1e-9, 1e-30
_MOST_TRIED_ONCE, _NEARLY_ALL = 0.25, 0.98


def fit_potential(
    log: qcut.Log,
    gamma: float,
    *,
    segmentation: qcut.Segmentation | None = None,
    steepness: float | None = None,
    optimistic: bool | None = None,
) -> Potential:
    """Plan on a log with rewards, and return a potential for `PotentialShaping`.

    `gamma` is the learner's discount. The log may lack actions, but stochastic tasks are
    planned better with them. If it does not say which episodes terminated, a state that it
    reaches repeatedly and never leaves counts as terminal.

    If the log shows nothing worth reaching, the potential is a tiny constant, which nudges a
    tabular learner towards untried actions, and a warning says so.

    With a `segmentation`, each state gets the mean of its segment, as in Bal (2022).

    `steepness` 1 gives the planned values themselves, and more makes a step forward pay. The
    default is up to 4 where ordinary steps all pay alike, and otherwise 1.

    `optimistic` has the learner search for routes that the log missed, at some cost in speed.
    The default is to do so where steps cost and the log is thin.
    """
    if not isinstance(log, qcut.Log):
        raise InputError(
            f"Expected a qcut.Log, but got a {type(log).__name__}. "
            "Make one with qcut.read_log, qcut.Log.from_episodes or rl.RecordLog."
        )
    potential = plan_potential(log, gamma, steepness, optimistic)
    if potential is None:
        lack = (
            "no rewards" if log.rewards is None else "no positive reward and no end worth reaching"
        )
        flags = ", and say which episodes terminated" if log.terminated is None else ""
        warnings.warn(
            f"The log has {lack}, so the potential is a constant. "
            f"Record rewards until the task has been solved at least once{flags}.",
            stacklevel=2,
        )
        return constant_potential(log.states, gamma)
    return potential if segmentation is None else by_segment(potential, segmentation)


def constant_potential(states: qcut.States, gamma: float) -> Potential:
    return Potential(states, np.full(len(states), CURIOSITY), CURIOSITY, gamma)


def by_segment(potential: Potential, segmentation: qcut.Segmentation) -> Potential:
    if not isinstance(segmentation, qcut.Segmentation):
        raise InputError(
            f"segmentation must be the result of qcut.segment, not a {type(segmentation).__name__}."
        )
    labels = segmentation.label(potential.states)
    values = np.where(labels >= 0, segment_means(potential.values, labels), potential.values)
    return Potential(potential.states, values, potential.unseen, potential.gamma)


def plan_potential(
    log: qcut.Log, gamma: float, steepness: float | None = None, optimistic: bool | None = None
) -> Potential | None:
    """The potential, or None if the log shows nothing worth reaching."""
    require_number("gamma", gamma, 0, 1)
    if steepness is not None:
        require_number("steepness", steepness, 1, 100)
    steps, discount = _checked_steps(log), min(gamma, LARGEST_DISCOUNT)
    departs = np.bincount(steps.before, minlength=log.n_states) > 0
    ordinary = steps.rewards[~steps.terminated & departs[steps.after]]
    usual = min(0.0, float(np.median(ordinary))) if len(ordinary) else 0.0
    wandering = usual / (1 - discount)

    # Counted from the value of wandering, which is then also the value of where the log runs out.
    gains = steps.rewards - np.where(steps.terminated, wandering, usual)
    good = (steps.rewards > 0) | (steps.terminated & (gains > 1e-9 * -wandering))
    # A pit may beat paying for ever. But to lead there would keep the learner from the real goal.
    pits = steps.rewards < ordinary.min(initial=0.0)
    if not (good & ~pits).any():
        return None
    model = model_of(steps._replace(rewards=gains), log.n_states)
    is_source = np.bincount(steps.before[good], minlength=log.n_states) > 0
    values, known = solve(model, discount, is_source)

    if optimistic is None:
        optimistic = usual < 0 and _is_thin(model)
    if steepness is None:
        alike = bool(ordinary.max(initial=usual) <= usual * (1 - 1e-6))
        faintest = _FAINTEST_BESIDE_COSTS if usual else _FAINTEST_ALONE
        steepness = _steepest(values, faintest) if alike and not optimistic else 1.0
    values = _steepened(values, steepness)
    fill: Callable[[NDArray[np.float64]], float] = np.median if optimistic else np.min
    unknown = float(fill(values[known]))
    values[~known] = unknown
    # Goals have no steps of their own to give them a value.
    arrivals = good & ~departs[steps.after]
    np.maximum.at(values, steps.after[arrivals], values[steps.before[arrivals]] / (discount or 1))
    return Potential(log.states, values + wandering, unknown + wandering, gamma)


def _checked_steps(log: qcut.Log) -> Steps:
    steps = Steps.of(log).with_final_steps(log)
    if log.terminated is None:
        steps = steps.with_evident_ends(log.n_states)
    (bad,) = np.nonzero(~np.isfinite(steps.rewards))
    if len(bad):
        raise InputError(
            f"{len(bad):,} of the log's rewards are missing or infinite. The first is on a step "
            f"from {log.states[steps.before[bad[0]]]!r} to {log.states[steps.after[bad[0]]]!r}."
        )
    return steps


def _is_thin(model: Model) -> bool:
    """Whether the log keeps to a few paths: its choices seldom recur, or have no alternative.

    One that has tried nearly every action in every state has missed no path, however few its tries.
    """
    choices = np.diff(model.first_choice)
    alternatives = choices[choices > 0].mean()
    if alternatives < 2:
        return True
    is_exhaustive = alternatives >= _NEARLY_ALL * choices.max()
    return not is_exhaustive and bool(np.mean(model.tries == 1) > _MOST_TRIED_ONCE)


def _steepest(values: NDArray[np.float64], faintest: float) -> float:
    """The highest power that leaves the farthest state a slope."""
    positive = values[values > 0]
    if len(positive) == 0 or positive.min() == positive.max():
        return 1.0
    span = math.log(positive.min()) - math.log(positive.max())
    return min(max(math.log(faintest) / span, 1.0), _STEEPEST)


def _steepened(values: NDArray[np.float64], power: float) -> NDArray[np.float64]:
    highest, positive = values.max(), values > 0
    values[positive] = highest * (values[positive] / highest) ** power
    return values
