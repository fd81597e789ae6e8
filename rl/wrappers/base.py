"""One class name for three kinds of environment."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import gymnasium

from qcut.errors import InputError
from rl.wrappers.single import SingleAdapter
from rl.wrappers.vector import VectorAdapter

if TYPE_CHECKING:
    from typing import Any as _Adapter
else:
    _Adapter = object

Key = Callable[[Any], Any]


class Wrapper(_Adapter):
    """Takes on the adapter that suits its environment, as `pathlib.Path` does for its system.

    A subclass calls `super().__init__(env, key, **its_other_arguments)`, which sets `_lanes`,
    and then sets `_listener`.
    """

    def __new__(cls, env: Any, *args: Any, **kwargs: Any) -> Self:
        return _blank(cls, _adapter_for(env))

    def __init__(self, env: Any, key: Key | None, **arguments: Any) -> None:
        if key is not None and not callable(key):
            raise InputError(
                f"key must be a function of the observation, not a {type(key).__name__}. "
                "A discretiser goes to the recording wrapper, as discretiser=."
            )
        self._attach(env, key, arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return _blank, type(self).__bases__, self.__getstate__()


def _adapter_for(env: Any) -> type:
    if isinstance(env, gymnasium.Env):
        return SingleAdapter
    if isinstance(env, gymnasium.vector.VectorEnv):
        return VectorAdapter
    # Whoever holds a VecEnv has imported its library, and nobody else should wait for torch.
    sb3 = sys.modules.get("stable_baselines3.common.vec_env")
    if sb3 is not None and isinstance(env, sb3.VecEnv):
        from rl.wrappers.sb3 import VecEnvAdapter

        return VecEnvAdapter
    raise InputError(
        "Expected a Gymnasium environment, a Gymnasium vector environment or a "
        f"Stable-Baselines3 VecEnv, but got a {type(env).__name__}."
    )


def _blank(wrapper: type, adapter: type) -> Any:
    return object.__new__(_joined(wrapper, adapter))


@functools.cache
def _joined(wrapper: type, adapter: type) -> type:
    if issubclass(wrapper, adapter):
        return wrapper
    # Under the public class's name, which is what `env.spec` records.
    names = {"__module__": wrapper.__module__, "__doc__": wrapper.__doc__}
    return type(wrapper.__name__, (wrapper, adapter), names)
