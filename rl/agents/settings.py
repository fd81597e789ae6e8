"""The parameters that all methods share."""

from dataclasses import dataclass, fields

from rl.checks import require_count, require_number

MAX_EPISODES = 10**7


@dataclass(frozen=True)
class Settings:
    """The defaults are those of the thesis's Table 5.1. Exploration falls linearly by episode."""

    episodes: int = 1000
    max_steps: int = 5000
    alpha: float = 0.3
    gamma: float = 0.9
    epsilon: float = 0.1
    final_epsilon: float = 0.05
    initial_q: float = 0.0

    def __post_init__(self) -> None:
        require_count("episodes", self.episodes, 1, MAX_EPISODES)
        require_count("max_steps", self.max_steps)
        for name in ("alpha", "gamma", "epsilon", "final_epsilon"):
            require_number(name, getattr(self, name), 0, 1)
        require_number("initial_q", self.initial_q)
        # A gamma of 1 rather than 1.0 would compile every kernel a second time.
        for field in fields(self):
            object.__setattr__(self, field.name, field.type(getattr(self, field.name)))  # type: ignore[operator]
