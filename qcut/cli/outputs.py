"""Checking a command's output paths before it does its work."""

import os
import sys
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path

from qcut.errors import InputError
from qcut.files import check_writable


def check_outputs(outputs: Mapping[str, Path | None], inputs: Iterable[str | Path]) -> None:
    """Refuse outputs, given by option, that cannot be written or would replace another file.

    Files are compared by identity, so links and other spellings of a path are caught too.
    """
    files = {option: path for option, path in outputs.items() if path and str(path) != "-"}
    for option in outputs.keys() - files.keys() - {"-o"}:
        if outputs[option]:
            raise InputError(f"{option} cannot write to standard output. Give it a file name.")
    for (one, path), (other, other_path) in combinations(files.items(), 2):
        if path.resolve() == other_path.resolve():
            raise InputError(f"{one} and {other} both name {path}. Give each its own file.")
    read = set(map(_identity, inputs)) - {None}
    for option, path in files.items():
        if _identity(path) in read:
            raise InputError(f"{option} would overwrite the input {path}. Choose another name.")
        check_writable(path)


def _identity(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.stat(sys.stdin.fileno() if str(path) == "-" else path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
