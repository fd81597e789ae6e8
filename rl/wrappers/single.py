"""The adapter for one Gymnasium environment, and the wrapper that names its states."""

from collections.abc import Callable
from typing import Any

import gymnasium
from gymnasium.utils import RecordConstructorArgs

from qcut.errors import InputError
from rl.wrappers.lanes import (
    RAW_REWARD,
    RESET_NEEDED,
    SHAPED_RETURN,
    STATE_KEY,
    Listener,
    Notes,
    OneLane,
)

Step = tuple[Any, Any, bool, bool, Notes]


def state_of(observation: Any, info: Notes, key: Callable[[Any], Any] | None) -> Any:
    return info.get(STATE_KEY, observation) if key is None else key(observation)


class SingleAdapter(gymnasium.Wrapper, RecordConstructorArgs):
    _listener: Listener
    _was_reset = False

    def _attach(self, env: gymnasium.Env, key: Any, arguments: dict[str, Any]) -> None:
        RecordConstructorArgs.__init__(self, _disable_deepcopy=True, key=key, **arguments)
        gymnasium.Wrapper.__init__(self, env)
        self._key = key
        self._lanes = OneLane()

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Notes]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._was_reset = True
        notes = self._listener.begin(0, state_of(observation, info, self._key))
        return observation, {**info, **notes}

    def step(self, action: Any) -> Step:
        if not self._was_reset:
            raise InputError(RESET_NEEDED)
        observation, reward, terminated, truncated, info = self.env.step(action)
        state = state_of(observation, info, self._key)
        raw_reward = float(info[RAW_REWARD] if SHAPED_RETURN in info else reward)
        bonus, notes = self._listener.advance(
            0, action, state, raw_reward, bool(terminated), bool(truncated)
        )
        if bonus is not None:
            reward = float(reward) + bonus
        return observation, reward, terminated, truncated, {**info, **notes}


class StateKey(gymnasium.Wrapper, RecordConstructorArgs):
    """Name the states by looking at the environment itself, where observations do not tell.

    `key(env.unwrapped)` goes in `info["state_key"]`, and qcut's other wrappers use it in place
    of the observation. In a vector environment, put this around each of the inner ones.

        env = rl.StateKey(env, lambda grid: (*grid.agent_pos, grid.agent_dir))
    """

    def __init__(self, env: gymnasium.Env, key: Callable[[Any], Any]) -> None:
        RecordConstructorArgs.__init__(self, _disable_deepcopy=True, key=key)
        gymnasium.Wrapper.__init__(self, env)
        self._key = key

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Notes]:
        observation, info = self.env.reset(seed=seed, options=options)
        return observation, self._with_key(info)

    def step(self, action: Any) -> Step:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return observation, reward, terminated, truncated, self._with_key(info)

    def _with_key(self, info: Notes) -> Notes:
        state = self._key(self.env.unwrapped)
        # A vector environment would spread a dictionary over one array for each entry.
        if isinstance(state, dict):
            state = tuple(state[name] for name in sorted(state, key=str))
        return {**info, STATE_KEY: state}
