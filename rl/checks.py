"""Refusing parameters that are out of range, before they reach a kernel."""

import math
from numbers import Integral, Real

from qcut.errors import InputError

MAX_COUNT = 2**53


def require_number(
    name: str, value: object, low: float = -math.inf, high: float = math.inf
) -> None:
    """Raise `InputError` unless the value is a finite number from `low` to `high`."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        wanted = "a finite number"
        if math.isfinite(low):
            wanted = f"from {low:g} to {high:g}" if math.isfinite(high) else f"at least {low:g}"
        raise InputError(f"{name} must be {wanted}, not {value!r}.")


def require_count(name: str, value: object, low: int = 1, high: int = MAX_COUNT) -> None:
    """Raise `InputError` unless the value is a whole number from `low` to `high`."""
    if not isinstance(value, Integral) or int(value) < low:
        raise InputError(f"{name} must be a whole number of at least {low}, not {value!r}.")
    if int(value) > high:
        raise InputError(f"{name} can be at most {high:,}, not {int(value):,}.")
