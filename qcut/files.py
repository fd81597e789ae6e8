"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_unfinished: set[Path] = set()


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block ends without error.

    The scratch name keeps the suffixes, from which many writers choose their format.
    """
    target = Path(path).resolve()
    check_writable(path)
    scratch = target.with_name(f".{secrets.token_hex(4)}-{target.name[-50:]}")
    _unfinished.add(scratch)
    try:
        yield scratch
        with suppress(FileNotFoundError):
            shutil.copymode(target, scratch)  # a private file stays private
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)
        _unfinished.discard(scratch)


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raise an error that names `path`, rather than a scratch file, if it cannot be replaced."""
    target = Path(path).resolve()
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "Its folder does not exist", os.fspath(path))
    if target.exists() and not target.is_file():
        raise OSError(errno.EINVAL, "Is a folder or a device; name a file", os.fspath(path))
    if target.exists() and not os.access(target, os.W_OK):  # renaming over it would succeed
        raise PermissionError(errno.EACCES, "Is read-only; choose another name", os.fspath(path))
    if not os.access(target.parent, os.W_OK):
        raise PermissionError(errno.EACCES, "Its folder is not writable", os.fspath(path))


def discard_unfinished() -> None:
    """Remove the scratch files of a process that is about to end without unwinding."""
    for scratch in list(_unfinished):
        with suppress(OSError):
            scratch.unlink()
