"""Potential-based shaping (Ng, Harada and Russell, 1999).

Along an episode the discounted sum of these rewards telescopes to gamma^T Phi(s_T) - Phi(s_0).
With Phi = 0 at termination that is the same for every policy, so the optimal one does not change.
"""

from typing import Any, TypeVar

import numpy as np

from qcut.jit import step

Value = TypeVar("Value", float, np.ndarray)


@step
def shaping_reward(potential: Value, next_potential: Value, terminated: Any, gamma: float) -> Value:
    """gamma Phi(s') - Phi(s), where a terminal s' is worth nothing. Takes numbers or arrays."""
    return gamma * next_potential * (1 - terminated) - potential
