"""Tasks as transition tables. Importing this package registers them with Gymnasium."""

import gymnasium as gym

STEP_LIMITS = {
    "six-rooms": 2000,
    "six-rooms-scaled": 1000,
    "zigzag": 5000,
    "zigzag-scaled": 1000,
    "locked-shortcut": 5000,
    "hanoi-3": 1000,
    "hanoi-4": 7000,
    "slides-toy": 100,
    "slides-grid": 10_000,
}
DEFAULT_STEP_LIMIT = 5000


def environment_id(name: str) -> str:
    """'six-rooms' is 'qcut/SixRooms-v0'."""
    return f"qcut/{name.title().replace('-', '')}-v0"


def _register() -> None:
    entry_point = "rl.domains.catalogue:table_env"
    for name, limit in STEP_LIMITS.items():
        gym.register(
            environment_id(name), entry_point, max_episode_steps=limit, kwargs={"source": name}
        )
    gym.register(environment_id("map"), entry_point, max_episode_steps=DEFAULT_STEP_LIMIT)


_register()
