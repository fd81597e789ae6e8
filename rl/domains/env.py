"""Our domains as Gymnasium environments."""

from __future__ import annotations

from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces

from qcut.errors import InputError
from rl.domains.domain import Domain

_COLOURS = {
    "#": (60, 64, 72),
    "@": (214, 69, 65),
    "G": (60, 160, 90),
    "K": (240, 190, 50),
    "L": (150, 95, 45),
    "S": (215, 228, 245),
    "|": (150, 150, 150),
    "=": (60, 120, 190),
}
_FLOOR = (250, 250, 250)
_PICTURE_SIDE = 512


class TableEnv(gym.Env[int, int]):
    """Serves a domain's table. Observations are state numbers; `domain.cells` locates them."""

    metadata = {"render_modes": ["ansi", "rgb_array"], "render_fps": 10}  # noqa: RUF012

    def __init__(self, domain: Domain, render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode must be ansi or rgb_array, not {render_mode!r}.")
        assert domain.table is not None
        self.domain = domain
        self.render_mode = render_mode
        self.observation_space = spaces.Discrete(domain.n_states)  # type: ignore[assignment]
        self.action_space = spaces.Discrete(domain.n_actions)  # type: ignore[assignment]
        self._world = domain.table.world()
        self.state = int(self._world.starts[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = int(self._world.reset(self.np_random))
        return self.state, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        state, reward, terminated, _ = self._world.step(self.state, action, self.np_random)
        self.state = int(state)
        return self.state, float(reward), bool(terminated), False, {}

    def render(self) -> Any:
        if self.render_mode is None or self.domain.draw is None:
            return None
        letters = self.domain.draw(self.state)
        if self.render_mode == "ansi":
            return "".join("".join(row) + "\n" for row in letters)
        picture = np.full((*letters.shape, 3), _FLOOR, np.uint8)
        for letter, colour in _COLOURS.items():
            picture[letters == letter] = colour
        scale = max(1, _PICTURE_SIDE // max(letters.shape))
        return picture.repeat(scale, axis=0).repeat(scale, axis=1)
