"""What has been seen to follow each choice: an empirical Markov decision process.

A choice is something that can be done in one state. An outcome is a choice's successor, with a
count. Outcomes are chained twice, by choice and by successor, so that the model can grow while
an agent learns and still be walked both ways. Termination leads to one extra state, the last,
which has no choices and is worth nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qcut.jit import step, tight_kernel

END = -1
"""The end of a chain."""

OUTCOME = np.dtype(
    [
        ("count", np.float64),
        ("successor", np.int32),
        ("next_of_choice", np.int32),
        ("choice", np.int32),
        ("next_into_successor", np.int32),
    ]
)


class Model(NamedTuple):
    first_choice: NDArray[np.int32]
    """State s owns the choices from `first_choice[s]` up to `first_choice[s + 1]`."""
    owner: NDArray[np.int32]
    tries: NDArray[np.float64]
    reward_sum: NDArray[np.float64]
    first_of_choice: NDArray[np.int32]
    first_into_state: NDArray[np.int32]
    outcomes: NDArray[np.void]
    n_outcomes: NDArray[np.int64]


def empty_model(owner: NDArray[np.integer], n_states: int, most_outcomes: int) -> Model:
    """A model in which nothing has been tried. `owner` holds each choice's state, in order."""
    first_choice = np.zeros(n_states + 1, np.int32)
    np.cumsum(np.bincount(owner, minlength=n_states), out=first_choice[1:])
    return Model(
        first_choice,
        owner.astype(np.int32),
        tries=np.zeros(len(owner)),
        reward_sum=np.zeros(len(owner)),
        first_of_choice=np.full(len(owner), END, np.int32),
        first_into_state=np.full(n_states + 1, END, np.int32),
        outcomes=np.zeros(most_outcomes, OUTCOME),
        n_outcomes=np.zeros(1, np.int64),
    )


def with_room(model: Model, outcomes: int) -> Model:
    """The same model, able to take so many more outcomes."""
    needed = int(model.n_outcomes[0]) + outcomes
    if needed <= len(model.outcomes):
        return model
    return model._replace(outcomes=np.resize(model.outcomes, 2 * needed))


@step
def terminal_state(model: Model) -> int:
    return len(model.first_choice) - 1


@step
def add_outcome(model: Model, choice: int, successor: int, count: float) -> None:
    number = model.n_outcomes[0]
    model.n_outcomes[0] += 1
    outcome = model.outcomes[number]
    outcome["count"] = count
    outcome["successor"] = successor
    outcome["choice"] = choice
    outcome["next_of_choice"] = model.first_of_choice[choice]
    outcome["next_into_successor"] = model.first_into_state[successor]
    model.first_of_choice[choice] = model.first_into_state[successor] = number
    model.tries[choice] += count


@tight_kernel
def add_outcomes(
    model: Model, choices: NDArray[np.int32], successors: NDArray[np.int32], counts: NDArray
) -> None:
    """Add outcomes that are known to be distinct and new."""
    for row in range(len(choices)):
        add_outcome(model, choices[row], successors[row], counts[row])


@step
def observe(model: Model, choice: int, successor: int, reward: float) -> bool:
    """Count one transition, and say whether its outcome is new."""
    model.reward_sum[choice] += reward
    number = model.first_of_choice[choice]
    while number != END:
        outcome = model.outcomes[number]
        if outcome["successor"] == successor:
            outcome["count"] += 1.0
            model.tries[choice] += 1.0
            return False
        number = outcome["next_of_choice"]
    add_outcome(model, choice, successor, 1.0)
    return True
