"""The errors that qcut raises on purpose."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """The input cannot be used. The message names the cause and, where there is one, the remedy."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra provides it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs {module}, which could not be imported ({error}). "
            f'In a clone of qcut, run: pip install ".[{extra}]"'
        ) from error
