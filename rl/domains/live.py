"""Any discrete Gymnasium environment, as a world of numbered states."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from qcut.errors import InputError

MAX_STATES = 10**7


def numbering(space: spaces.Space) -> tuple[int, Callable[[Any], int]]:
    """How many observations a space has, and the function that numbers them from 0."""
    if isinstance(space, spaces.Discrete):
        first, size = int(space.start), int(space.n)
        return _limited(size), lambda value: _within(int(value) - first, size, value, space)
    if isinstance(space, spaces.Tuple | spaces.Dict):
        keys = list(space.keys() if isinstance(space, spaces.Dict) else range(len(space)))
        parts = [numbering(space[key]) for key in keys]  # type: ignore[index]
        return _product(parts, lambda value: [value[key] for key in keys])
    low, high = _whole_bounds(space)
    size = 1
    parts = []
    for first, last in zip(np.ravel(low).tolist(), np.ravel(high).tolist(), strict=True):
        size = _limited(size * (last - first + 1))
        parts.append(numbering(spaces.Discrete(last - first + 1, start=int(first))))
    return _product(parts, lambda value: np.ravel(value).tolist())


def count_actions(space: spaces.Space) -> int:
    if not isinstance(space, spaces.Discrete):
        raise InputError(f"Tabular agents need a Discrete action space, not {space}.")
    return int(space.n)


class LiveWorld:
    """Steps a real environment. All its copies draw from one generator, as a table's do."""

    def __init__(self, make_env: Callable[[], gym.Env], rng: np.random.Generator) -> None:
        self._make_env, self._rng = make_env, rng
        self._env: Any = make_env()
        # The seed reaches environments that keep a generator of their own.
        self._env.reset(seed=int(rng.spawn(1)[0].integers(2**31)))
        self._env.np_random = rng
        self._number = numbering(self._env.observation_space)[1]
        self._first_action = int(self._env.action_space.start)  # type: ignore[attr-defined]
        self._copies: dict[int, LiveWorld] = {}

    def reset(self, rng: np.random.Generator) -> int:
        return self._number(self._env.reset()[0])

    def step(
        self, state: int, action: int, rng: np.random.Generator
    ) -> tuple[int, float, bool, bool]:
        seen, reward, terminated, truncated, _ = self._env.step(self._first_action + int(action))
        return self._number(seen), float(reward), bool(terminated), bool(truncated)

    def copy(self, number: int) -> LiveWorld:
        if number not in self._copies:
            self._copies[number] = LiveWorld(self._make_env, self._rng)
        return self._copies[number]

    def close(self) -> None:
        for world in self._copies.values():
            world.close()
        self._env.close()


def _whole_bounds(space: spaces.Space) -> tuple[Any, Any]:
    if isinstance(space, spaces.MultiDiscrete):
        return space.start, space.start + space.nvec - 1
    if isinstance(space, spaces.MultiBinary):
        return np.zeros(space.shape, int), np.ones(space.shape, int)
    if isinstance(space, spaces.Box) and space.dtype is not None and space.dtype.kind in "iub":
        return space.low, space.high
    raise InputError(
        f"Tabular agents need discrete observations, but these are a {type(space).__name__} "
        "space. Wrap the environment so that it observes whole numbers."
    )


def _product(
    parts: list[tuple[int, Callable[[Any], int]]], split: Callable[[Any], list[Any]]
) -> tuple[int, Callable[[Any], int]]:
    def number(value: Any) -> int:
        total = 0
        for (size, number_of_part), part in zip(parts, split(value), strict=True):
            total = total * size + number_of_part(part)
        return total

    return _limited(math.prod(size for size, _ in parts)), number


def _limited(size: int) -> int:
    if size > MAX_STATES:
        raise InputError(
            f"The observation space has more than {MAX_STATES:,} values, too many for a table. "
            "Wrap the environment so that it observes fewer."
        )
    return size


def _within(number: int, size: int, value: Any, space: spaces.Space) -> int:
    if not 0 <= number < size:
        raise InputError(f"The environment observed {value!r}, which is outside its {space}.")
    return number
